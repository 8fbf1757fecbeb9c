#include "pipeline/tracking/movement.hpp"

#include <algorithm>
#include <cmath>

namespace framelane::tracking {
namespace {

/// Samples along each side of the picture, and of a box.
constexpr int picture_samples = 40, box_samples = 12;

template <class Visit>
void sample(const Box& box, int count, Visit visit) {
    for (int row = 0; row < count; ++row)
        for (int column = 0; column < count; ++column)
            visit(static_cast<int>(box.x + (column + 0.5) * box.width / count),
                  static_cast<int>(box.y + (row + 0.5) * box.height / count));
}

/// By how much the exposure has changed. Most of a picture is background, so the median tells.
double gain_between(const Miniature& before, const Miniature& after) {
    std::vector<double> gains;
    sample(box_of(after.size), picture_samples,
           [&](int x, int y) { gains.push_back((after.at(x, y) + 1.0) / (before.at(x, y) + 1.0)); });
    const auto middle = gains.begin() + std::ssize(gains) / 2;
    std::ranges::nth_element(gains, middle);
    return *middle;
}

}  // namespace

void Movement::advance(const std::shared_ptr<const Miniature>& frame, double time,
                       std::span<const Detection> occupied) {
    // From one frame to the next, something slow changes too few pixels.
    constexpr double span_seconds = 0.3, most_changed = 0.2;
    constexpr size_t most_moments = 32;
    is_camera_fixed_ = false;
    if (!frame || (!moments_.empty() && moments_.back().frame->size != frame->size)) moments_.clear();
    if (!frame) return;
    moments_.push_back({time, frame});
    while (moments_.size() > most_moments || (moments_.size() > 2 && time - moments_[1].time >= span_seconds))
        moments_.pop_front();

    gain_ = gain_between(*moments_.front().frame, *frame);
    int background = 0;
    int changed = 0;
    sample(box_of(frame->size), picture_samples, [&](int x, int y) {
        const Point place = frame->mapping.to_source(Point{x + 0.5, y + 0.5});
        if (std::ranges::any_of(occupied, [&](const Detection& each) { return each.box.contains(place); }))
            return;
        ++background;
        if (has_changed(x, y)) ++changed;
    });
    is_camera_fixed_ = changed <= most_changed * background;
}

bool Movement::has_changed(int x, int y) const {
    constexpr double noise = 15;
    return std::abs(moments_.back().frame->at(x, y) - gain_ * moments_.front().frame->at(x, y)) > noise;
}

bool Movement::moves(const Box& box) const {
    constexpr double least_changed = 0.25;
    if (!is_camera_fixed_) return false;
    const Miniature& now = *moments_.back().frame;
    const Box inside = intersection(now.mapping.to_picture(box), box_of(now.size));
    if (!(inside.area() > 0)) return false;
    int changed = 0;
    sample(inside, box_samples, [&](int x, int y) { changed += has_changed(x, y) ? 1 : 0; });
    return changed >= least_changed * box_samples * box_samples;
}

std::optional<Box> Movement::find(const Likeness& likeness, const Box& expected) const {
    constexpr int reach = 5;
    constexpr double clearly = 0.6;
    if (!likeness.frame || !moves(expected.grown(0.1))) return std::nullopt;
    const Miniature& then = *likeness.frame;
    const Miniature& now = *moments_.back().frame;
    const Box from = intersection(then.mapping.to_picture(likeness.box), box_of(then.size));
    if (then.size != now.size || !(from.area() > 0)) return std::nullopt;

    const double gain = gain_between(then, now);
    const auto mismatch = [&](int dx, int dy) {
        double sum = 0;
        sample(from, box_samples,
               [&](int x, int y) { sum += std::abs(now.at(x + dx, y + dy) - gain * then.at(x, y)); });
        return sum;
    };
    const Point near = intersection(now.mapping.to_picture(expected), box_of(now.size)).centre();
    const double step_x = std::max(from.width / box_samples, 1.0);
    const double step_y = std::max(from.height / box_samples, 1.0);
    // It has to fit its new place far better than its old one, which shows the background by now.
    double least = clearly * mismatch(0, 0);
    std::optional<Box> best;
    for (int row = -reach; row <= reach; ++row)
        for (int column = -reach; column <= reach; ++column) {
            const auto dx = static_cast<int>(std::lround(near.x - from.centre().x + column * step_x));
            const auto dy = static_cast<int>(std::lround(near.y - from.centre().y + row * step_y));
            if (const double cost = mismatch(dx, dy); cost < least) {
                least = cost;
                best = Box{from.x + dx, from.y + dy, from.width, from.height};
            }
        }
    if (!best || !box_of(now.size).contains(best->centre())) return std::nullopt;
    return now.mapping.to_source(*best);
}

}  // namespace framelane::tracking
