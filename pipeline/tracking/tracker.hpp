#pragma once

#include "pipeline/tracking/appearance.hpp"
#include "pipeline/tracking/camera.hpp"
#include "pipeline/tracking/label_votes.hpp"
#include "pipeline/tracking/motion_model.hpp"
#include "pipeline/tracking/transitions.hpp"

namespace framelane::tracking {

/// The `track` stage explains each.
struct Settings {
    double start_score = -1;
    int confirm = 3, gap = 15;
    double patience = 3, appearance = 1;
    int smooth = 2;

    bool operator==(const Settings&) const = default;
};

/// All that the tracker is told of one frame.
struct Observation {
    double time = 0;
    Size size;
    std::vector<Detection> detections;
    std::vector<Appearance> appearances;  ///< One for each detection.
    std::shared_ptr<const Thumbnail> thumbnail;

    bool operator==(const Observation&) const = default;
};

struct Look {
    int64_t track;
    Box box;
    Appearance appearance;
};

/// What `track` attaches to a frame beside its boxes, for a reviewer.
struct Leftovers {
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
    /// Where each track may be beyond what `detections` says: at a weak sighting before smoothing, and in a
    /// gap that only the start of its shot or the end of the input keeps from being bridged. `has_ended` says
    /// that no frame follows.
    std::vector<Detection> whereabouts(int64_t frame, const Settings& settings, bool has_ended) const;
    /// The id of the confirmed track that took one of that frame's detections.
    std::optional<int64_t> owner_of(const Detection& detection, int64_t frame) const;
    /// Whether there was a cut before the last frame that it has seen.
    bool follows_cut() const { return follows_cut_; }
    /// The transition that ends at that frame.
    const std::optional<Transition>& transition() const { return transition_; }
    /// Where its feet were, up to that frame.
    std::vector<Point> trail(int64_t id, int64_t frame) const;

private:
    struct Sighting {
        int64_t frame;
        Box box;
        double score;
        std::string own_fields;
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

        std::optional<Detection> at(int64_t frame, int longest_gap) const;
        /// For a frame before the first sighting or after the last: all the way from there, at a steady
        /// speed.
        Detection extrapolated(int64_t frame) const;
    };

    void grow_older(double time, const Settings& settings, int lead);
    void follow_camera(const Observation& observation);
    double gain_of_step(const Track& track, const Detection& detection, bool is_strong) const;
    double gain_of_leap(const Track& track, const Detection& detection) const;
    void add_sighting(Track& track, const Detection& detection, const Appearance& appearance,
                      const Settings& settings, int lead);

    Camera camera_;
    TransitionFinder transitions_;
    std::optional<Transition> transition_;
    Size size_;
    std::vector<Track> tracks_;
    int64_t frames_ = 0, last_id_ = 0;
    int64_t shot_start_ = 0;
    double time_ = 0;
    bool follows_cut_ = false;
};

}  // namespace framelane::tracking
