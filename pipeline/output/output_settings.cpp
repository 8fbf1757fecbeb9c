#include "pipeline/output/output_settings.hpp"

namespace framelane {

std::vector<std::filesystem::path> OutputSettings::paths() const {
    std::vector<std::filesystem::path> all;
    for (const SinkSettings& sink : sinks) {
        if (is_address(sink.path) || sink.member) continue;
        all.push_back(sink.path);
        if (const auto segments = segments_of_playlist(sink); !segments.empty()) all.push_back(segments);
    }
    if (!summary.empty()) all.push_back(summary);
    return all;
}

bool OutputSettings::has(Content content) const {
    return std::ranges::count(sinks, content, &SinkSettings::content) > 0;
}

bool OutputSettings::can_be_added_to() const {
    return std::ranges::any_of(sinks, [](const SinkSettings& sink) {
        if (sink.content != Content::pictures) return sink.content != Content::results && !sink.is_pipe();
        return framelane::is_sequence(sink) || sink.is_segmented() || !segments_of_playlist(sink).empty();
    });
}

const SinkSettings* OutputSettings::sink_at(const std::filesystem::path& path) const {
    for (const SinkSettings& sink : sinks)
        if (sink.path == path) return &sink;
    return nullptr;
}

bool OutputSettings::is_sequence(const std::filesystem::path& path) const {
    if (const SinkSettings* sink = sink_at(path); sink != nullptr) return framelane::is_sequence(*sink);
    return std::ranges::count(sinks, path, segments_of_playlist) > 0;
}

std::filesystem::path OutputSettings::first_file_of(const std::filesystem::path& path) const {
    return is_sequence(path) ? numbering_of(path).value().file(1) : path;
}

}  // namespace framelane
