// Each command's options. Parsing fills in the structs, which must outlive it.
#pragma once

#include <CLI/CLI.hpp>

#include "app/commands.hpp"

namespace framelane::app {

struct OutputOptions {
    SinkSettings pictures;
    bool no_overlay = false, no_audio = false, quiet = false;
};

struct StagesOptions {
    std::string name;
    bool json = false, markdown = false;
};

void add_view_options(CLI::App& command, PipelineOptions& options);
void add_process_options(CLI::App& command, PipelineOptions& options, ProcessOptions& processing,
                         OutputOptions& output);
void add_fetch_options(CLI::App& command, PipelineOptions& options, std::vector<std::string>& names,
                       bool& quiet);
void add_stages_options(CLI::App& command, StagesOptions& options);
void add_eval_options(CLI::App& command, EvalOptions& options);
void add_train_options(CLI::App& command, TrainOptions& options, bool& quiet);

}  // namespace framelane::app
