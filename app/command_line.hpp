#pragma once

#include "app/commands.hpp"

namespace framelane::app {

/// Does what the `words` after the program's name ask for. Throws `Error`.
void run_command(const std::vector<std::string>& words, Console& console, const std::stop_token& stop);

}  // namespace framelane::app
