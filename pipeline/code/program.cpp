// A kernel's file is compiled inside a struct, between prelude.inc and entry.inc. That makes each PARAM a
// member, whose value comes with the launch. The backend loads the result, a cubin or a shared library, from
// the cache.
#include "pipeline/code/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "code_texts.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/code/cache.hpp"

namespace framelane::code {
namespace {

namespace fs = std::filesystem;

/// Inside a struct, the kernel's functions can use its parameters and `input` as they would globals.
std::string surrounded(std::string_view text, const std::string& file_name, const Declarations& declared) {
    std::string indices;
    for (const DeclaredParam& param : declared.params)
        indices += fmt::format("framelane_index_of_{}, ", param.name);
    // A name in another script stays as it is, because not every compiler reads escapes there.
    std::string quoted;
    for (const char letter : file_name) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? '?' : letter;
    }
    return fmt::format(
        "{}{}#define FRAMELANE_HAS_PIXEL {:d}\n#define FRAMELANE_HAS_MEASURE {:d}\n"
        "namespace framelane {{ enum {{ {} }}; struct Kernel : Surroundings {{\n"
        "#line 1 \"{}\"\n{}\n\n}}; }}\n#line 1 \"after the kernel\"\n{}",
        arguments_text, prelude_text, declared.has_pixel, declared.has_measure, indices, quoted, text,
        entry_text);
}

/// The first error with the lines that show its place. Later ones often follow from it.
std::string first_error(const std::string& messages) {
    constexpr int most_lines = 8;
    std::istringstream stream(messages);
    std::string kept;
    int count = 0;
    for (std::string line; std::getline(stream, line) && count < most_lines;) {
        if (count == 0 && line.find("error") == std::string::npos) continue;
        if (count > 0 && !line.starts_with(' ')) break;
        kept += (count++ == 0 ? "" : "\n") + line;
    }
    return kept.empty() ? "the compiler failed: " + std::string(trimmed(messages.substr(0, 500))) : kept;
}

}  // namespace

std::string read_kernel(const fs::path& file) {
    constexpr size_t most_bytes = 1 << 18;
    const std::string stored = read_text_file(file, most_bytes);
    if (stored.find('\0') != std::string::npos) throw Error(file.string() + " is not a text file");
    // With one kind of line end, whoever reads the code sees the lines that a compiler does.
    std::string text;
    for (size_t i = 0; i < stored.size(); ++i)
        if (stored.compare(i, 2, "\r\n") != 0) text += stored[i] == '\r' ? '\n' : stored[i];
    return text;
}

fs::path kernel_file(const std::string& name_or_path) {
    if (std::ranges::count(examples, name_or_path) > 0)
        return assets_folder() / "kernels" / (name_or_path + ".cu");
    return users_file("example", name_or_path, examples);
}

Program::Program(std::string_view text, const std::string& file_name)
    : declarations_(read_declarations(text, file_name)),
      whole_text_(surrounded(text, file_name, declarations_)) {}

void* Program::entry_for(Backend& backend) {
    const std::optional<CudaHandles> gpu = backend.cuda_handles();
    const int device = gpu ? gpu->device : -1;
    const std::lock_guard lock(mutex_);
    if (!by_device_.contains(device)) {
        try {
            by_device_.emplace(device, load_cached(whole_text_, backend));
        } catch (const CompileError& error) {
            by_device_.emplace(device, CompileError(first_error(error.what())));
        }
    }
    const auto& outcome = by_device_.at(device);
    if (const auto* error = std::get_if<CompileError>(&outcome)) throw *error;
    return std::get<void*>(outcome);
}

}  // namespace framelane::code
