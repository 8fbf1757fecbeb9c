#include "pipeline/output/ownership.hpp"

#include <sys/xattr.h>

#include <fstream>

#include "pipeline/base/user_folders.hpp"
#include "pipeline/libav/digest.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

constexpr const char* ownership_attribute = "user.framelane.owned";

fs::path fallback_mark_of(const fs::path& file) {
    return state_folder() / "owned" / Digest().add(resolved(file).string()).finish();
}

std::string stored_mark_of(const fs::path& file) {
    std::string text(128, '\0');
    ssize_t size = lgetxattr(file.c_str(), ownership_attribute, text.data(), text.size());
    if (size < 0 && errno == ENOTSUP)
        size = std::ifstream(fallback_mark_of(file)).read(text.data(), std::ssize(text)).gcount();
    text.resize(std::max<ssize_t>(size, 0));
    return text;
}

/// It begins with the version.
std::string mark_by_name(const fs::path& file, const fs::path& pattern, Ownership state) {
    std::error_code ignored;
    const std::string size =
        state == Ownership::whole ? std::to_string(file_size(file, ignored)) : "unfinished";
    return "1 " + Digest().add(file.filename().string()).add(pattern.filename().string()).add(size).finish();
}

std::string whole_mark(const fs::path& file, const fs::path& pattern, Ownership state) {
    const std::string mark = mark_by_name(file, pattern, state);
    return state == Ownership::whole ? mark + " " + Digest().add_sample(file).finish() : mark;
}

}  // namespace

bool marks_its_files(const SinkContext& context) {
    return context.input.live || context.settings.get<KeepSettings>().is_limited();
}

void mark_as_ours(const fs::path& file, const fs::path& pattern, Ownership state) {
    const std::string mark = whole_mark(file, pattern, state);
    if (lsetxattr(file.c_str(), ownership_attribute, mark.data(), mark.size(), 0) == 0 || errno != ENOTSUP)
        return;
    // Apart from the file, a mark without the content would fit any later file of that name.
    if (state != Ownership::whole) return;
    const fs::path fallback = fallback_mark_of(file);
    std::error_code ignored;
    create_directories(fallback.parent_path(), ignored);
    std::ofstream(fallback) << mark;
}

Ownership ownership_of(const fs::path& file, const fs::path& pattern) {
    const std::string mark = stored_mark_of(file);
    for (const Ownership state : {Ownership::whole, Ownership::unfinished})
        if (!mark.empty() && mark.starts_with(mark_by_name(file, pattern, state))) return state;
    return Ownership::none;
}

bool remove_if_ours(const fs::path& file, const fs::path& pattern) {
    const Ownership state = ownership_of(file, pattern);
    if (state == Ownership::none || stored_mark_of(file) != whole_mark(file, pattern, state)) return false;
    const fs::path fallback = fallback_mark_of(file);
    std::error_code ignored;
    if (!remove(file, ignored)) return false;
    remove(fallback, ignored);
    return true;
}

}  // namespace framelane
