#pragma once

#include <vector>

#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {

/// A block's descriptor in half precision. Each cell's 9 bins are followed by a zero, which aligns blocks
/// to 16 bytes.
struct alignas(16) HalfBlock {
    static constexpr int cell_halves = hog::bins + 1, halves = 4 * cell_halves;
    uint16_t values[halves];
};

/// Computes every block of every level in one launch, without storing levels or gradients.
class HogDescriber {
public:
    /// The work of one warp: up to 7 blocks across, and some rows down.
    struct Strip {
        int first_x, first_y;  ///< Its first pixel's place in the table of source positions.
        int first_block, blocks_per_row;
        int columns, rows;
    };

    HogDescriber(CudaBackend& backend, const HogPyramid& pyramid, bool gamma);
    ~HogDescriber();
    HogDescriber(const HogDescriber&) = delete;
    HogDescriber& operator=(const HogDescriber&) = delete;

    void describe(ConstPixels gray, HalfBlock* blocks);

private:
    struct Texture {
        ConstPixels pixels;
        cudaTextureObject_t handle;
    };

    cudaTextureObject_t texture_of(ConstPixels gray);
    void destroy_textures() noexcept;

    CudaBackend& backend_;
    bool gamma_;
    cudaStream_t stream_ = nullptr;
    Array<Strip> strips_;
    Array<float> positions_;
    Array<uint16_t> roles_;
    std::vector<Texture> textures_;  // Pooled pictures come back, so their textures are kept.
};

}  // namespace framelane::gpu
