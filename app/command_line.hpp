#pragma once

#include "app/console.hpp"

namespace framelane::app {

/// Parses the arguments and runs the command that they name. Throws `UsageError` if they are wrong.
void run_command_line(int argc, const char* const* argv, Console& console, const std::stop_token& stop);

}  // namespace framelane::app
