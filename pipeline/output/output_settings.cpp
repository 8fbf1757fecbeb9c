#include "pipeline/output/output_settings.hpp"

namespace framelane {

std::vector<std::filesystem::path> OutputSettings::paths() const {
    std::vector<std::filesystem::path> all(sinks.size());
    std::ranges::transform(sinks, all.begin(), &SinkSettings::path);
    if (!summary.empty()) all.push_back(summary);
    return all;
}

bool OutputSettings::has_pictures() const {
    return std::ranges::count(sinks, Content::pictures, &SinkSettings::content) > 0;
}

const SinkSettings* OutputSettings::pictures_at(const std::filesystem::path& path) const {
    for (const SinkSettings& sink : sinks)
        if (sink.content == Content::pictures && sink.path == path) return &sink;
    return nullptr;
}

bool OutputSettings::is_sequence(const std::filesystem::path& path) const {
    const SinkSettings* pictures = pictures_at(path);
    return pictures != nullptr && framelane::is_sequence(*pictures);
}

std::filesystem::path OutputSettings::first_file_of(const std::filesystem::path& path) const {
    return is_sequence(path) ? SequencePattern::parse(path).value().file(1) : path;
}

}  // namespace framelane
