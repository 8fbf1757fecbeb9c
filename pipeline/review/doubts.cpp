#include "pipeline/review/doubts.hpp"

#include "pipeline/review/coverage.hpp"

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

/// What `track` needs to start a track. Scores mean something else with each detector, and this is their
/// scale.
double start_score_in(const Chain& chain) {
    const size_t length = ChainTraits(chain).analysed_length;
    return length == 0 ? 0 : std::get<double>(chain[length - 1].value_of("start_score"));
}

class DoubtFinder {
public:
    DoubtFinder(const Review& review, const Chain& chain)
        : review_(review),
          analysis_(*review.analysis),
          frames_(review.track_index.frames.value()),
          traits_(chain),
          coverage_(review, traits_),
          start_score_(start_score_in(chain)) {}

    std::vector<Doubt> find() {
        const TrackIndex& track_index = review_.track_index;
        for (const auto& [id, track] : track_index.tracks) {
            // A flicker has to be all the surer.
            constexpr int64_t flicker = 3;
            const double score = track.best_score / (track.frames().length() <= flicker ? 1.5 : 1);
            if (!concerns(track.label) || !is_convincing(score)) continue;
            for (const Span& present : track.present)
                for (const int direction : {-1, 1}) add_end(id, present, direction);
            for (const Span& gap : track.bridged) add_bridge(id, gap);
        }
        for (const TrackIndex::UnmatchedDetection& unmatched : track_index.unmatched_detections)
            add_unmatched(unmatched);
        for (const int64_t frame : track_index.cuts)
            if (!std::ranges::binary_search(track_index.hard_cuts, frame))
                doubts_.push_back({Doubt::Kind::transition, frame, std::nullopt, 0.3});
        if (review_.edits.uncovers())
            for (const auto& [pair, meetings] : track_index.meetings)
                for (const Span& meeting : meetings) add_crossing(pair, meeting);
        for (const Handover& handover : review_.identities.handovers()) add_handover(handover);
        for (const DrawnBox& drawn : review_.edits.hides)
            for (const int direction : {-1, 1}) add_loss(drawn, direction);
        std::ranges::stable_sort(doubts_, {}, &Doubt::frame);
        return std::move(doubts_);
    }

private:
    /// The larger somebody is, the easier they are to recognise.
    void add(Doubt::Kind kind, int64_t frame, const Box& box, double weight) {
        constexpr double half_risk = 0.06;  // Of the picture's height.
        const double size =
            std::sqrt(std::max(box.area(), 0.0)) / std::max(analysis_.facts(frame).size.height, 1);
        doubts_.push_back({kind, frame, box, weight * size / (size + half_risk)});
    }

    /// A track that never scores well above what it needs to start is mostly a hand or an ornament.
    bool is_convincing(double score) const { return score >= 2 * start_score_; }

    /// A chain that only counts has its doubts about every class.
    bool concerns(const std::string& label) const { return !traits_.hides() || traits_.hides(label); }

    double seconds_between(int64_t a, int64_t b) const {
        return std::abs(analysis_.facts(a).time - analysis_.facts(b).time);
    }

    bool has_cut_between(int64_t a, int64_t b) const {
        const std::vector<int64_t>& cuts = review_.track_index.cuts;
        return std::ranges::upper_bound(cuts, a) != std::ranges::upper_bound(cuts, b);
    }

    int64_t id_of(int64_t track, int64_t frame) const {
        for (const Tracklet& tracklet : review_.identities.person_of(track, frame)->tracklets)
            if (tracklet.track == track && tracklet.frames.contains(frame)) return tracklet.id;
        return track;
    }

    /// Nothing is missed of somebody who is not to be hidden.
    bool is_uncovered(int64_t track, int64_t frame) const {
        const Person* person = review_.identities.person_of(track, frame);
        return person->is_dismissed || (person->is_kept && traits_.hides());
    }

    /// Whether somebody who was in that box in frame `seen` may show there in `frame`.
    bool may_show(const Box& box, int64_t seen, int64_t frame, std::optional<int64_t> except = std::nullopt) {
        // In fewer pixels, no face and no plate can be made out.
        constexpr double smallest = 16;
        return std::max(box.width, box.height) >= smallest && frames_.contains(frame) &&
               !has_cut_between(seen, frame) && !coverage_.hides(box, frame, except);
    }

    /// Whether its box lies in that of a track that has been there for a while too, and so is somebody else.
    bool passes_behind(int64_t track, const Box& box, int64_t end, int direction) const {
        return std::ranges::any_of(
            analysis_.frame(end, Boxes::reported).detections, [&](const Detection& other) {
                const Span frames = review_.track_index.tracks.at(other.track.value()).frames();
                return other.track != track && share_within(box, other.box) >= 0.5 &&
                       seconds_between(direction > 0 ? frames.first : frames.last, end) >= 1;
            });
    }

    /// `direction` is 1 for the end of a stretch, and -1 for its start.
    void add_end(int64_t track, Span present, int direction) {
        const int64_t end = direction > 0 ? present.last : present.first;
        if (is_uncovered(track, end)) return;
        constexpr int64_t frames_for_speed = 5;
        const int64_t inner = std::clamp(end - direction * frames_for_speed, present.first, present.last);
        const Box box = analysis_.box_of(track, end);
        if (inner != end && is_leaving(analysis_.box_of(track, inner), box, seconds_between(inner, end),
                                       analysis_.facts(end).size))
            return;
        const double seconds = seconds_between(present.first, present.last);
        const int64_t step = direction * (int64_t{traits_.hold()} + 1);
        int64_t frame = end + step;
        bool shows = may_show(box, end, frame);
        // Whoever passes behind somebody else comes out again.
        if (!shows && seconds >= 1 && passes_behind(track, box, end, direction))
            while (!shows && frames_.contains(frame + step) && seconds_between(end, frame + step) <= 1.5) {
                frame += step;
                shows = may_show(box, end, frame);
            }
        if (shows)
            add(direction > 0 ? Doubt::Kind::vanishes : Doubt::Kind::appears, frame, box,
                0.5 + 0.3 * std::min(seconds, 1.0));
    }

    /// Detectors blink all the time. A straight line is a poor guess only for long, or over a long way.
    void add_bridge(int64_t track, Span gap) {
        constexpr double long_gap = 0.5;
        const Box first = analysis_.box_of(track, gap.first);
        const Box last = analysis_.box_of(track, gap.last);
        if (seconds_between(gap.first, gap.last) < long_gap && intersection_over_union(first, last) > 0.2)
            return;
        const Box box = analysis_.box_of(track, gap.middle());
        if (!is_uncovered(track, gap.middle()) &&
            may_show(box, gap.middle(), gap.middle(), id_of(track, gap.middle())))
            add(Doubt::Kind::bridged, gap.middle(), box, 0.4);
    }

    /// A stray is hidden while it is detected, so the doubt is about the frames after that.
    void add_unmatched(const TrackIndex::UnmatchedDetection& unmatched) {
        constexpr int again = 2;
        const Detection& best = unmatched.best;
        const int64_t unheld = unmatched.frames.last + traits_.hold() + 1;
        if (unmatched.sightings >= again && is_convincing(best.score) && concerns(best.label) &&
            !review_.identities.is_dismissed({unmatched.best_frame, best}) &&
            may_show(unmatched.last, unmatched.frames.last, unheld))
            add(Doubt::Kind::unmatched, unheld, unmatched.last, 0.3);
    }

    /// The user has seen somebody there, so a box that ends by itself is the surest sign of a miss.
    void add_loss(const DrawnBox& drawn, int direction) {
        const Keyframe& end = direction > 0 ? drawn.keyframes.back() : drawn.keyframes.front();
        const int64_t bare = end.frame + direction;
        const bool was_ended_by_user = !end.is_followed && drawn.keyframes.size() > 1;
        if (was_ended_by_user || !frames_.contains(end.frame) || !frames_.contains(bare) ||
            has_cut_between(end.frame, bare))
            return;
        const Size size = analysis_.facts(bare).size;
        const Box box = rescaled(end.box, drawn.size.value_or(size), size);
        // A drawn box is generous, so what it hides lies in its middle.
        if (share_within(box, box_of(size)) > 0.5 && !coverage_.hides(box.grown(-0.2), bare))
            doubts_.push_back({Doubt::Kind::lost, bare, box, 1});
    }

    /// Tracks swap people where they meet, and that shows once they have parted.
    void add_crossing(const TrackIndex::TrackPair& pair, Span meeting) {
        const Person* a = review_.identities.person_of(pair.first, meeting.last);
        const Person* b = review_.identities.person_of(pair.second, meeting.last);
        if (a->is_uncovered() == b->is_uncovered()) return;
        const int64_t hidden = a->is_uncovered() ? pair.second : pair.first;
        if (!concerns(review_.track_index.tracks.at(hidden).label)) return;
        const Box both =
            hull(analysis_.box_of(pair.first, meeting.last), analysis_.box_of(pair.second, meeting.last));
        add(Doubt::Kind::crossing, meeting.last, both, 0.9);
    }

    /// It points at the side that is hidden, where a click keeps that too.
    void add_handover(const Handover& handover) {
        const auto is_kept = [&](const Handover::End& end) {
            return review_.identities.person_of(end.track, end.frame)->is_uncovered();
        };
        if (is_kept(handover.before) == is_kept(handover.after)) return;
        const Handover::End& hidden = is_kept(handover.before) ? handover.after : handover.before;
        add(Doubt::Kind::handover, hidden.frame, analysis_.box_of(hidden.track, hidden.frame), 0.2);
    }

    const Review& review_;
    const Analysis& analysis_;
    Span frames_;
    ChainTraits traits_;
    Coverage coverage_;
    double start_score_;
    std::vector<Doubt> doubts_;
};

}  // namespace

std::string_view Doubt::text() const {
    constexpr std::array texts{"A track ended here",
                               "A track is about to start here",
                               "A gap is bridged here",
                               "Somebody may be here",
                               "A dissolve, a fade or a flash",
                               "Kept and hidden people have crossed",
                               "This may be somebody else, so the keep ends",
                               "The drawn box has lost its target"};
    return texts.at(static_cast<size_t>(kind));
}

std::vector<Doubt> find_doubts(const Review& review, const Chain& chain) {
    return review.track_index.frames ? DoubtFinder(review, chain).find() : std::vector<Doubt>{};
}

}  // namespace framelane::review
