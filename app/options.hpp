// Each command's options. Parsing fills in the structs, which must outlive it.
#pragma once

#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "pipeline/settings/arguments.hpp"

namespace framelane::app {

/// What `process` takes besides the options of a run.
struct JobOptions {
    std::string file;
    bool prints = false, shows_secrets = false;
};

void add_view_options(CLI::App& command, Arguments& arguments);
void add_process_options(CLI::App& command, Arguments& arguments, JobOptions& job);
void add_serve_options(CLI::App& command, Arguments& arguments, ServeOptions& options);
void add_fetch_options(CLI::App& command, Arguments& arguments, std::vector<std::string>& names);
void add_options_options(CLI::App& command, OptionsForm& form);
void add_stages_options(CLI::App& command, StagesOptions& options);
void add_eval_options(CLI::App& command, EvalOptions& options);
void add_train_options(CLI::App& command, TrainOptions& options);

}  // namespace framelane::app
