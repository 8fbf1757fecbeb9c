// Denoising a frame with the help of those around it.
#pragma once

#include <optional>

#include "kernels/block_motion.hpp"
#include "kernels/samples.hpp"

namespace framelane {

/// What denoising needs of a frame. It is made once, and serves the frame's neighbours too.
struct NoisyFrame {
    NoisyFrame(Backend& backend, const Samples& samples);

    bool is_like(const NoisyFrame& other) const {
        return planes.first.size == other.planes.first.size && planes.count == other.planes.count &&
               matrix == other.matrix;
    }

    PlaneStack<const uint8_t> planes;
    Buffer owner;
    std::optional<YuvMatrix> matrix;  ///< If it was made from decoded planes.
    MatchPyramid pyramid;
};

struct Denoised {
    Samples samples;
    Array<NoiseLevel> noise;  ///< For each plane, in device memory.
};

/// `frame` was made from `samples`. There are at most `max_match_targets` others, like it
/// and the nearest first. `deviation` is that of the noise in levels, or 0 to estimate it.
Denoised denoised(Backend& backend, const Samples& samples, const NoisyFrame& frame,
                  std::span<const NoisyFrame* const> others, double deviation);

}  // namespace framelane
