// The part of a camera's motion that is shake.
#pragma once

#include <complex>
#include <span>

namespace framelane::tracking {

/// A turn about the picture's centre, and then a shift. Points are complex numbers, with y downward.
struct RigidMove {
    std::complex<double> shift;
    double turn = 0;  ///< Clockwise, in radians.

    RigidMove then(const RigidMove& next) const {
        return {shift * std::polar(1.0, next.turn) + next.shift, turn + next.turn};
    }
    RigidMove inverse() const { return {-shift * std::polar(1.0, -turn), -turn}; }
};

/// `moves[i]` takes the scene from frame i to frame i + 1 of a stretch. The result takes it from frame
/// `now` to where a steady camera would see it. A steady pan or turn counts as no shake.
RigidMove steadying_move(std::span<const RigidMove> moves, size_t now);

}  // namespace framelane::tracking
