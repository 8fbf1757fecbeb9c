// Block matching from the top of a pyramid down.
#pragma once

#include "kernels/algorithms.hpp"

namespace framelane {

/// The finest level first. It is empty if the picture is smaller than a block.
using MatchPyramid = std::vector<Picture>;

MatchPyramid make_match_pyramid(Backend& backend, Picture gray);

struct BlockMotion {
    MatchField field;
    Buffer owner;
};

/// For the finest level. The coarser ones get more inertia, as their slips are doubled on the way down.
struct MatchSettings {
    int spacing = match_side;
    Memory memory = Memory::device;
    int inertia = 0, margin = 0;
};

/// There are 1 to `max_match_targets` targets, each as large as `from`, which is not empty.
BlockMotion find_block_motion(Backend& backend, const MatchPyramid& from,
                              std::span<const MatchPyramid* const> targets, MatchSettings settings);

}  // namespace framelane
