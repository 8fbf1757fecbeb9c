#pragma once

#include <stop_token>

#include "pipeline/log.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/preset_watcher.hpp"

namespace framelane::gui {

/// Shows the input through the chain until the window is closed or `stop` is requested. Throws `Error` if
/// the window, the input or the chain cannot be opened.
void run_viewer(const media::InputSettings& input, Chain chain, std::optional<PresetWatcher> watcher,
                const Backend& backend, const Log& log, const std::stop_token& stop);

}  // namespace framelane::gui
