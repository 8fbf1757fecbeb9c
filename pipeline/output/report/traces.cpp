#include "pipeline/output/report/traces.hpp"

namespace framelane::report {

void Traces::add(const Frame& frame) {
    const SourceFrame& source = frame.source();
    for (const Detection& detection : frame.detections) {
        const Point feet{std::clamp(detection.box.centre().x / source.size.width, 0.0, 0.9999),
                         std::clamp(detection.box.bottom() / source.size.height, 0.0, 0.9999)};
        const int cell =
            static_cast<int>(feet.y * grid.height) * grid.width + static_cast<int>(feet.x * grid.width);
        heat_.at(cell) += source.duration;
        if (!detection.track) continue;
        Walk& walk = walks_[*detection.track];
        walk.seen_at = source.time;
        extend(walk.path, feet);
    }
    constexpr double seconds_unseen = 3;
    for (auto walk = walks_.begin(); walk != walks_.end();) {
        const bool has_ended = source.time - walk->second.seen_at > seconds_unseen;
        if (has_ended) keep(std::move(walk->second.path));
        walk = has_ended ? walks_.erase(walk) : std::next(walk);
    }
}

void Traces::extend(Path& path, Point feet) {
    constexpr double shortest_step = 0.012;
    constexpr size_t most_points = 200;
    if (!path.empty() && std::hypot(feet.x - path.back().x, feet.y - path.back().y) < shortest_step) return;
    if (path.size() == most_points) path.erase(path.begin());
    path.push_back(feet);
}

/// By reservoir sampling, each path has the same chance to stay.
void Traces::keep(Path path) {
    const size_t place = random_() % ++ended_;
    if (sample_.size() < most_paths)
        sample_.push_back(std::move(path));
    else if (place < most_paths)
        sample_[place] = std::move(path);
}

std::vector<Traces::Path> Traces::paths() const {
    Traces ended = *this;
    for (const auto& [track, walk] : walks_) ended.keep(walk.path);
    return ended.sample_;
}

}  // namespace framelane::report
