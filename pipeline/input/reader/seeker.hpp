#pragma once

#include "pipeline/input/reader/connection.hpp"
#include "pipeline/input/reader/frame_clock.hpp"

namespace framelane {

bool has_reached(SeekTarget target, const FramePosition& position);

/// Gets a file's decoder near to `--start`, or to the target of a seek, without losing count of the frames.
/// The frames from there to the target are decoded and passed over.
class Seeker {
public:
    /// The arguments outlive it. Only with `notes_seek_points` does a later seek avoid the way from the
    /// start.
    Seeker(const InputSettings& input, Connection& connection, FrameClock& clock, bool notes_seek_points)
        : input_(input), connection_(connection), clock_(clock), notes_seek_points_(notes_seek_points) {}

    /// No later than the input's end.
    SeekTarget within_input(SeekTarget target) const;
    void aim_at(SeekTarget target);
    /// Jumps toward a new target, unless reading on is as quick. Returns whether it jumped.
    bool jump_if_due(bool is_at_end);

    /// Call for each frame.
    void note(const AVFrame& frame, const FramePosition& position);
    /// Call for a frame that is passed over. Right after the start or a jump, it skips further packets.
    void skip_ahead(const AVFrame& frame, const FramePosition& position);

private:
    void add_seek_point(const KeyPacket& key, int64_t index);

    const InputSettings& input_;
    Connection& connection_;
    FrameClock& clock_;
    bool notes_seek_points_;
    SeekPoints seek_points_;
    SeekTarget target_;
    bool has_new_target_ = false;
    int64_t landed_on_ = 0;  // The index of the first frame after the last jump.
};

}  // namespace framelane
