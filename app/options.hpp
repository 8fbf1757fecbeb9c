// Each command's options. Parsing fills in the structs, which must outlive it.
#pragma once

#include <CLI/CLI.hpp>

#include "app/commands.hpp"

namespace framelane::app {

struct OutputOptions {
    SinkSettings common;  ///< What the options say for all outputs.
    bool no_audio = false, quiet = false;

    /// Gives each output, which so far has only its name, the options that concern it. Throws `UsageError`
    /// for an option that concerns none.
    void apply_to(std::vector<SinkSettings>& sinks, const InputSettings& input) const;
};

void add_view_options(CLI::App& command, PipelineOptions& options, OutputSettings& stream,
                      OutputOptions& output);
void add_process_options(CLI::App& command, PipelineOptions& options, ProcessOptions& processing,
                         OutputOptions& output);
void add_fetch_options(CLI::App& command, PipelineOptions& options, std::vector<std::string>& names,
                       bool& quiet);
void add_stages_options(CLI::App& command, StagesOptions& options);
void add_eval_options(CLI::App& command, EvalOptions& options);
void add_train_options(CLI::App& command, TrainOptions& options, bool& quiet);

}  // namespace framelane::app
