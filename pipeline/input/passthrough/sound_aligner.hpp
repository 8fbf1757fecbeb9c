#pragma once

#include <optional>

#include "pipeline/input/passthrough/passthrough.hpp"

namespace framelane {

/// How the video's timestamps have been put on the timeline so far.
struct VideoClock {
    /// The frames between two splices.
    struct Segment {
        double start = 0;
        double offset = 0;  ///< From timestamps to the timeline.
    };

    std::vector<Segment> segments;
    double time = 0;  ///< Of the last frame.
    int64_t frames = 0;
    bool has_splices = false;
};

/// Puts a sound track on the video's timeline. Sound and picture meet a splice at different places in the
/// file, so where the sound's timestamps jump, it waits to see what the video's do.
class SoundAligner {
public:
    /// Sound that ends before `start` is not passed on. `feed` and `video` outlive it.
    SoundAligner(StreamFeed& feed, const VideoClock& video, double start)
        : feed_(feed), video_(video), start_(start) {}

    /// `stamp` is the packet's timestamp in seconds.
    void add(AvPacket packet, std::optional<double> stamp, double duration);
    /// Call when the video has gone on.
    void update() { pass_on(false); }
    /// Call when it will go no further.
    void finish() { pass_on(true); }

    /// Whether the packets that it was given reach that far.
    bool has_reached(double time) const;
    /// Whether there was sound, and none of it belongs to any frame.
    bool has_lost_all() const { return has_had_sound_ && !has_placed_sound_; }

private:
    struct Waiting {
        AvPacket data;
        std::optional<double> stamp;
        double duration = 0;
        // Where the video stood when the packet came.
        double video_time = 0;
        int64_t video_frames = 0;
        size_t segments = 0;
    };

    void pass_on(bool at_once);
    bool jumps(const Waiting& packet) const;
    size_t segment_reached_by(const Waiting& packet) const;
    bool goes_back_soon() const;
    void resolve_jump(double stamp, bool video_is_near);
    double distance_from(size_t segment, double stamp) const;
    void place(Waiting packet);

    StreamFeed& feed_;
    const VideoClock& video_;
    double start_;
    std::deque<Waiting> waiting_;
    size_t segment_ = 0;
    std::optional<double> offset_;  // That of the segment, unless the sound has a clock of its own.
    std::optional<double> end_;     // Of the last packet.
    bool has_had_sound_ = false, has_placed_sound_ = false;
};

}  // namespace framelane
