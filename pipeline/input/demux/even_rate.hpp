#pragma once

#include "pipeline/input/demux/demuxer.hpp"

namespace framelane {

/// Reads through the frames that `input` asks for, and tells whether each has its own place on a grid of the
/// stated rate. No header can be trusted on that.
bool has_even_rate(Demuxer& demuxer, const InputSettings& input);

}  // namespace framelane
