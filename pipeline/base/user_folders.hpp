#pragma once

#include <cstdlib>
#include <filesystem>

namespace framelane {

/// For what the program remembers between runs. It need not exist.
inline std::filesystem::path state_folder() {
    if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && state[0] == '/')
        return std::filesystem::path(state) / "framelane";
    const char* home = std::getenv("HOME");
    return std::filesystem::absolute(home != nullptr ? home : ".") / ".local/state/framelane";
}

}  // namespace framelane
