#pragma once

#include "pipeline/base/names.hpp"
#include "pipeline/tracking/appearance.hpp"
#include "pipeline/tracking/camera.hpp"
#include "pipeline/tracking/label_votes.hpp"
#include "pipeline/tracking/motion_model.hpp"
#include "pipeline/tracking/movement.hpp"
#include "pipeline/tracking/plates.hpp"
#include "pipeline/tracking/traces.hpp"
#include "pipeline/tracking/transitions.hpp"

namespace framelane::tracking {

/// The `track` stage explains each.
struct Settings {
    double start_score = -1;
    int confirm = 3, gap = 15;
    double patience = 3, appearance = 1;
    int smooth = 2;
    bool motion = false;
    Names follow;

    bool operator==(const Settings&) const = default;
};

/// All that the tracker is told of one frame.
struct Observation {
    double time = 0;
    Size size;
    std::vector<Detection> detections;
    std::vector<Appearance> appearances;  ///< One for each detection, and then for each misnamed one.
    std::shared_ptr<const Thumbnail> thumbnail;
    std::vector<Detection> misnamed;             ///< Only with `Settings::motion`.
    std::shared_ptr<const Miniature> miniature;  ///< With that, or with `Settings::follow`.

    bool operator==(const Observation&) const = default;
};

struct Look {
    int64_t track;
    Box box;
    Appearance appearance;
};

/// What `track` attaches to a frame beside its boxes, for a reviewer.
struct TrackerDetails {
    std::vector<Detection> dropped;  ///< Too weak to start a track, taken by none, and not steady.
    bool follows_cut = false;
    std::optional<Transition> transition;
    std::vector<Look> looks;  ///< Of the tracks that were detected in this frame.
};

/// Links the detections of successive frames. It runs some frames ahead of the one that it is asked about, so
/// that it knows by then which tracks will be confirmed and which gaps will close. Frames count from its
/// first.
class Tracker {
public:
    /// `lead` is how far it runs ahead. Throws `Error` for absurdly many detections.
    void advance(const Observation& observation, const Settings& settings, int lead);
    int64_t frames() const { return frames_; }

    /// Of the confirmed tracks, or of all; the best first.
    std::vector<Detection> detections(int64_t frame, const Settings& settings, bool with_unconfirmed) const;
    /// Where each track may be beyond what `detections` says: at a weak sighting before smoothing, all
    /// through a dissolve, and in a gap that only the start of its shot or the end of the input keeps from
    /// being bridged. `has_ended` says that no frame follows.
    std::vector<Detection> whereabouts(int64_t frame, const Settings& settings, bool has_ended) const;
    /// Where the followed classes and the plates of tracked vehicles should be, as far as they were not
    /// detected.
    std::vector<Detection> missed(int64_t frame, const Settings& settings) const;
    /// The id of the confirmed track that took one of that frame's detections.
    std::optional<int64_t> owner_of(const Detection& detection, int64_t frame) const;
    /// Whether there was a cut before the last frame that it has seen.
    bool follows_cut() const { return follows_cut_; }
    /// Whether that was a hard cut, as far as can be told without the frames that follow.
    bool follows_hard_cut() const { return follows_hard_cut_; }
    /// Whether that frame lies in the last dissolve that it has seen.
    bool is_dissolving(int64_t frame) const { return dissolve_.contains(frame); }
    /// The transition that ends at that frame.
    const std::optional<Transition>& transition() const { return transition_; }
    /// Where its feet were, up to that frame.
    std::vector<Point> trail(int64_t id, int64_t frame) const;

private:
    /// The frames that may show two shots at once.
    struct Dissolve {
        int64_t first = 0, last = -1;

        bool contains(int64_t frame) const { return frame >= first && frame <= last; }
    };

    struct Sighting {
        int64_t frame;
        Box box;
        double score;
        std::string own_fields;
        bool is_by_motion = false;
    };

    struct Track {
        MotionModel motion;
        Appearance appearance;
        LabelVotes labels;
        std::vector<Sighting> sightings;
        double seen_at = 0;
        int strong_sightings = 0;
        int64_t shot_start = 0;
        int64_t id = 0;  ///< 0 until it is confirmed.
        bool is_over = false;
        Dissolve dissolve;  ///< The last one in which it was seen.
        Likeness likeness;
        Plates plates;

        std::optional<Detection> at(int64_t frame, int longest_gap) const;
        /// For a frame before the first sighting or after the last: all the way from there, at a steady
        /// speed.
        Detection extrapolated(int64_t frame) const;
    };

    /// A detection that a track may take.
    struct Candidate {
        const Detection* detection;
        const Appearance* appearance;
        bool is_strong = false, moves = false, is_taken = false;
    };

    enum class Round : uint8_t { strong, leaps, overlaps, weak, weak_overlaps };

    void grow_older(double time, const Settings& settings, int lead);
    /// Returns how far the background has moved.
    Point follow_camera(const Observation& observation);
    double gain_of_step(const Track& track, const Detection& detection, bool is_strong) const;
    double gain_of_leap(const Track& track, const Detection& detection, double longest_leap) const;
    double gain_of_overlap(const Track& track, const Detection& detection) const;
    double gain_in(Round round, const Track& track, const Candidate& candidate,
                   const Settings& settings) const;
    bool is_taken_place(const Box& box) const;
    std::vector<Candidate> candidates_in(const Observation& observation, const Settings& settings) const;
    void add_sighting(Track& track, const Candidate& candidate, const Observation& observation,
                      const Settings& settings, int lead);
    void carry_by_motion(const Settings& settings);
    void follow_by_pixels(const Observation& observation, Point camera_shift, const Settings& settings,
                          int lead);
    void note_plates();

    CameraMotionEstimator camera_;
    Movement movement_;
    Traces traces_;
    TransitionFinder transitions_;
    std::optional<Transition> transition_;
    Dissolve dissolve_;
    Size size_;
    std::vector<Track> tracks_;
    int64_t frames_ = 0, last_id_ = 0;
    int64_t shot_start_ = 0;
    double time_ = 0, step_ = 0;
    bool follows_cut_ = false, follows_hard_cut_ = false;
};

}  // namespace framelane::tracking
