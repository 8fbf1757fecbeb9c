#include "pipeline/base/spawn.hpp"

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "kernels/error.hpp"

namespace framelane {

pid_t spawn(std::vector<std::string> words, const std::map<int, int>& descriptors) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::string plain_messages = "LC_ALL=C";
    std::vector<char*> variables{plain_messages.data()};
    for (char** variable = environ; *variable != nullptr; ++variable)
        if (!std::string_view(*variable).starts_with("LC_ALL=")) variables.push_back(*variable);
    variables.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const auto& [theirs, ours] : descriptors) posix_spawn_file_actions_adddup2(&files, ours, theirs);
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), variables.data());
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0)
        throw Error(words[0] + " cannot be started: " + std::generic_category().message(failure));
    return child;
}

}  // namespace framelane
