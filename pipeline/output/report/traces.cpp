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

nlohmann::json Traces::state() const {
    nlohmann::json all = nlohmann::json::array();
    for (const Path& path : paths()) {
        nlohmann::json& points = all.emplace_back();
        // The map is far coarser, and these are written in a third of the digits.
        for (const Point& point : path)
            points.push_back({std::round(point.x * 1e4) / 1e4, std::round(point.y * 1e4) / 1e4});
    }
    return {{"heat", heat_}, {"paths", all}, {"count", path_count()}};
}

void Traces::restore(const nlohmann::json& state) {
    for (size_t cell = 0; cell < heat_.size(); ++cell) state.at("heat").at(cell).get_to(heat_[cell]);
    for (const nlohmann::json& points : state.at("paths")) {
        Path path;
        for (const nlohmann::json& point : points) path.push_back({point.at(0), point.at(1)});
        if (!path.empty()) keep(std::move(path));
    }
    ended_ = std::max(ended_, state.at("count").get<int64_t>());
    random_.seed(ended_);
}

std::vector<Traces::Path> Traces::paths() const {
    Traces ended = *this;
    for (const auto& [track, walk] : walks_) ended.keep(walk.path);
    return ended.sample_;
}

}  // namespace framelane::report
