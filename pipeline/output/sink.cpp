#include "pipeline/output/sink.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/output/gate.hpp"

namespace framelane {
namespace {

/// Standard output gets Matroska or JSON Lines.
std::string extension_of(const std::filesystem::path& path, Content content) {
    if (is_address(path)) return lowercase(path.string().substr(0, path.string().find("://") + 3));
    if (path != "-") return lowercase(path.extension().string());
    return content == Content::pictures ? ".mkv" : content == Content::totals ? ".csv" : ".jsonl";
}

[[noreturn]] void refuse_extension(const SinkSettings& settings) {
    std::vector<std::string_view> known;
    for (const SinkType* type : sink_types())
        if (type->content == settings.content)
            known.insert(known.end(), type->extensions.begin(), type->extensions.end());
    const bool wants_address = is_address(settings.path);
    std::erase_if(known, [&](std::string_view kind) { return kind.ends_with("://") != wants_address; });
    if (known.empty())
        throw UsageError(settings.name() + " is a URL, but this output must be a file; give its path");
    if (settings.content == Content::events && !wants_address && !settings.path.has_extension())
        throw UsageError(
            settings.name() +
            ": events go to a .jsonl, .csv or .sqlite file, or to an address such as mqtt://HOST/TOPIC");
    constexpr std::array formats{"output format",      "results format",     "format of events",
                                 "format of totals",   "format of a report", "format of clips",
                                 "format of snapshots"};
    const char* what = wants_address ? "kind of address" : formats.at(static_cast<size_t>(settings.content));
    throw UsageError(settings.name() + ": " +
                     unknown_name(what, extension_of(settings.path, settings.content), known));
}

}  // namespace

std::string SinkSettings::name() const {
    if (path == "-") return "standard output";
    std::string masked = masked_url(path);
    // A web hook's path is its only credential, and may look like any word.
    if (is_address(path) && lowercase(masked).starts_with("http")) {
        const size_t rest = masked.find_first_of("/?#", masked.find("://") + 3);
        if (rest < masked.size() - 1) masked.replace(rest + 1, std::string::npos, "***");
    }
    // In rtmp://HOST/APPLICATION/KEY, the key lets anybody publish, however plain it looks.
    if (is_address(path) && lowercase(masked).starts_with("rtmp") && std::ranges::count(masked, '/') > 3)
        masked.replace(masked.rfind('/') + 1, std::string::npos, "***");
    return masked;
}

bool SinkSettings::is_segmented() const {
    return values.contains("segment") && names_segments(path);
}

const SinkType* find_sink_type(const std::filesystem::path& path, Content content) {
    const std::string extension = extension_of(path, content);
    for (const SinkType* type : sink_types())
        if (type->content == content && std::ranges::count(type->extensions, extension) > 0) return type;
    return nullptr;
}

const SinkType& sink_type_for(const SinkSettings& settings) {
    const SinkType* type = find_sink_type(settings.path, settings.content);
    if (type == nullptr) refuse_extension(settings);
    if (type->check_settings) type->check_settings(settings);
    return *type;
}

bool is_sequence(const SinkSettings& settings) {
    const SinkType* type = find_sink_type(settings.path, settings.content);
    const std::string name = settings.path.filename();
    if (settings.is_segmented()) return name.find("{time}") == std::string::npos;
    return type != nullptr && type->numbers_files && SequencePattern::parse(settings.path);
}

void report_left_over(const SinkContext& context, const std::filesystem::path& sequence,
                      std::string_view what) {
    const auto old = context.files.left_over(sequence);
    if (old.empty()) return;
    const std::string message =
        old.size() == 1 ? old.front().string() + " is left from an earlier sequence; remove it"
                        : fmt::format("{} {} are left from an earlier sequence, from {} to {}; remove them",
                                      old.size(), what, old.front().string(), old.back().string());
    if (context.gate.has_hidden()) throw Error(message + " before you publish the redacted ones");
    context.log.warn(message);
}

bool names_segments(const std::filesystem::path& path) {
    const std::string name = path.filename();
    return !is_address(path) &&
           (name.find("{segment}") != std::string::npos || name.find("{time}") != std::string::npos);
}

std::filesystem::path segments_of_playlist(const SinkSettings& settings) {
    if (extension_of(settings.path, settings.content) != ".m3u8") return {};
    return settings.path.parent_path() / (settings.path.stem().string() + "-{segment}.ts");
}

}  // namespace framelane
