#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace framelane {

/// An empty one counts as not set.
inline std::optional<std::string> environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && value[0] != 0 ? std::optional<std::string>(value) : std::nullopt;
}

/// Our part of one of the XDG base folders. It need not exist.
inline std::filesystem::path user_folder(const char* variable, const char* usual_place) {
    if (const auto base = environment_variable(variable); base && base->starts_with('/'))
        return std::filesystem::path(*base) / "framelane";
    return std::filesystem::absolute(environment_variable("HOME").value_or(".")) / usual_place / "framelane";
}

/// For what the program remembers between runs.
inline std::filesystem::path state_folder() {
    return user_folder("XDG_STATE_HOME", ".local/state");
}

/// For what it can work out again.
inline std::filesystem::path cache_folder() {
    return user_folder("XDG_CACHE_HOME", ".cache");
}

/// For what it downloads.
inline std::filesystem::path data_folder() {
    return user_folder("XDG_DATA_HOME", ".local/share");
}

}  // namespace framelane
