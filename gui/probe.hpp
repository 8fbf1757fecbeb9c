// Tells tests where the widgets are and what input has arrived, so that they need no fixed places and no
// sleeps. It does nothing unless FRAMELANE_TEST_PROBE names a file, which then gets that as JSON at each
// frame.
#pragma once

#include <imgui.h>

#include <initializer_list>
#include <string_view>

#include "gui/window.hpp"

namespace framelane::gui::probe {

/// The parts of an id, such as "chain/gaussian/sigma".
using Id = std::initializer_list<std::string_view>;

void name_area(Id id, ImVec2 low, ImVec2 high);
/// Names the widget that has just been drawn.
void name_item(Id id);
/// Call after each frame. Throws `Error` if the file cannot be written.
void publish(const Window& window);

}  // namespace framelane::gui::probe
