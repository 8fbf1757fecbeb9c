#include "gui/review/pointing.hpp"

namespace framelane::gui {
namespace {

/// Where several lie in one place, the earlier is meant. Of equal ones it is the smallest, which could not be
/// reached otherwise.
enum class Rank : uint8_t { hidden_person, loose_cover, uncovered_person, padding, dismissed_stray };

/// Covers carry the ids of the results, so their detection is found again by its box.
std::optional<review::DetectionAt> detection_behind(const Cover::Cause& cause, Size size,
                                                    const review::Review& review) {
    if (!review.covers(cause.frame)) return std::nullopt;
    const review::AnalysedFrame frame = review.analysis->frame(cause.frame);
    const Box box = rescaled(cause.box, size, frame.size);
    for (const auto* list : {&frame.detections, &frame.tentative})
        for (const Detection& detection : *list)
            if (detection.track.has_value() == cause.track.has_value() &&
                intersection_over_union(detection.box, box) > 0.999)
                return {{cause.frame, detection}};
    return std::nullopt;
}

}  // namespace

std::optional<Pointed> pointed_at(const Session& session, Point pointer) {
    const review::Review& review = *session.reviewer()->latest();
    const Frame& shown = session.shown()->frame;
    const int64_t frame = shown.source().index;
    if (!session.status().is_replayed || !review.covers(frame)) return std::nullopt;
    const review::Identities& identities = review.identities;

    std::map<std::pair<Rank, double>, Pointed> found;
    const auto offer = [&](Rank rank, const Pointed& pointed) {
        found.try_emplace({rank, pointed.box.area()}, pointed);
    };
    for (const review::Person* person : identities.people_at({frame, pointer}))
        offer(person->is_uncovered() ? Rank::uncovered_person : Rank::hidden_person,
              {identities.box_of(*person, frame).value(), person});
    for (const Cover& cover : shown.covers) {
        const auto behind = cover.cause && cover.contains(pointer)
                                ? detection_behind(*cover.cause, shown.source().size, review)
                                : std::nullopt;
        if (!behind) continue;
        if (const review::Person* person = identities.person_of(*behind))
            offer(identities.box_of(*person, frame) ? Rank::padding : Rank::loose_cover, {cover.box, person});
        else if (!behind->detection.track)
            offer(Rank::loose_cover, {cover.box, nullptr, behind});
    }
    for (const Detection& stray : review::strays_in(review.analysis->frame(frame)))
        if (stray.box.contains(pointer) && identities.is_dismissed({frame, stray}))
            offer(Rank::dismissed_stray, {stray.box, nullptr, {{frame, stray}}});
    return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

}  // namespace framelane::gui
