#include "pipeline/tracking/camera.hpp"

#include <utility>
#include "pipeline/tracking/thumbnail_fit.hpp"

namespace framelane::tracking {
namespace {

/// Between frames without texture, such a jump of the mean level shows a cut.
constexpr int level_jump = 40;

/// To a fraction of a pixel, by a parabola through the neighbours along each axis.
Point refined(const Thumbnail::Detail& before, const Thumbnail::Detail& after, const Fit& fit) {
    const auto offset = [&](int dx, int dy) {
        const double low = fit_at(before, after, fit.x - dx, fit.y - dy).correlation;
        const double high = fit_at(before, after, fit.x + dx, fit.y + dy).correlation;
        const double bend = 2 * fit.correlation - low - high;
        return bend > 0 ? std::clamp((high - low) / (2 * bend), -0.5, 0.5) : 0;
    };
    const Point shift{fit.x + offset(1, 0), fit.y + offset(0, 1)};
    constexpr double noise = 0.05;
    return std::hypot(shift.x, shift.y) < noise ? Point{} : shift;
}

/// The thumbnails of a stabilised picture do not show it, but boxes are in source pixels and do.
Point removed_shake(const Mapping& before, const Mapping& after) {
    if (!before.steady || !after.steady) return {};
    const Point centre = box_of(Thumbnail::size).centre();
    const Point from = before.to_source(centre), to = after.to_source(centre);
    return {to.x - from.x, to.y - from.y};
}

CameraMove move_between(const Thumbnail& before, const Thumbnail& after) {
    if (before.background.is_textured && after.background.is_textured) {
        const Fit fit = best_fit(before.background, after.background);
        if (fit.correlation >= Fit::convincing) {
            const Point from = after.mapping.to_source(Point{});
            const Point to = after.mapping.to_source(refined(before.background, after.background, fit));
            const Point shake = removed_shake(before.mapping, after.mapping);
            return {{to.x - from.x + shake.x, to.y - from.y + shake.y}};
        }
        if (fit.correlation >= Fit::related) return {};
    }
    return {.is_cut = best_fit(before.whole, after.whole).correlation < Fit::related};
}

/// Between frames of which one has little texture. Something that enters a plain scene is unrelated to it
/// too, but leaves most of it as it was.
bool is_plain_cut(const Thumbnail& before, const Thumbnail& after) {
    if (std::abs(after.mean_level - before.mean_level) > level_jump) return true;
    return differs_mostly(before, after) && best_fit(before.whole, after.whole).correlation < Fit::related;
}

}  // namespace

CameraMove CameraMotionEstimator::follow(const std::shared_ptr<const Thumbnail>& now) {
    const auto last = std::exchange(last_, now);
    if (!now) return {};
    const auto last_textured = now->whole.is_textured ? std::exchange(last_textured_, now) : nullptr;
    if (!last_textured) return {.is_cut = last && is_plain_cut(*last, *now)};
    CameraMove move = move_between(*last_textured, *now);
    move.is_hard_cut = move.is_cut && last == last_textured;
    return move;
}

}  // namespace framelane::tracking
