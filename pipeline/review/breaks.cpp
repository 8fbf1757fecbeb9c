#include "pipeline/review/breaks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

namespace framelane::review {
namespace {

using Sighting = BreakFinder::Sighting;
using Sightings = std::ranges::subrange<std::deque<Sighting>::const_iterator>;
using Kind = tracking::Transition::Kind;

/// For how many seconds a change has to last.
constexpr double lasting = 2;
/// Half the lengths of the slow changes that are looked for, in seconds.
constexpr std::array half_lengths{0.3, 0.6, 1.1};
constexpr double hindsight = lasting + half_lengths.back();

// These are values of `tracking::difference`.
constexpr double any_jump = 0.09;      ///< It is a break even in a restless track.
constexpr double least_jump = 0.025;   ///< It is one in a calm track.
constexpr double least_change = 0.05;  ///< Over some time.

Sightings between(const Sightings& all, double from, double to) {
    return {std::ranges::lower_bound(all, from, {}, &Sighting::time),
            std::ranges::upper_bound(all, to, {}, &Sighting::time)};
}

/// Whether nothing in the seconds up to `before` looks like anything in those from `after` on.
bool differs_lastingly(const Sightings& all, const Sighting& before, const Sighting& after, double by) {
    for (const Sighting& earlier : between(all, before.time - lasting, before.time) | std::views::reverse)
        for (const Sighting& later : between(all, after.time, after.time + lasting))
            if (tracking::difference(earlier.appearance, later.appearance) <= by) return false;
    return true;
}

bool jumps_at(const Sightings& all, ptrdiff_t at) {
    if (all[at].step <= least_jump) return false;
    constexpr ptrdiff_t reach = 8;
    std::vector<double> steps;
    for (ptrdiff_t i = std::max<ptrdiff_t>(at - reach, 1); i <= std::min(at + reach, std::ssize(all) - 1);
         ++i)
        if (i != at) steps.push_back(all[i].step);
    std::ranges::sort(steps);
    const double usual = steps.size() < 4 ? any_jump : steps[3 * steps.size() / 4];
    return differs_lastingly(all, all[at - 1], all[at], std::clamp(3.5 * usual, least_jump, any_jump));
}

using Colors = std::array<double, std::tuple_size_v<tracking::Appearance>>;

Colors mean_of(const Sightings& some) {
    Colors mean{};
    for (const Sighting& one : some)
        for (size_t i = 0; i < mean.size(); ++i)
            mean[i] += one.appearance[i] / static_cast<double>(some.size());
    return mean;
}

/// The straight way from one appearance to another.
struct Way {
    Colors from, to;

    /// How far along it a sighting is, from 0 to 1.
    double share_of(const Sighting& one) const {
        double along = 0;
        double length = 1;
        for (size_t i = 0; i < from.size(); ++i) {
            along += (one.appearance[i] - from[i]) * (to[i] - from[i]);
            length += (to[i] - from[i]) * (to[i] - from[i]);
        }
        return std::clamp(along / length, 0.0, 1.0);
    }

    /// How far the sightings lie from it on average, as a `tracking::difference`.
    double detour_of(const Sightings& some) const {
        double sum = 0;
        for (const Sighting& one : some) {
            const double share = share_of(one);
            for (size_t i = 0; i < from.size(); ++i)
                sum += std::abs(one.appearance[i] - std::lerp(from[i], to[i], share));
        }
        return sum / (static_cast<double>(some.size() * from.size()) * DescribeAppearance::largest);
    }
};

/// Where one person dissolves into another before the same background, the box stays, and its colours go
/// straight from one rest to another. Returns the frames in between.
std::optional<Span> dissolve_around(const Sightings& all, double time, double half_length) {
    constexpr double rest = 0.5;
    const Sightings before = between(all, time - half_length - rest, time - half_length);
    const Sightings after = between(all, time + half_length, time + half_length + rest);
    if (before.size() < 3 || after.size() < 3) return std::nullopt;
    const Box& from = before.back().box;
    const Box& to = after.front().box;
    if (std::hypot(to.centre().x - from.centre().x, to.centre().y - from.centre().y) > 0.4 * to.width ||
        !differs_lastingly(all, before.back(), after.front(), least_change))
        return std::nullopt;
    const Way way{mean_of(before), mean_of(after)};
    const Sightings whole{before.begin(), after.end()};
    if (!differs_lastingly(all, before.back(), after.front(), 4.5 * way.detour_of(whole)))
        return std::nullopt;

    constexpr double unnoticed = 0.1;
    const auto has_left = [&](const Sighting& one) { return way.share_of(one) > unnoticed; };
    const auto is_under_way = [&](const Sighting& one) { return way.share_of(one) < 1 - unnoticed; };
    const int64_t first = std::ranges::find_if(whole, has_left)->frame;
    const int64_t last = std::ranges::find_if(whole | std::views::reverse, is_under_way)->frame;
    const int64_t margin = (last - first) / 4 + 1;
    return Span{first - margin, last + margin};
}

std::optional<Span> break_before(const Sightings& all, ptrdiff_t at) {
    if (jumps_at(all, at)) return Span{all[at - 1].frame + 1, all[at].frame - 1};
    // A jump nearby is found as such, and must not hide the seconds around it.
    for (const double half_length : half_lengths) {
        const std::optional<Span> frames = dissolve_around(all, all[at].time, half_length);
        if (!frames) continue;
        for (ptrdiff_t i = 1; i < std::ssize(all); ++i)
            if (Span{frames->first, frames->last + 1}.contains(all[i].frame) && jumps_at(all, i))
                return std::nullopt;
        return frames;
    }
    return std::nullopt;
}

bool changes_over(const Sightings& all, Span frames) {
    const auto after = std::ranges::lower_bound(all, frames.last, {}, &Sighting::frame);
    const auto inside = std::ranges::upper_bound(all, frames.first, {}, &Sighting::frame);
    if (after == all.end() || inside == all.begin()) return false;
    return differs_lastingly(all, inside[-1], *after, least_change);
}

}  // namespace

std::vector<Break> BreakFinder::add(const FrameFacts& frame, const tracking::TrackerDetails& details) {
    for (const tracking::Look& look : details.looks) {
        std::deque<Sighting>& sightings = tracks_[look.track].sightings;
        const double step =
            sightings.empty() ? 0 : tracking::difference(sightings.back().appearance, look.appearance);
        sightings.push_back({frame.index, frame.time, look.box, look.appearance, step});
    }
    if (details.transition) note(frame, *details.transition);
    std::vector<Break> found;
    settle_before(frame.time - hindsight, found);
    // No track is taken up again after this long.
    constexpr double longest_patience = 60;
    std::erase_if(tracks_, [&](const auto& track) {
        return track.second.sightings.back().time < frame.time - longest_patience - hindsight;
    });
    return found;
}

std::vector<Break> BreakFinder::finish() {
    std::vector<Break> found;
    settle_before(std::numeric_limits<double>::infinity(), found);
    return found;
}

/// Long windows also see a short transition, so only the shortest tell where it lies.
void BreakFinder::note(const FrameFacts& frame, const tracking::Transition& transition) {
    const Windows window{
        transition.kind, transition.frames, {frame.index - transition.frames, frame.index}, frame.time};
    const auto is_the_same = [&](const Windows& open) {
        // Motion gives possible transitions all the time, so they never add up.
        const int64_t meets =
            window.kind == Kind::possible ? window.frames.middle() : window.frames.first - 1;
        return open.kind == window.kind && meets <= open.frames.last;
    };
    const auto open = std::ranges::find_if(transitions_ | std::views::reverse, is_the_same);
    if (open == transitions_.rend()) {
        transitions_.push_back(window);
    } else if (window.shortest < open->shortest) {
        *open = window;
    } else if (window.shortest == open->shortest && window.kind != Kind::possible) {
        open->frames.last = frame.index;
        open->end_time = frame.time;
    }
}

void BreakFinder::settle_before(double time, std::vector<Break>& found) {
    std::erase_if(transitions_, [&](const Windows& transition) {
        if (transition.end_time >= time) return false;
        // The first and last frames of a dissolve hardly show in a thumbnail, but may show a face.
        const int64_t margin = transition.shortest / 2;
        const Span frames{transition.frames.first - margin, transition.frames.last + margin};
        if (transition.kind != Kind::possible) found.push_back({frames});
        for (const auto& [track, history] : tracks_)
            if (transition.kind == Kind::possible && changes_over(history.sightings, transition.frames))
                found.push_back({frames, track});
        return true;
    });
    for (auto& [track, history] : tracks_) {
        std::deque<Sighting>& all = history.sightings;
        for (; history.judged < all.size() && all[history.judged].time < time; ++history.judged) {
            // A slow change shows at many sightings in a row, and is one break.
            const auto frames = break_before(std::as_const(all), static_cast<ptrdiff_t>(history.judged));
            if (history.open && (!frames || frames->first > history.open->last))
                found.push_back({*std::exchange(history.open, std::nullopt), track});
            if (frames)
                history.open = {std::min(history.open.value_or(*frames).first, frames->first),
                                std::max(history.open.value_or(*frames).last, frames->last)};
        }
        if (history.open && history.judged == all.size())
            found.push_back({*std::exchange(history.open, std::nullopt), track});
        constexpr double needed = 3 * hindsight;
        for (; all.front().time < all[history.judged - 1].time - needed; --history.judged) all.pop_front();
    }
}

}  // namespace framelane::review
