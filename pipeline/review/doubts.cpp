#include "pipeline/review/doubts.hpp"

#include "pipeline/base/names.hpp"

namespace framelane::review {
namespace {

/// Whether a box that went from `before` to `now` in `seconds` is about to be out of the picture. One that
/// only touches an edge is not: in a close-up, everybody does.
bool is_leaving(const Box& before, const Box& now, double seconds, Size picture) {
    constexpr double soon = 0.5;
    const double margin = 0.02 * picture.height;
    // Detectors cut boxes off at the edge, so only the inner side shows the speed.
    const auto leaves = [&](double outer, double inner, double inner_before) {
        return outer <= margin && inner * seconds <= soon * (inner_before - inner);
    };
    const double width = picture.width;
    const double height = picture.height;
    return leaves(now.x, now.right(), before.right()) || leaves(now.y, now.bottom(), before.bottom()) ||
           leaves(width - now.right(), width - now.x, width - before.x) ||
           leaves(height - now.bottom(), height - now.y, height - before.y);
}

class DoubtFinder {
public:
    DoubtFinder(const Review& review, const Chain& chain)
        : review_(review), analysis_(*review.analysis), frames_(*review.track_index.frames), traits_(chain) {}

    std::vector<Doubt> find() {
        const TrackIndex& track_index = review_.track_index;
        for (const auto& [id, track] : track_index.tracks) {
            if (!concerns(track.label)) continue;
            for (const Span& present : track.present)
                for (const int direction : {-1, 1}) add_end(id, track.label, present, direction);
            for (const Span& gap : track.bridged) add_bridge(id, track.label, gap);
        }
        for (const TrackIndex::UnmatchedDetection& unmatched : track_index.unmatched_detections)
            add_unmatched(unmatched);
        for (const int64_t frame : track_index.cuts) doubts_.push_back({Doubt::Kind::cut, frame});
        if (!review_.edits.keeps.empty())
            for (const auto& [pair, meetings] : track_index.meetings)
                for (const Span& meeting : meetings) add_crossing(pair, meeting);
        for (const Handover& handover : review_.identities.handovers()) add_handover(handover);
        std::ranges::stable_sort(doubts_, {}, &Doubt::frame);
        return std::move(doubts_);
    }

private:
    /// A chain that only counts has its doubts about every class.
    bool concerns(const std::string& label) const { return !traits_.hides() || traits_.hides(label); }

    double seconds_between(int64_t a, int64_t b) const {
        return std::abs(analysis_.facts(a).time - analysis_.facts(b).time);
    }

    /// Whether a drawn box or a box of another kind hides the place, as a body's does a face. One of the same
    /// kind counts only if it is `person`'s own, since whoever passes behind somebody comes out again.
    bool is_mended(const Box& box, const std::string& label, int64_t frame,
                   const Person* person = nullptr) const {
        const auto is_drawn_over = [&](const Box& drawn) { return share_within(box, drawn) >= 0.5; };
        const auto mends = [&](const Detection& other) {
            if (!concerns(other.label)) return false;
            if (person != nullptr && std::ranges::count(person->tracklets, other.track, &Tracklet::id) > 0)
                return other.box.area() >= box.area() / 2;
            return !other.is_kept && other.label != label && share_within(box, other.box) >= 0.7;
        };
        // Only near the input's ends does a track reach beyond what is reported.
        constexpr int64_t longest_gap = 120;
        const bool is_near_end = std::min(frame - frames_.first, frames_.last - frame) <= longest_gap;
        const AnalysedFrame there = review_.frame(frame, is_near_end ? Boxes::all : Boxes::reported);
        const auto reaches_here = [&](const Detection& other) { return other.interpolated && mends(other); };
        return std::ranges::any_of(there.detections, mends) ||
               std::ranges::any_of(there.tentative, reaches_here) ||
               std::ranges::any_of(review_.edits.boxes_at(frame, there.size, analysis_.first_size()),
                                   is_drawn_over);
    }

    /// `direction` is 1 for the end of a stretch, and -1 for its start.
    void add_end(int64_t track, const std::string& label, Span present, int direction) {
        const int64_t end = direction > 0 ? present.last : present.first;
        const int64_t bare = end + direction * (int64_t{traits_.hold()} + 1);
        if (!frames_.contains(bare)) return;
        const std::vector<int64_t>& cuts = review_.track_index.cuts;
        if (std::ranges::binary_search(cuts, direction > 0 ? end + 1 : end)) return;

        constexpr int64_t frames_for_speed = 5;
        const int64_t inner = std::clamp(end - direction * frames_for_speed, present.first, present.last);
        const Box box = analysis_.box_of(track, end);
        if (inner != end && is_leaving(analysis_.box_of(track, inner), box, seconds_between(inner, end),
                                       analysis_.facts(end).size))
            return;
        if (is_mended(box, label, bare, review_.identities.person_of(track, end))) return;
        doubts_.push_back({direction > 0 ? Doubt::Kind::vanishes : Doubt::Kind::appears, bare, box});
    }

    /// Detectors blink all the time. A straight line is a poor guess only for long, or over a long way.
    void add_bridge(int64_t track, const std::string& label, Span gap) {
        constexpr double long_gap = 0.5;
        const Box first = analysis_.box_of(track, gap.first);
        const Box last = analysis_.box_of(track, gap.last);
        if (seconds_between(gap.first, gap.last) < long_gap && intersection_over_union(first, last) > 0.2)
            return;
        const Box box = analysis_.box_of(track, gap.middle());
        if (!is_mended(box, label, gap.middle()))
            doubts_.push_back({Doubt::Kind::bridged, gap.middle(), box});
    }

    void add_unmatched(const TrackIndex::UnmatchedDetection& unmatched) {
        const Detection& best = unmatched.best;
        if (concerns(best.label) && !is_mended(best.box, best.label, unmatched.best_frame))
            doubts_.push_back({Doubt::Kind::unmatched, unmatched.best_frame, best.box});
    }

    /// Tracks swap people where they meet, and that shows once they have parted.
    void add_crossing(const TrackIndex::TrackPair& pair, Span meeting) {
        const Person* a = review_.identities.person_of(pair.first, meeting.last);
        const Person* b = review_.identities.person_of(pair.second, meeting.last);
        if (a->is_kept == b->is_kept) return;
        const Box both =
            hull(analysis_.box_of(pair.first, meeting.last), analysis_.box_of(pair.second, meeting.last));
        doubts_.push_back({Doubt::Kind::crossing, meeting.last, both});
    }

    /// It points at the side that is hidden, where a click keeps that too.
    void add_handover(const Handover& handover) {
        const auto is_kept = [&](const Handover::End& end) {
            return review_.identities.person_of(end.track, end.frame)->is_kept;
        };
        if (is_kept(handover.before) == is_kept(handover.after)) return;
        const Handover::End& hidden = is_kept(handover.before) ? handover.after : handover.before;
        doubts_.push_back(
            {Doubt::Kind::handover, hidden.frame, analysis_.box_of(hidden.track, hidden.frame)});
    }

    const Review& review_;
    const Analysis& analysis_;
    Span frames_;
    ChainTraits traits_;
    std::vector<Doubt> doubts_;
};

}  // namespace

std::string_view Doubt::text() const {
    constexpr std::array texts{"A track ended here",
                               "A track is about to start here",
                               "A gap is bridged here",
                               "Somebody may be here",
                               "A cut",
                               "Kept and hidden people have crossed",
                               "This may be somebody else, so the keep ends"};
    return texts.at(static_cast<size_t>(kind));
}

std::vector<Moment> doubtful_moments(const Review& review, const Chain& chain) {
    constexpr double same_moment = 0.35;
    std::vector<Moment> moments;
    if (!review.track_index.frames) return moments;
    double began = 0;
    for (const Doubt& doubt : DoubtFinder(review, chain).find()) {
        const double time = review.analysis->facts(doubt.frame).time;
        // Somebody is bare only before their track starts, and only after it ends. So a moment moves on to
        // an end, and never past a start.
        const auto is_start = [](const Doubt& one) { return one.kind == Doubt::Kind::appears; };
        const bool must_move = doubt.kind == Doubt::Kind::vanishes || doubt.kind == Doubt::Kind::cut ||
                               doubt.kind == Doubt::Kind::handover;
        const bool fits = !moments.empty() && time - began <= same_moment &&
                          (!must_move || doubt.frame == moments.back().frame ||
                           std::ranges::none_of(moments.back().doubts, is_start));
        if (!fits) {
            moments.push_back({doubt.frame});
            began = time;
        }
        if (must_move) moments.back().frame = doubt.frame;
        moments.back().doubts.push_back(doubt);
    }
    return moments;
}

}  // namespace framelane::review
