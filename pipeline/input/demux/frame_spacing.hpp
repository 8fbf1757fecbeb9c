#pragma once

#include <limits>

#include "pipeline/input/demux/demuxer.hpp"

namespace framelane {

struct FrameSpacing {
    bool is_even = false;  ///< Each frame has its own place on a grid of the stated rate.
    double longest_step =
        std::numeric_limits<double>::infinity();  ///< In seconds, from one frame to the next.
};

/// Reads through the frames that `input` asks for. No header can be trusted on their spacing.
FrameSpacing measure_spacing(Demuxer& demuxer, const InputSettings& input);

}  // namespace framelane
