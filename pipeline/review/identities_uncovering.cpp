// What keeps and dismissals do to a frame's boxes. identities.cpp works out who is who.
#include "pipeline/review/identities.hpp"

namespace framelane::review {
namespace {

/// What comes steadily is no flicker, and may be a child in somebody's arms. It is theirs only in their very
/// place.
bool is_second_box(const Detection& faint, const Detection& tracked) {
    if (faint.label == tracked.label) return faint.box.area() >= tracked.box.area() / 3;
    return is_face(faint) && is_at_head(faint.box, tracked.box);
}

/// Detectors now and then give a second box for somebody, or take their hand for a face. Such a flicker has
/// no track that could be kept, so it goes with whom it lies on, unless it also touches somebody hidden.
void keep_flickers(AnalysedFrame& frame, std::vector<Detection> uncovered) {
    std::ranges::copy_if(frame.detections, std::back_inserter(uncovered), &Detection::is_kept);
    for (Detection& flicker : frame.tentative) {
        const auto is_on_it = [&](const Detection& tracked) {
            return share_within(flicker.box, tracked.box.grown(0.2)) >= 0.6 &&
                   (!flicker.is_faint || is_second_box(flicker, tracked));
        };
        const auto touches_hidden = [&](const Detection& tracked) {
            return !tracked.is_kept && intersection(flicker.box, tracked.box).area() > 0;
        };
        if (!flicker.track)
            flicker.is_kept = std::ranges::any_of(uncovered, is_on_it) &&
                              std::ranges::none_of(frame.detections, touches_hidden);
    }
}

}  // namespace

const Person* Identities::person_of(const DetectionAt& sighting) const {
    return sighting.detection.track ? person_of(*sighting.detection.track, sighting.frame) : nullptr;
}

/// One for each person or stray that it could mean.
std::vector<DetectionAt> Identities::candidates_for(const Place& place) const {
    constexpr double same_box = 0.5;
    if (!indexed_ || !indexed_->contains(place.frame)) return {};
    const AnalysedFrame frame = analysis_->frame(place.frame);
    std::vector<Detection> there = strays_in(frame);
    there.insert(there.end(), frame.detections.begin(), frame.detections.end());
    std::erase_if(there, [&](const Detection& detection) { return !detection.box.contains(place.at); });
    if (place.box && !there.empty()) {
        const auto fit = [&](const Detection& one) { return intersection_over_union(one.box, *place.box); };
        const Detection best = std::ranges::max(there, {}, fit);
        there.assign(fit(best) >= same_box ? 1 : 0, best);
    }
    std::vector<DetectionAt> candidates;
    for (const Detection& detection : there) {
        const DetectionAt next{place.frame, detection};
        const auto is_theirs = [&](const DetectionAt& other) { return person_of(other) == person_of(next); };
        if (!detection.track || std::ranges::none_of(candidates, is_theirs)) candidates.push_back(next);
    }
    return candidates;
}

std::optional<DetectionAt> Identities::meant_by(const Place& place) const {
    const std::vector<DetectionAt> candidates = candidates_for(place);
    return candidates.size() == 1 ? std::optional(candidates.front()) : std::nullopt;
}

void Identities::dismiss(const Place& place, std::string_view edit) {
    const std::vector<DetectionAt> meant = candidates_for(place);
    if (meant.size() != 1) return warn_of_place(place, edit, meant.empty());
    if (const Person* person = person_of(meant.front())) {
        people_[person - people_.data()].is_dismissed = true;
        return;
    }
    for (const auto& [frame, stray] : recurrences_of(meant.front(), *analysis_))
        dismissed_strays_.emplace(frame, stray.box);
}

bool Identities::is_dismissed(const DetectionAt& sighting) const {
    if (const Person* person = person_of(sighting)) return person->is_dismissed;
    const auto [first, last] = dismissed_strays_.equal_range(sighting.frame);
    return !sighting.detection.track && std::any_of(first, last, [&](const auto& stray) {
        return stray.second == sighting.detection.box;
    });
}

void Identities::apply(AnalysedFrame& frame) const {
    const auto identify = [&](Detection& detection, int64_t as_in) {
        const Entry* entry = detection.track ? entry_of(*detection.track, as_in) : nullptr;
        if (entry == nullptr) return;
        detection.track = people_[entry->person].tracklets[entry->tracklet].id;
        detection.is_kept = people_[entry->person].is_kept;
    };
    const auto is_gone = [&](const Detection& one) { return is_dismissed({frame.index, one}); };
    std::vector<Detection> dismissed;
    std::ranges::copy_if(frame.detections, std::back_inserter(dismissed), is_gone);
    for (std::vector<Detection>* list : {&frame.detections, &frame.tentative}) {
        std::erase_if(*list, is_gone);
        for (Detection& detection : *list) identify(detection, frame.index);
    }
    for (const Bridge& bridge : bridges_) {
        const Span ends = bridge.path.frames();
        if (frame.index <= ends.first || frame.index >= ends.last) continue;
        const Detection between{*bridge.path.at(frame.index), bridge.score, bridge.label, bridge.track, true};
        if (!is_dismissed({ends.first, between}))
            identify(frame.detections.emplace_back(between), ends.first);
    }
    keep_flickers(frame, std::move(dismissed));
}

}  // namespace framelane::review
