#include "pipeline/base/identity.hpp"

#include <sys/stat.h>

namespace framelane {
namespace {

namespace fs = std::filesystem;

/// `weakly_canonical` stops following links at the first missing folder, and never follows a dangling one.
fs::path walk(fs::path place, const fs::path& path, int& links_left) {
    for (const fs::path& part : path) {
        if (part.empty() || part == ".") continue;
        if (part == "..") {
            place = place.parent_path();
            continue;
        }
        std::error_code no_link;
        const fs::path target = read_symlink(place / part, no_link);
        place = no_link || --links_left < 0 ? place / part : walk(place, target, links_left);
    }
    return place;
}

std::optional<FileIdentity> identity_in(const struct stat& facts) {
    if (!S_ISREG(facts.st_mode) && !S_ISBLK(facts.st_mode)) return std::nullopt;
    return FileIdentity(facts.st_dev, facts.st_ino);
}

}  // namespace

fs::path resolved(const fs::path& path) {
    int links_left = 40;  // The kernel's own limit.
    std::error_code ignored;
    return walk(fs::current_path(ignored), path, links_left);
}

fs::path destination_of(const fs::path& path) {
    std::error_code ignored;
    return exists(path, ignored) ? path : resolved(path);
}

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return exists(destination_of(path), ignored);
}

bool is_stream(const fs::path& path) {
    std::error_code ignored;
    return is_other(destination_of(path), ignored);
}

std::optional<FileIdentity> identity_of(const fs::path& path) {
    struct stat facts{};
    return stat(destination_of(path).c_str(), &facts) == 0 ? identity_in(facts) : std::nullopt;
}

std::optional<FileIdentity> identity_of(int descriptor) {
    struct stat facts{};
    return fstat(descriptor, &facts) == 0 ? identity_in(facts) : std::nullopt;
}

}  // namespace framelane
