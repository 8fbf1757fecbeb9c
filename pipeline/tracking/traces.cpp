#include "pipeline/tracking/traces.hpp"

#include <algorithm>

namespace framelane::tracking {
namespace {

constexpr double alike = 0.7, unchanged = 0.9;

Point minus(Point a, Point b) {
    return {a.x - b.x, a.y - b.y};
}

bool is_same_place(const Box& a, const Box& b) {
    return a.contains(b.centre()) && b.contains(a.centre());
}

}  // namespace

const Traces::Place* Traces::Trace::at(int64_t frame) const {
    return frame >= first && frame <= last() ? &places[frame - first] : nullptr;
}

std::optional<Box> Traces::step(size_t index, int direction, const Box& box, const Place* behind) const {
    const auto camera_between = [&](size_t from, size_t to) {
        return to > from ? moments_[to].camera_shift : minus({}, moments_[from].camera_shift);
    };
    const size_t next = index + direction;
    const Miniature& from = *moments_[index].miniature;
    const Point camera = camera_between(index, next);
    // It goes on as it went, apart from what the camera does. Failing that, it may have stopped.
    if (const size_t earlier = index - direction; behind != nullptr && earlier < moments_.size()) {
        const Point own = minus(minus(box.centre(), behind->box.centre()), camera_between(earlier, index));
        if (const auto found =
                from.find_in(*moments_[next].miniature, box, {camera.x + own.x, camera.y + own.y}, alike))
            return found;
    }
    return from.find_in(*moments_[next].miniature, box, camera, alike);
}

bool Traces::runs_off(const Box& box, const Place* behind) const {
    const Point way = behind != nullptr ? minus(box.centre(), behind->box.centre()) : Point{};
    const Miniature& now = *moments_.back().miniature;
    const auto share_in_view = [&](const Box& place) {
        const Box shown = now.mapping.to_picture(place);
        return intersection(shown, framelane::box_of(now.size)).area() / shown.area();
    };
    return share_in_view({box.x + way.x, box.y + way.y, box.width, box.height}) < 0.75 * share_in_view(box);
}

std::optional<Box> Traces::follow_on(Trace& trace) const {
    const std::shared_ptr<const Miniature>& now = moments_.back().miniature;
    const std::optional<Box> box =
        step(moments_.size() - 2, 1, trace.places.back().box, trace.at(trace.last() - 1));
    if (!box) return std::nullopt;
    const Likeness& anchor = trace.anchor;
    if (const auto exact =
            anchor.frame->find_in(*now, anchor.box, minus(box->centre(), anchor.box.centre()), unchanged))
        return exact;
    trace.anchor = {now, *box};
    return box;
}

void Traces::follow_back(Trace& trace) const {
    for (size_t index = moments_.size() - 1; index > 0; --index) {
        const Box earliest = trace.places.front().box;
        const std::optional<Box> box = step(index, -1, earliest, trace.at(trace.first + 1));
        trace.has_entered = !box && runs_off(earliest, trace.at(trace.first + 1));
        if (!box) return;
        trace.places.insert(trace.places.begin(), {*box});
        --trace.first;
    }
}

void Traces::advance(const Input& input, int lead, double patience) {
    if (input.follows_cut || !input.miniature) moments_.clear();
    std::erase_if(traces_, [&](const Trace& trace) { return trace.last() < input.frame - lead - 2; });
    if (!input.miniature) return;
    moments_.push_back({input.miniature, input.camera_shift});
    while (std::ssize(moments_) > std::max(lead + 1, 3)) moments_.pop_front();

    std::vector<Detection> unclaimed = input.wanted;
    for (Trace& trace : traces_) {
        if (moments_.size() < 2 || trace.last() != input.frame - 1) continue;
        const Box latest = trace.places.back().box;
        const std::optional<Box> box = follow_on(trace);
        trace.has_left = !box && runs_off(latest, trace.at(input.frame - 2));
        if (!box) continue;
        const auto own = std::ranges::find_if(
            unclaimed, [&](const Detection& each) { return is_same_place(each.box, *box); });
        const auto bears_it = [&](const Box& bearer) { return bearer.contains(box->centre()); };
        if (own != unclaimed.end()) {
            trace.places.push_back({own->box, true});
            trace.seen_at = input.time;
            trace.anchor = {input.miniature, own->box};
            unclaimed.erase(own);
        } else if (id_at(*box, input.frame) == 0 &&
                   (input.time - trace.seen_at <= patience || std::ranges::any_of(input.bearers, bears_it))) {
            trace.places.push_back({*box});
        }
        for (; trace.first < input.frame - lead - 2; ++trace.first) trace.places.erase(trace.places.begin());
    }
    for (const Detection& detection : unclaimed) {
        traces_.push_back({++last_id_,
                           detection,
                           input.frame,
                           {{detection.box, true}},
                           input.time,
                           {input.miniature, detection.box}});
        follow_back(traces_.back());
    }
}

int64_t Traces::id_at(const Box& box, int64_t frame) const {
    for (const Trace& trace : traces_)
        if (const Place* place = trace.at(frame); place != nullptr && is_same_place(place->box, box))
            return trace.id;
    return 0;
}

std::optional<Box> Traces::box_of(int64_t id, int64_t frame) const {
    const auto trace = std::ranges::find(traces_, id, &Trace::id);
    const Place* place = trace != traces_.end() ? trace->at(frame) : nullptr;
    return place != nullptr ? std::optional(place->box) : std::nullopt;
}

bool Traces::is_out_of_view(int64_t id, int64_t frame) const {
    const auto trace = std::ranges::find(traces_, id, &Trace::id);
    return trace != traces_.end() &&
           ((trace->has_entered && frame < trace->first) || (trace->has_left && frame > trace->last()));
}

std::vector<Detection> Traces::missed(int64_t frame) const {
    constexpr double doubt = 0.1;
    std::vector<Detection> found;
    for (const Trace& trace : traces_)
        if (const Place* place = trace.at(frame); place != nullptr && !place->is_detected)
            found.push_back({.box = place->box.grown(doubt),
                             .score = trace.detection.score,
                             .label = trace.detection.label,
                             .interpolated = true});
    return found;
}

}  // namespace framelane::tracking
