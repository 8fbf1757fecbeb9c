// Where a thread of a layer's kernel reads and writes. Lanes share out pixels as core/pixel_product.cuh says.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/core/pixel_product.cuh"
#include "kernels/core/warp.cuh"
#include "kernels/net/launches.hpp"

namespace framelane::net {

using core::Quarter;

constexpr int block_warps = 4, block_threads = block_warps * core::warp_size, warp_columns = 8;

struct Position {
    int x, y;

    __device__ bool is_in(Size size) const {
        return static_cast<unsigned>(x) < static_cast<unsigned>(size.width) &&
               static_cast<unsigned>(y) < static_cast<unsigned>(size.height);
    }
};

/// It works on the frame that its block's z names.
class Thread {
public:
    const int lane = threadIdx.x % core::warp_size, warp = threadIdx.x / core::warp_size;
    const int column = lane / 4, quarter = lane % 4;

    __device__ explicit Thread(const BatchView& batch)
        : maps_(reinterpret_cast<half*>(batch.workspaces + blockIdx.z * batch.workspace_bytes)),
          overflow_(batch.overflows + blockIdx.z) {}

    __device__ ~Thread() {
        if (__hisnan(__low2half(canary_)) || __hisnan(__high2half(canary_))) *overflow_ = 1;
    }

    __device__ half* at(const SliceView& slice, Size size, Position position, int channel) const {
        return maps_ + (slice.offset + channel + (position.y * size.width + position.x) * slice.pitch);
    }

    /// Beyond the edge it gives zeros, so that no load needs a condition.
    __device__ const half* source_at(const LayerView& layer, const SliceView& slice,
                                     Position position) const {
        const half* inside = at(slice, layer.source_size, position, 0);
        return position.is_in(layer.source_size) ? inside : layer.zeros;
    }

    /// The lane's share of a chunk. If that is padding, its weights are zero and any channels will do.
    template <int Inputs>
    __device__ int input_channel(const SliceView& slice, int first) const {
        return min(first + quarter * (Inputs / 4), slice.channels - Inputs / 4);
    }

    /// Every rounded value passes here, because a later ReLU or sigmoid would hide an infinity.
    template <int Channels>
    __device__ void watch(const Quarter<Channels>& values) {
#pragma unroll
        for (const half2& pair : values.pair) canary_ = __hfma2(pair, __float2half2_rn(0), canary_);
    }

private:
    half* maps_;
    int* overflow_;
    half2 canary_ = __float2half2_rn(0);
};

/// Adds the layer's addend to a column of pixels, `step` rows apart, and writes what lies within its result.
template <int Rows, int Channels>
__device__ void store(Thread& thread, const LayerView& layer, Quarter<Channels> (&values)[Rows], Position top,
                      int channel, int step = 1) {
    if (top.x >= layer.size.width || channel >= layer.result.channels) return;
    const auto exists = [&](int row) { return top.y + row * step < layer.size.height; };
    const auto address = [&](const SliceView& slice, int row) {
        return thread.at(slice, layer.size, {top.x, top.y + row * step}, channel);
    };
    if (layer.addend.channels > 0) {
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
            const auto other = Quarter<Channels>::load(address(layer.addend, row), exists(row));
#pragma unroll
            for (int i = 0; i < other.pairs; ++i)
                values[row].pair[i] = __hadd2(values[row].pair[i], other.pair[i]);
            thread.watch(values[row]);
        }
    }
#pragma unroll
    for (int row = 0; row < Rows; ++row)
        if (exists(row)) values[row].store(address(layer.result, row));
}

}  // namespace framelane::net
