#include "pipeline/code/cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "code_texts.hpp"
#include "pipeline/base/cache_folder.hpp"
#include "pipeline/base/draft.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/code/compilers.hpp"

namespace framelane::code {
namespace {

namespace fs = std::filesystem;

constexpr size_t hash_length = 16;

std::string hash_text(std::string_view bytes) {
    return fmt::format("{:0{}x}", std::hash<std::string_view>{}(bytes), hash_length);
}

/// Empty if it is missing, or far larger than any compiled kernel.
std::string content_of(const fs::path& binary) {
    constexpr uintmax_t most_bytes = 1 << 28;
    std::ostringstream bytes;
    if (std::error_code missing; file_size(binary, missing) <= most_bytes)
        bytes << std::ifstream(binary, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

/// A damaged library crashes whoever loads it, so each file ends with a hash of the rest. Loaders ignore
/// that.
bool is_whole(const fs::path& binary) {
    const std::string bytes = content_of(binary);
    return bytes.size() > hash_length &&
           bytes.ends_with(hash_text(std::string_view(bytes).substr(0, bytes.size() - hash_length)));
}

void compile(const std::string& text, const std::string& target, const fs::path& binary) {
    const fs::path folder = binary.parent_path();
    std::error_code ignored;
    create_directories(folder, ignored);
    if (access(folder.c_str(), W_OK) != 0)
        throw Error(
            fmt::format("compiled kernels are kept in {}, which cannot be written; name another place in "
                        "XDG_CACHE_HOME",
                        folder.string()));
    const fs::path compiled = fmt::format("{}.{}.part", binary.string(), gettid());
    if (target == "cpu")
        compile_for_host(text, compiled);
    else
        compile_for_gpu(text, target, compiled);
    const std::string bytes = content_of(compiled);
    remove(compiled, ignored);
    replace_file(binary, bytes + hash_text(bytes));
    trim_cache(folder, {.files = 200});  // Every save leaves one.
}

}  // namespace

void* load_cached(const std::string& text, Backend& backend) {
    const std::string target = backend.code_target();
    const std::string compiler = target == "cpu" ? fmt::format("{}", fmt::join(host_compiler_command(), " "))
                                                 : std::string(toolkit_major);
    const fs::path binary = cache_folder() / "kernels" / (hash_text(compiler + text) + "." + target);
    std::error_code absent;
    last_write_time(binary, fs::file_time_type::clock::now(), absent);
    if (is_whole(binary)) {
        try {
            return backend.load_code(binary);
        } catch (const Error&) {
            remove(binary, absent);  // It was made on another system.
        }
    }
    compile(text, target, binary);
    return backend.load_code(binary);
}

}  // namespace framelane::code
