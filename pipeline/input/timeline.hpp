#pragma once

#include <optional>

namespace framelane {

/// Turns a stream's timestamps into seconds after its first frame, which never run backwards.
class Timeline {
public:
    /// In a spliced stream, a longer gap is closed, as FFmpeg and players do.
    static constexpr double longest_pause = 10;

    /// Call for each frame in order, with its timestamp in seconds if it has one.
    double place(std::optional<double> stamp, double duration, bool has_splices) {
        double time = expected_;
        if (stamp) {
            const double stated = *stamp + offset_.value_or(0);
            const bool jumps = stated < last_ - small_step_back ||
                               (has_splices && !gap_allowed_ && stated > expected_ + longest_pause);
            if (offset_ && jumps && stated > expected_) paused_ += stated - expected_;
            if (!offset_ || jumps)
                offset_ = time - *stamp;
            else
                time = stated < last_ ? last_ : stated;
        }
        last_ = time;
        expected_ = time + duration;
        gap_allowed_ = false;
        return time;
    }

    /// The next frame has a clock of its own, and comes `gap` seconds after the last.
    void restart(double gap) {
        offset_.reset();
        if (last_ + gap > expected_) expected_ = last_ + gap;
    }

    /// Keeps the clock, if by it `stamp` lies no more than `longest_gap` after the last frame.
    bool carry_on(std::optional<double> stamp, double longest_gap) {
        const double gap = stamp && offset_ ? *stamp + *offset_ - last_ : 0;
        return gap_allowed_ = gap > 0 && gap <= longest_gap;
    }

    /// Frames were passed over, so the gap before the next one is no splice.
    void allow_gap() { gap_allowed_ = true; }

    /// Goes on from an earlier or later place, where `offset` and `paused` were in force.
    void resume(double offset, double paused) {
        offset_ = offset;
        paused_ = paused;
        last_ = expected_ = 0;
        gap_allowed_ = true;
    }

    /// What to add to a timestamp; known once a frame had one.
    std::optional<double> offset() const { return offset_; }

    /// How many seconds of long gaps have been closed so far. A recorder stood still then, but the clock did
    /// not.
    double paused() const { return paused_; }

private:
    /// One frame out of order is no reason to shift all later ones.
    static constexpr double small_step_back = 0.1;

    std::optional<double> offset_;
    double last_ = 0, expected_ = 0, paused_ = 0;
    bool gap_allowed_ = false;
};

}  // namespace framelane
