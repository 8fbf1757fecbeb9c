#pragma once

#include "app/commands.hpp"

namespace framelane::app {

enum class Command : uint8_t { answer, view, process, fetch, options, stages, devices, eval, train };

/// What a command line asks for.
struct Request {
    Command command = Command::answer;
    std::string answer;  ///< To `--help`, `--version` or `--print-job`.
    RunSpec run;         ///< For `view`, `process` and `fetch`. Its `quiet` holds for `train` too.
    std::vector<std::string> to_fetch;
    OptionsForm options_form = OptionsForm::text;
    StagesOptions listing;
    EvalOptions evaluation;
    TrainOptions training;
};

/// `words` follow the program's name. Throws `UsageError`.
Request parse_command_line(const std::vector<std::string>& words);

}  // namespace framelane::app
