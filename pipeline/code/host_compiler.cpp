#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iterator>
#include <sstream>

#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/base/spawn.hpp"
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
    pid_t child = 0;
    try {
        child = spawn(words,
                      {{STDIN_FILENO, source.get()}, {STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}});
    } catch (const Error& error) {
        throw Error(fmt::format("a kernel needs a C++ compiler, and {}; install g++, or name another in CXX",
                                error.what()));
    }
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
