#pragma once

#include "app/commands.hpp"

namespace framelane::app {

/// A server has no other end than a request to stop.
enum class StopMeans : uint8_t { interruption, end };

/// Does what the `words` after the program's name ask for. Throws `Error`.
StopMeans run_command(const std::vector<std::string>& words, Console& console, const std::stop_token& stop);

}  // namespace framelane::app
