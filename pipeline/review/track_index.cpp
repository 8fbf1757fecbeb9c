#include "pipeline/review/track_index.hpp"

#include "pipeline/base/names.hpp"

namespace framelane::review {
namespace {

void extend(std::vector<Span>& spans, int64_t frame) {
    if (spans.empty() || spans.back().last < frame - 1) spans.push_back({frame, frame});
    spans.back().last = frame;
}

/// 0 for a face at the top middle of the body.
double distance_from_head(const Box& face, const Box& body) {
    return std::hypot((face.centre().x - body.centre().x) / body.width,
                      (face.y - body.y) / (4 * face.height));
}

}  // namespace

bool is_face(const Detection& detection) {
    return is_same_name(detection.label, "face");
}

bool is_at_head(const Box& face, const Box& body) {
    return share_within(face, body) >= 0.6 && face.y - body.y < std::max(face.height, 0.15 * body.height);
}

double share_within(const Box& box, const Box& cover) {
    return box.area() > 0 ? intersection(box, cover).area() / box.area() : 0;
}

void TrackIndex::add(const AnalysedFrame& frame) {
    frames = Span{frames ? frames->first : frame.index, frame.index};
    for (const Detection& detection : frame.detections) {
        Track& track = tracks[detection.track.value()];
        track.label = detection.label;
        track.is_face = is_face(detection);
        track.best_score = std::max(track.best_score, detection.score);
        track.largest_area = std::max(track.largest_area, detection.box.area() / box_of(frame.size).area());
        extend(track.present, frame.index);
        if (detection.interpolated) extend(track.bridged, frame.index);
    }
    add_heads(frame);
    add_meetings(frame);

    // A poster that is taken for a person now and then should be one doubt, and not a hundred.
    constexpr double seconds_to_remember = 3;
    std::erase_if(open_unmatched_, [&](const auto& entry) {
        return frame.follows_cut || entry.second < frame.time - seconds_to_remember;
    });
    for (const Detection& detection : frame.dropped) add_unmatched(detection, frame);
    for (const Detection& detection : frame.tentative)
        if (!detection.track) add_unmatched(detection, frame);
    if (frame.follows_cut) cuts.push_back(frame.index);
    if (frame.follows_hard_cut) hard_cuts.push_back(frame.index);
}

/// A face and a body count only if each is the other's best.
void TrackIndex::add_heads(const AnalysedFrame& frame) {
    std::multimap<double, TrackPair> candidates;
    for (const Detection& face : frame.detections) {
        if (!is_face(face)) continue;
        for (const Detection& body : frame.detections)
            if (is_same_name(body.label, "person") && is_at_head(face.box, body.box))
                candidates.emplace(distance_from_head(face.box, body.box),
                                   TrackPair{*face.track, *body.track});
    }
    for (auto pair = candidates.begin(); pair != candidates.end(); ++pair) {
        const auto is_rival = [&](const auto& better) {
            return better.second.first == pair->second.first || better.second.second == pair->second.second;
        };
        if (std::none_of(candidates.begin(), pair, is_rival)) ++heads[pair->second];
    }
}

void TrackIndex::add_meetings(const AnalysedFrame& frame) {
    for (const Detection& a : frame.detections)
        for (const Detection& b : frame.detections)
            if (a.track < b.track && intersection(a.box, b.box).area() > 0)
                extend(meetings[{*a.track, *b.track}], frame.index);
}

void TrackIndex::add_unmatched(const Detection& detection, const AnalysedFrame& frame) {
    // Detectors often give a second box for a part of someone whom they have found.
    const auto explains = [&](const Detection& tracked) {
        return tracked.label == detection.label && share_within(detection.box, tracked.box) >= 0.5;
    };
    if (std::ranges::any_of(frame.detections, explains)) return;

    for (auto& [place, seen_at] : open_unmatched_) {
        UnmatchedDetection& unmatched = unmatched_detections[place];
        if (unmatched.best.label != detection.label ||
            intersection_over_union(unmatched.last, detection.box) < 0.2)
            continue;
        seen_at = frame.time;
        unmatched.frames.last = frame.index;
        unmatched.last = detection.box;
        ++unmatched.sightings;
        if (detection.score > unmatched.best.score) {
            unmatched.best = detection;
            unmatched.best_frame = frame.index;
        }
        return;
    }
    open_unmatched_[unmatched_detections.size()] = frame.time;
    unmatched_detections.push_back({{frame.index, frame.index}, frame.index, detection, detection.box});
}

}  // namespace framelane::review
