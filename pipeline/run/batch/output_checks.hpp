#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/output/output_settings.hpp"

namespace framelane::batch {

/// Tells of outputs that will stay empty, and of answers that no output takes.
void warn_of_idle_outputs(const OutputSettings& output, const Chain& chain, const Log& log);

}  // namespace framelane::batch
