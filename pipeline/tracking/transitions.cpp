#include "pipeline/tracking/transitions.hpp"

#include <algorithm>
#include <cmath>
#include "pipeline/tracking/thumbnail_fit.hpp"

namespace framelane::tracking {
namespace {

/// In seconds. A transition shows in a window of about its own length.
constexpr std::array windows{0.1, 0.2, 0.35, 0.5, 0.75, 1.1, 1.6, 2.3, 3.2};

/// Sums the products of two reliefs where all of a window's pictures show their scene.
class Overlap {
public:
    Overlap(const Thumbnail& first, const Thumbnail& middle, const Thumbnail& last)
        : is_whole_(first.scene == middle.scene && middle.scene == last.scene) {
        // Where only one has bars, their edges reach into the others' relief.
        const auto margin = [](int bar) { return bar > 0 ? bar + Thumbnail::mean_radius : 0; };
        left_ = margin(std::max({first.scene.x, middle.scene.x, last.scene.x}));
        top_ = margin(std::max({first.scene.y, middle.scene.y, last.scene.y}));
    }

    double product(const Thumbnail& one, const Thumbnail& other) const {
        const auto& a = one.relief.values;
        const auto& b = other.relief.values;
        int sum = 0;
        if (is_whole_) {
            for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
            return sum;
        }
        constexpr Size size = Thumbnail::size;
        for (int y = top_; y < size.height - top_; ++y)
            for (int i = y * size.width + left_; i < (y + 1) * size.width - left_; ++i) sum += a[i] * b[i];
        return sum;
    }

    double energy(const Thumbnail& one) const { return 1 + (is_whole_ ? one.energy : product(one, one)); }

private:
    bool is_whole_;
    int left_, top_;
};

constexpr int margin_of_levels = 24;

bool is_black_or_white(const Thumbnail& plain) {
    return plain.mean_level <= margin_of_levels || plain.mean_level >= 255 - margin_of_levels;
}

/// A mix with a plain shot has no less contrast than the mean, so there the loss of all texture has to do.
/// Black and white show nobody, and are left to `is_blank`.
bool is_plain_beside(const Thumbnail& plain, const Thumbnail& other) {
    return !plain.whole.is_textured && other.whole.is_textured && 4 * plain.energy < other.energy &&
           !is_black_or_white(plain) && differs_mostly(plain, other);
}

std::optional<Transition::Kind> transition_over(const Thumbnail& first, const Thumbnail& middle,
                                                const Thumbnail& last, double seconds) {
    const Overlap overlap(first, middle, last);
    const double of_first = overlap.energy(first);
    const double of_last = overlap.energy(last);
    const double shared = overlap.product(first, last);
    if (shared >= Fit::related * std::sqrt(of_first * of_last)) return std::nullopt;

    // For two shots of equal contrast it is 0.71. Far less is an empty scene between two things that pass.
    const double of_middle = overlap.energy(middle);
    const double contrast = 2 * std::sqrt(of_middle) / (std::sqrt(of_first) + std::sqrt(of_last));
    const bool is_plain = is_plain_beside(first, last) || is_plain_beside(last, first);
    // Over a longer time, ordinary motion often changes the whole picture.
    if (contrast > (seconds > 1.1 ? 0.87 : 0.92) && !is_plain) return std::nullopt;

    // The mix of the two ends that comes nearest to the middle, by least squares.
    const double with_first = overlap.product(first, middle);
    const double with_last = overlap.product(last, middle);
    const double determinant = of_first * of_last - shared * shared;
    const double share_of_first = (with_first * of_last - with_last * shared) / determinant;
    const double share_of_last = (with_last * of_first - with_first * shared) / determinant;
    const double explained = (share_of_first * with_first + share_of_last * with_last) / of_middle;
    const bool is_mix = contrast > 0.55 && contrast < 0.85 && explained > 0.33 &&
                        std::min(share_of_first, share_of_last) > 0.1;
    const bool has_scenes = first.whole.is_textured && last.whole.is_textured;
    // In a plain scene, one thing may just have left and another come.
    const bool is_clear = explained > 0.9 && std::max(share_of_first, share_of_last) < 0.75;
    if (is_mix && (has_scenes || is_clear) && differs_mostly(first, last)) return Transition::Kind::dissolve;
    return is_plain ? Transition::Kind::blank : Transition::Kind::possible;
}

}  // namespace

bool TransitionFinder::is_blank() const {
    constexpr double faded = 0.2;
    const Thumbnail& now = *history_.front().thumbnail;
    return !now.whole.is_textured && std::ranges::any_of(history_, [&](const Seen& seen) {
        const Thumbnail& earlier = *seen.thumbnail;
        return (earlier.whole.is_textured && now.energy < faded * faded * earlier.energy) ||
               (is_black_or_white(now) &&
                std::abs(now.mean_level - earlier.mean_level) > 2 * margin_of_levels);
    });
}

std::optional<Transition> TransitionFinder::advance(std::shared_ptr<const Thumbnail> now, double time,
                                                    bool follows_cut) {
    const int64_t frame = frames_++;
    if (follows_cut) last_cut_ = frame;
    while (!history_.empty() && (!now || time - history_.back().time > 1.1 * windows.back()))
        history_.pop_back();
    constexpr double shortest_step = 1.0 / 70;
    if (!now || (!history_.empty() && time - history_.front().time < shortest_step)) return std::nullopt;
    history_.push_front({std::move(now), time, frame});
    if (is_blank()) return Transition{Transition::Kind::blank};

    std::optional<Transition> found;
    size_t half = 0;
    for (const double window : windows) {
        do ++half;
        while (2 * half < history_.size() && time - history_[2 * half].time < 0.8 * window);
        if (2 * half >= history_.size()) break;
        const Seen& first = history_[2 * half];
        const auto kind =
            transition_over(*first.thumbnail, *history_[half].thumbnail, *history_.front().thumbnail, window);
        // A quick dissolve, or one between moving shots, may have been taken for a cut.
        if (kind != Transition::Kind::dissolve && first.frame < last_cut_) continue;
        if (!kind || (found && *kind <= found->kind)) continue;
        // Fine detail also loses contrast as it moves from one pixel of a thumbnail to the next.
        if (best_fit(first.thumbnail->whole, history_.front().thumbnail->whole).correlation < Fit::convincing)
            found = {*kind, frame - first.frame};
    }
    return found;
}

}  // namespace framelane::tracking
