// The two compilers of users' kernels. Each writes `binary`, or throws `Error`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/error.hpp"

namespace framelane::code {

/// The code itself is at fault, so compiling it again would not help.
struct CompileError : Error {
    using Error::Error;
};

/// $CXX or c++, with the options that suit this processor.
std::vector<std::string> host_compiler_command();
/// Into a shared library.
void compile_for_host(const std::string& text, const std::filesystem::path& binary);

/// Into a cubin, with NVRTC, which is loaded on first use. It needs no GPU.
void compile_for_gpu(const std::string& text, const std::string& architecture,
                     const std::filesystem::path& binary);

}  // namespace framelane::code
