#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iterator>
#include <sstream>

#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/code/compilers.hpp"

namespace framelane::code {

std::vector<std::string> host_compiler_command() {
    std::istringstream named(environment_variable("CXX").value_or("c++"));
    std::vector<std::string> words{std::istream_iterator<std::string>(named), {}};
    // Without contraction, it rounds as the GPU does.
    words.insert(words.end(), {"-xc++", "-std=c++17", "-O3", "-ffp-contract=off", "-fno-math-errno",
                               "-fno-trapping-math", "-fwrapv", "-Werror=return-type", "-Wno-narrowing",
                               "-fvisibility=hidden", "-shared", "-fPIC", "-pipe"});
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) words.emplace_back("-mavx2");
#endif
    return words;
}

void compile_for_host(const std::string& text, const std::filesystem::path& binary) {
    const FileDescriptor source(memfd_create("source", MFD_CLOEXEC)), log(memfd_create("log", MFD_CLOEXEC));
    if (pwrite(source.get(), text.data(), text.size(), 0) != std::ssize(text))
        throw Error("cannot hand the kernel to the compiler: " + std::generic_category().message(errno));
    std::vector<std::string> words = host_compiler_command();
    words.insert(words.end(), {"-", "-o", binary.string()});
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    // Its messages are searched for the word "error", and shown in a font without curly quotes.
    std::string plain_messages = "LC_ALL=C";
    std::vector<char*> variables{plain_messages.data()};
    for (char** variable = environ; *variable != nullptr; ++variable)
        if (!std::string_view(*variable).starts_with("LC_ALL=")) variables.push_back(*variable);
    variables.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, source.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, log.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, log.get(), STDERR_FILENO);
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), variables.data());
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0)
        throw Error(
            fmt::format("a kernel needs a C++ compiler, and {} cannot be started ({}); install g++, or name "
                        "another in CXX",
                        words[0], std::generic_category().message(failure)));
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status == 0) return;
    if (!WIFEXITED(status)) throw Error("the compiler was ended by a signal");
    std::string messages(1 << 16, 0);
    messages.resize(std::max<ssize_t>(pread(log.get(), messages.data(), messages.size(), 0), 0));
    throw CompileError(messages);
}

}  // namespace framelane::code
