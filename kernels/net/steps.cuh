// The steps that the layers' kernels are made of.
#pragma once

#include "kernels/net/one_of.hpp"
#include "kernels/net/thread.cuh"

namespace framelane::net {

using ChunkWidth = OneOf<narrow_chunk, wide_chunk>;

/// x sigmoid(x) is h + h tanh(h) for h = x / 2, which takes one slow instruction in place of two.
__device__ inline half2 silu(float2 pair) {
    const float x = pair.x / 2, y = pair.y / 2;
    return __floats2half2_rn(fmaf(x, core::quick_tanh(x), x), fmaf(y, core::quick_tanh(y), y));
}

/// Applies the activation to each `pair_at(row, index)`, and rounds it.
template <int Rows, int Channels, class PairAt>
__device__ void activate(Quarter<Channels> (&values)[Rows], Activation activation, PairAt pair_at) {
    const auto each = [&](auto function) {
#pragma unroll
        for (int row = 0; row < Rows; ++row)
#pragma unroll
            for (int i = 0; i < Quarter<Channels>::pairs; ++i)
                values[row].pair[i] = function(pair_at(row, i));
    };
    if (activation == Activation::silu)
        each([](float2 pair) { return silu(pair); });
    else if (activation == Activation::relu)
        each([](float2 pair) { return __hmax2(__float22half2_rn(pair), __float2half2_rn(0)); });
    else
        each([](float2 pair) { return __float22half2_rn(pair); });
}

/// Goes through a convolution's inputs for the results at some positions, in the order of its weights. One of
/// 1x1 takes fewer registers without `HasWindow`.
template <int Rows, int Inputs, bool HasWindow>
class SourceReader {
public:
    __device__ SourceReader(const Thread& thread, const LayerView& layer, const Position (&positions)[Rows])
        : thread_(thread), layer_(layer) {
        const Window& window = layer.convolution.window;
#pragma unroll
        for (int row = 0; row < Rows; ++row)
            corners_[row] = {positions[row].x * window.stride - window.padding,
                             positions[row].y * window.stride - window.padding};
        aim();
        load();
    }

    /// Masking also moves the values into the registers where the tensor cores want them. With plain copies,
    /// the compiler does that anew for each product.
    __device__ void read(Quarter<Inputs> (&pixels)[Rows]) const {
#pragma unroll
        for (int row = 0; row < Rows; ++row)
#pragma unroll
            for (int i = 0; i < Quarter<Inputs>::pairs; ++i)
                pixels[row].pair[i] = core::pair_of(core::bits_of(loaded_[row].pair[i]) & masks_[row]);
    }

    /// Begins to load the next chunk.
    __device__ void advance() {
        first_ += Inputs;
        if (first_ >= layer_.sources[slice_].channels) {
            first_ = 0;
            if (++slice_ == layer_.source_count && HasWindow) {
                slice_ = 0;
                if (++tap_.x == layer_.convolution.window.side) tap_ = {0, tap_.y + 1};
                aim();
            }
        }
        load();
    }

private:
    __device__ void aim() {
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
            const Position from{corners_[row].x + tap_.x, corners_[row].y + tap_.y};
            masks_[row] = from.is_in(layer_.source_size) ? ~0U : 0;
            indices_[row] = (from.y * layer_.source_size.width + from.x) & masks_[row];
        }
    }

    __device__ void load() {
        const SliceView& slice = layer_.sources[slice_];
        const auto* first = reinterpret_cast<const std::byte*>(
            thread_.at(slice, {}, {0, 0}, thread_.input_channel<Inputs>(slice, first_)));
        // In bytes and without a sign, each address takes one instruction.
        const unsigned pitch = slice.pitch * sizeof(half);
#pragma unroll
        for (int row = 0; row < Rows; ++row)
            loaded_[row] =
                Quarter<Inputs>::load(reinterpret_cast<const half*>(first + uint64_t{indices_[row]} * pitch));
    }

    const Thread& thread_;
    const LayerView& layer_;
    Position corners_[Rows], tap_{0, 0};
    int slice_ = 0, first_ = 0;
    unsigned indices_[Rows], masks_[Rows];
    Quarter<Inputs> loaded_[Rows];
};

/// A lane's share of a convolution with `Outputs` channels, from the filter's output `first` on.
template <int Rows, int Outputs>
class Product {
public:
    static constexpr int width = chunk_for(Outputs), chunks = Outputs / width;

    __device__ Product(const Thread& thread, const FilterView& filter, int first)
        : filter_(filter), first_(first), weights_(filter.weights + first * filter.depth) {
#pragma unroll
        for (int i = 0; i < chunks; ++i) sums_[i].start_from(filter.biases + own_channel(thread, i));
    }

    /// Takes the next chunk of inputs.
    template <int Inputs>
    __device__ void add(const Thread& thread, const Quarter<Inputs> (&pixels)[Rows]) {
#pragma unroll
        for (int i = 0; i < chunks; ++i)
            core::multiply_pixels(sums_[i], pixels, weights_ + i * width * filter_.depth, thread.lane);
        weights_ += width * Inputs;
    }

    /// Takes all inputs from the layer's sources, for the results at `positions`. With a window, each chunk
    /// is loaded while the one before it is multiplied.
    template <int Inputs, bool HasWindow>
    __device__ void add_sources(const Thread& thread, const LayerView& layer,
                                const Position (&positions)[Rows]) {
        SourceReader<Rows, Inputs, HasWindow> reader(thread, layer, positions);
#pragma unroll 1
        for (int left = filter_.depth;;) {
            Quarter<Inputs> pixels[Rows];
            reader.read(pixels);
            left -= Inputs;
            if (HasWindow && left > 0) reader.advance();
            add(thread, pixels);
            if (left == 0) break;
            if (!HasWindow) reader.advance();
        }
    }

    /// Calls `use(values, channel)` for each chunk.
    template <class Use>
    __device__ void finish(Thread& thread, Use use) const {
#pragma unroll
        for (int i = 0; i < chunks; ++i) {
            Quarter<width> values[Rows];
            activate(values, filter_.activation,
                     [&](int row, int index) { return sums_[i].pair(row, index); });
#pragma unroll
            for (const Quarter<width>& value : values) thread.watch(value);
            use(values, own_channel(thread, i));
        }
    }

private:
    __device__ int own_channel(const Thread& thread, int chunk) const {
        return first_ + chunk * width + thread.quarter * (width / 4);
    }

    const FilterView& filter_;
    int first_;
    const half* weights_;
    core::QuarterSums<Rows, width> sums_[chunks];
};

/// A depthwise filter for a column of pixels, which share their loads. `read(dx, dy)` counts from the first
/// pixel's upper left input. Nine terms lose little in half precision, which is twice as quick.
template <int Stride, int Rows, int Channels, class Read>
__device__ void filter_column(Thread& thread, Quarter<Channels> (&results)[Rows], const half* own_taps,
                              Activation activation, Read read) {
    using Values = Quarter<Channels>;
    const Values bias = Values::load(own_taps + 9 * Channels);
#pragma unroll
    for (Values& result : results) result = bias;
#pragma unroll
    for (int dx = 0; dx < 3; ++dx) {
        Values taps[3];
#pragma unroll
        for (int dy = 0; dy < 3; ++dy) taps[dy] = Values::load(own_taps + (dy * 3 + dx) * Channels);
#pragma unroll
        for (int dy = 0; dy < (Rows - 1) * Stride + 3; ++dy) {
            const Values input = read(dx, dy);
#pragma unroll
            for (int row = 0; row < Rows; ++row)
                if (const int tap = dy - row * Stride; tap >= 0 && tap < 3)
#pragma unroll
                    for (int i = 0; i < Values::pairs; ++i)
                        results[row].pair[i] =
                            __hfma2(input.pair[i], taps[tap].pair[i], results[row].pair[i]);
        }
    }
#pragma unroll
    for (Values& result : results) thread.watch(result);
    if (activation == Activation::silu) {
        activate(results, Activation::silu,
                 [&](int row, int i) { return __half22float2(results[row].pair[i]); });
    } else if (activation == Activation::relu) {
#pragma unroll
        for (Values& result : results)
#pragma unroll
            for (half2& pair : result.pair) pair = __hmax2(pair, __float2half2_rn(0));
    }
}

template <int Channels>
__device__ Quarter<Channels> greater_of(Quarter<Channels> one, const Quarter<Channels>& other) {
#pragma unroll
    for (int i = 0; i < one.pairs; ++i) one.pair[i] = __hmax2(one.pair[i], other.pair[i]);
    return one;
}

}  // namespace framelane::net
