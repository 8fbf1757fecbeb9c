#include "pipeline/input/folder_listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/input_settings.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

/// Sorts numbers by value. The name itself ends the key, so that 1 and 01 differ.
std::string natural_key(const std::string& name) {
    std::string key;
    for (size_t i = 0; i < name.size();) {
        const size_t digits = std::min(name.find_first_not_of("0123456789", i), name.size()) - i;
        if (digits > 0) key.append(20 - std::min<size_t>(digits, 20), '0');
        key += name.substr(i, std::max<size_t>(digits, 1));
        i += std::max<size_t>(digits, 1);
    }
    return key + '\0' + name;
}

/// What a folder does not stand for, by kind.
class Skipped {
public:
    void add(const fs::directory_entry& entry) {
        const std::string name = entry.path().filename();
        std::string kind = lowercase(entry.path().extension().string());
        if (std::error_code ignored; entry.is_directory(ignored))
            kind = "subfolder";
        else if (name.starts_with('.'))
            kind = "hidden";
        Group& group = groups_[kind];
        if (group.count++ == 0 || name < group.first) group.first = name;
    }

    bool empty() const { return groups_.empty(); }

    /// Whether there is anything but the notes and sidecars that usually lie beside footage.
    bool may_hold_pictures() const {
        const std::vector<std::string_view> harmless{"subfolder", "hidden", ".txt",  ".csv", ".json",
                                                     ".jsonl",    ".toml",  ".yaml", ".yml", ".xml",
                                                     ".xmp",      ".md",    ".log",  ".srt", ".vtt",
                                                     ".ini",      ".db",    ".aae",  ".thm", ".incomplete"};
        return std::ranges::any_of(
            groups_, [&](const auto& group) { return std::ranges::count(harmless, group.first) == 0; });
    }

    /// One name of each kind, such as "a.heic and 3 more like it, notes.txt".
    std::string text() const {
        constexpr size_t most_kinds = 12;
        std::vector<std::string> parts;
        for (const auto& [kind, group] : groups_) {
            const std::string name = kind == "subfolder" ? "the subfolder " + group.first : group.first;
            parts.push_back(group.count > 1 ? fmt::format("{} and {} more like it", name, group.count - 1)
                                            : name);
        }
        if (parts.size() > most_kinds) {
            parts[most_kinds - 1] = fmt::format("{} further kinds", parts.size() - most_kinds + 1);
            parts.resize(most_kinds);
        }
        return fmt::format("{}", fmt::join(parts, ", "));
    }

private:
    struct Group {
        std::string first;
        size_t count = 0;
    };

    std::map<std::string, Group> groups_;
};

}  // namespace

bool is_taken_from_folder(const fs::directory_entry& entry) {
    static const std::vector<std::string_view> wanted = usual_extensions();
    std::error_code ignored;
    return std::ranges::count(wanted, lowercase(entry.path().extension().string())) > 0 &&
           !entry.path().filename().string().starts_with('.') && !entry.is_directory(ignored);
}

std::vector<fs::path> list_inputs(const fs::path& folder, const Log& log) {
    std::map<std::string, fs::path> sorted;
    Skipped skipped;
    std::error_code reason;
    for (fs::directory_iterator it(folder, reason); it != fs::directory_iterator(); it.increment(reason)) {
        if (is_taken_from_folder(*it))
            sorted.emplace(natural_key(it->path().filename()), it->path());
        else
            skipped.add(*it);
    }
    if (reason) throw Error(fmt::format("{}: {}", folder.string(), reason.message()));

    const std::string remark =
        skipped.empty()
            ? ""
            : fmt::format("skipped {}; to read one of those, name it as an input", skipped.text());
    if (sorted.empty())
        throw Error(fmt::format("{}: there is no video or picture in this folder{}", folder.string(),
                                skipped.empty() ? "" : " (" + remark + ")"));
    if (!skipped.empty())
        (skipped.may_hold_pictures() ? log.warn : log.note)(folder.string() + ": " + remark);

    std::vector<fs::path> files;
    files.reserve(sorted.size());
    for (auto& [key, file] : sorted) files.push_back(std::move(file));
    return files;
}

std::vector<fs::path> list_stills(const fs::path& folder, const Log& log) {
    std::vector<fs::path> files = list_inputs(folder, log);
    const size_t videos = std::erase_if(files, std::not_fn(is_named_like_a_still));
    if (files.empty())
        throw Error(folder.string() + ": there are only videos in this folder, and no pictures");
    if (videos > 0)
        log.warn(fmt::format("{}: skipped {} of its files, which are videos", folder.string(), videos));
    return files;
}

}  // namespace framelane
