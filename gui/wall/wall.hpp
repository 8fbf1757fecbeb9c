#pragma once

#include "pipeline/run/site/site.hpp"

namespace framelane::gui {

/// Shows all cameras of a site, without writing their outputs. It returns when the window is closed, or at
/// the context's stop. Throws `Error`.
void run_wall(SiteSpec spec, std::span<const std::unique_ptr<Backend>> device, const RunContext& context);

}  // namespace framelane::gui
