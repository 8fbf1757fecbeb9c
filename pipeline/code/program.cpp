#include "pipeline/code/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "code_texts.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/draft.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/user_folders.hpp"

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

/// Every save leaves a file, so those that have not been used for longest go.
void trim_cache(const fs::path& folder) {
    constexpr size_t most_files = 200;
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    for (const auto& entry : fs::directory_iterator(folder, ignored))
        files.emplace_back(entry.last_write_time(ignored), entry.path());
    std::ranges::sort(files, std::greater{});
    for (size_t i = most_files; i < files.size(); ++i) remove(files[i].second, ignored);
}

void compile(const std::string& text, const std::string& target, const fs::path& binary) {
    const fs::path folder = binary.parent_path();
    std::error_code failure;
    create_directories(folder, failure);
    if (access(folder.c_str(), W_OK) != 0)
        throw Error(
            fmt::format("compiled kernels are kept in {}, which cannot be written; name another place in "
                        "XDG_CACHE_HOME",
                        folder.string()));
    const fs::path draft = fmt::format("{}.{}.part", binary.string(), gettid());
    if (target == "cpu")
        compile_for_host(text, draft);
    else
        compile_for_gpu(text, target, draft);
    sync_to_disk(draft);  // Half a library would crash whoever loads it.
    rename(draft, binary, failure);
    if (failure) throw Error(fmt::format("cannot write {}: {}", binary.string(), failure.message()));
    trim_cache(folder);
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
            by_device_.emplace(device, load(backend));
        } catch (const CompileError& error) {
            by_device_.emplace(device, CompileError(first_error(error.what())));
        }
    }
    const auto& outcome = by_device_.at(device);
    if (const auto* error = std::get_if<CompileError>(&outcome)) throw *error;
    return std::get<void*>(outcome);
}

void* Program::load(Backend& backend) const {
    const std::string target = backend.code_target();
    const std::string compiler = target == "cpu" ? fmt::format("{}", fmt::join(host_compiler_command(), " "))
                                                 : std::string(toolkit_major);
    const fs::path binary =
        cache_folder() / "kernels" /
        fmt::format("{:016x}.{}", std::hash<std::string>{}(compiler + whole_text_), target);
    std::error_code absent;
    last_write_time(binary, fs::file_time_type::clock::now(), absent);
    if (!exists(binary, absent)) compile(whole_text_, target, binary);
    return backend.load_code(binary);
}

}  // namespace framelane::code
