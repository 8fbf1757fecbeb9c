// The placeholders in the names of outputs, and of the files that stages read.
#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/output/output_settings.hpp"

namespace framelane {

/// Whether all inputs of a batch add to this one output: events, totals or a report without a placeholder.
bool is_for_all_inputs(const SinkSettings& sink);

/// Throws `UsageError` if any other output has no placeholder, so that all inputs would write to it.
void require_placeholders(const OutputSettings& output);

/// What tells an input from most others, in `plain_name`'s letters.
std::string short_name_of(const std::string& input);

/// As `check_output_name`, for names whose placeholders are still to be filled in.
void check_output_names(const OutputSettings& output, const Log& log);

/// Fills in `{name}`, `{folder}` and `{number}` for one input. `number` counts from 1.
OutputSettings outputs_for(OutputSettings output, const std::string& input, size_t number,
                           const std::string& name = "");

/// Fills in `{name}` and `{folder}` in the files that the stages read. A file that exists under the very name
/// that is given stays as it is.
Chain chain_for(Chain chain, const std::string& input, const std::string& name = "");

/// Whether `chain_for` would change the stage.
bool depends_on_input(const StageSettings& stage);

}  // namespace framelane
