#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <variant>

#include "kernels/backend.hpp"
#include "pipeline/code/compilers.hpp"
#include "pipeline/code/declarations.hpp"

namespace framelane::code {

/// Throws `Error` if the file cannot be read, or is too large to be a kernel.
std::string read_kernel(const std::filesystem::path& file);

/// The names of the kernels that come with the program, and the file behind one of those or a path.
constexpr std::array<std::string_view, 5> examples{"vignette", "chroma-key", "false-color", "trails",
                                                   "sharpness"};
std::filesystem::path kernel_file(const std::string& name_or_path);

/// One version of a user's kernel. It is compiled once for each kind of device, and kept in the user's cache.
class Program {
public:
    /// Compiles nothing. Throws `Error` if the declarations are wrong.
    Program(std::string_view text, const std::string& file_name);

    const Declarations& declarations() const { return declarations_; }
    /// The kernel with all that is around it.
    const std::string& whole_text() const { return whole_text_; }

    /// For `Primitives::run_code`. Any thread may ask. Throws `Error` with the compiler's message.
    void* entry_for(Backend& backend);

private:
    Declarations declarations_;
    std::string whole_text_;
    std::mutex mutex_;
    std::map<int, std::variant<void*, CompileError>> by_device_;
};

}  // namespace framelane::code
