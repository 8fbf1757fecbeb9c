#pragma once

#include "pipeline/parameter.hpp"

namespace framelane::gui {

/// Draws the widget that suits the parameter. Returns whether the user changed `value`, which stays valid.
bool draw_param(const Param& param, Value& value);

/// For the last item, while the pointer rests on it.
void tooltip(std::string_view text);

}  // namespace framelane::gui
