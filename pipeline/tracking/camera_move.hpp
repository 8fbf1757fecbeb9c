// The camera's motion from one frame to the next, by the vote of matched blocks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/ops/block_matching.hpp"
#include "pipeline/tracking/shake.hpp"

namespace framelane::tracking {

/// A value for each of four blocks, which are worked on at once.
using Four = float __attribute__((vector_size(4 * sizeof(float))));

/// Each block's place from the picture's centre, and how it has moved.
struct Arrows {
    Four x, y, across, down;
};

/// What one pair of frames says by itself.
struct BlockVote {
    /// `field` is in host memory, and is that of a picture of `size`.
    BlockVote(const MatchField& field, Size size);

    /// These three are of the blocks that have detail. Those that only fill the last four have no vote.
    std::vector<int> blocks;
    std::vector<Arrows> arrows;
    std::vector<Four> votes;
    /// What blocks all over the picture agree on, so that people who walk through have no say. It is empty if
    /// too few agree, as at a cut.
    std::optional<RigidMove> move;
    std::vector<Four> agreement;  ///< Of every block of the field with that move, from 0 to 1.
};

constexpr int remembered_votes = 15;

/// The move of the last of `recent`, which are at most `remembered_votes`. A subject may win a single vote,
/// but it comes and goes and changes its shape. So blocks count by how steadily they have agreed since the
/// last cut, for which an earlier vote may also be null.
std::optional<RigidMove> camera_move(std::span<const BlockVote* const> recent);

}  // namespace framelane::tracking
