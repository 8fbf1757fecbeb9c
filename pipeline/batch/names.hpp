// The placeholders in the names of outputs.
#pragma once

#include "pipeline/writer_thread.hpp"

namespace framelane::batch {

/// Throws `UsageError` if an output has no placeholder, so that all inputs would write to it.
void require_placeholders(const OutputSettings& output);

/// Fills in `{name}`, `{folder}` and `{number}` for one input. `number` counts from 1.
OutputSettings outputs_for(OutputSettings output, const std::string& input, size_t number);

}  // namespace framelane::batch
