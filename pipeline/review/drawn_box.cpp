#include "pipeline/review/drawn_box.hpp"

namespace framelane::review {
namespace {

Box between(const Keyframe& from, const Keyframe& to, int64_t frame) {
    return mixed(from.box, to.box,
                 static_cast<double>(frame - from.frame) / static_cast<double>(to.frame - from.frame));
}

bool is_nearly(const Box& box, const Box& other) {
    const double tolerance = std::max(0.05 * std::min(box.width, box.height), 1.5);
    return std::max({std::abs(box.x - other.x), std::abs(box.y - other.y),
                     std::abs(box.right() - other.right()), std::abs(box.bottom() - other.bottom())}) <=
           tolerance;
}

/// The first and the last of `all` stay, and between them as few as keep the line near the others.
std::vector<Keyframe> thinned(std::span<const Keyframe> all) {
    constexpr size_t longest_line = 250;  // It bounds the work for a box that stands still.
    std::vector<Keyframe> kept{all.front()};
    for (size_t from = 0, to = 2; to < all.size(); ++to) {
        const auto is_on_line = [&](const Keyframe& inner) {
            return is_nearly(inner.box, between(all[from], all[to], inner.frame));
        };
        if (to - from <= longest_line &&
            std::ranges::all_of(all.subspan(from + 1, to - from - 1), is_on_line))
            continue;
        from = to - 1;
        kept.push_back(all[from]);
    }
    if (all.size() > 1) kept.push_back(all.back());
    return kept;
}

}  // namespace

std::optional<Box> DrawnBox::at(int64_t frame) const {
    if (!frames().contains(frame)) return std::nullopt;
    const auto next = std::ranges::lower_bound(keyframes, frame, {}, &Keyframe::frame);
    return next->frame == frame ? next->box : between(next[-1], *next, frame);
}

void DrawnBox::resize(Size picture) {
    for (Keyframe& key : keyframes) key.box = rescaled(key.box, size.value_or(picture), picture);
    size = picture;
}

void DrawnBox::place(int64_t frame, const Box& box, int64_t reach) {
    const Span whole = frames();
    std::erase_if(keyframes, [&](const Keyframe& key) {
        const bool is_end = key.frame == whole.first || key.frame == whole.last;
        const bool gives_way = key.is_followed && !is_end && whole.contains(frame);
        return key.frame == frame || (gives_way && std::abs(key.frame - frame) <= reach);
    });
    keyframes.insert(std::ranges::lower_bound(keyframes, frame, {}, &Keyframe::frame), {frame, box});
}

void DrawnBox::trim(Span wanted) {
    for (const int64_t end : {wanted.first, wanted.last})
        if (const auto box = at(end)) place(end, *box, 0);
    std::erase_if(keyframes, [&](const Keyframe& key) { return !wanted.contains(key.frame); });
}

bool DrawnBox::is_placed_beyond(int64_t frame, int direction) const {
    return std::ranges::any_of(keyframes, [&](const Keyframe& key) {
        return !key.is_followed && direction * (key.frame - frame) > 0;
    });
}

void DrawnBox::follow(int64_t frame, int direction, std::span<const Box> path) {
    std::vector<Keyframe> dense{{frame, at(frame).value()}};
    for (const Box& box : path) dense.push_back({dense.back().frame + direction, box, true});
    const std::vector<Keyframe> sparse = thinned(dense);
    std::erase_if(keyframes, [&](const Keyframe& key) {
        return Span{1, std::ssize(path)}.contains(direction * (key.frame - frame));
    });
    keyframes.insert(keyframes.end(), sparse.begin() + 1, sparse.end());
    std::ranges::sort(keyframes, {}, &Keyframe::frame);
}

}  // namespace framelane::review
