#pragma once

#include "app/commands.hpp"

namespace framelane::app {

enum class Command : uint8_t { answer, view, process, fetch, stages, devices, eval, train };

/// What a command line asks for.
struct Request {
    Command command = Command::answer;
    std::string answer;  ///< To `--help` or `--version`.
    bool is_quiet = false;
    PipelineOptions pipeline;
    ProcessOptions processing;
    std::vector<std::string> to_fetch;
    StagesOptions listing;
    EvalOptions evaluation;
    TrainOptions training;
};

/// `words` follow the program's name. Throws `UsageError`.
Request parse_command_line(const std::vector<std::string>& words);

}  // namespace framelane::app
