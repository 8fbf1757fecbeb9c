#pragma once

#include "pipeline/chain.hpp"

namespace framelane::gui {

/// Shows each stage with a widget for each of its parameters. Returns whether the user changed `chain`.
bool draw_chain_panel(Chain& chain, std::span<const StageTime> times);

}  // namespace framelane::gui
