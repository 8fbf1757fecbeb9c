// The camera's motion from matched blocks, and the part of it that is shake.
#pragma once

#include <complex>
#include <optional>
#include <span>

#include "kernels/ops/block_matching.hpp"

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

/// What blocks all over a picture of `size` agree on, so that people who walk through have no say. It is
/// empty if too few agree, as at a cut. `field` is in host memory.
std::optional<RigidMove> fit_rigid_move(const MatchField& field, Size size);

/// `moves[i]` takes the scene from frame i to frame i + 1 of a stretch. The result takes it from frame
/// `now` to where a steady camera would see it. A steady pan or turn counts as no shake.
RigidMove steadying_move(std::span<const RigidMove> moves, size_t now);

}  // namespace framelane::tracking
