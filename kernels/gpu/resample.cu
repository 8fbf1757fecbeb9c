// The pyramid's step down, and resizing.
#include "kernels/gpu/per_pixel.cuh"
#include "kernels/gpu/stencil.cuh"

namespace framelane::gpu {
namespace {

/// Both passes of 1 4 6 4 1 together just fit 16 bits.
template <int Channels>
struct PyramidDown : Stencil<Channels, 2, 4, 2> {
    using Row = Lanes;

    __device__ static Lanes binomial(Lanes a, Lanes b, Lanes c, Lanes d, Lanes e) {
        return a + e + (b + d) * 4 + c * 6;
    }

    __device__ Row prepare(const unsigned* words) const {
        if constexpr (Channels == 4) {
            return binomial(Lanes::of(words[-2]), Lanes::of(words[-1]), Lanes::of(words[0]),
                            Lanes::of(words[1]), Lanes::of(words[2]));
        } else {
            const auto at = [&](int x) {
                return __dp4a(word_at(words, x - 2), 0x04060401U,
                              static_cast<unsigned>(byte_of(words[(x + 2) / 4], (x + 2) % 4)));
            };
            return {at(0) | at(4) << 16, at(2) | at(6) << 16};
        }
    }

    __device__ unsigned combine(const Row* rows) const {
        return (binomial(rows[0], rows[1], rows[2], rows[3], rows[4]) + Lanes::all(128)).high_bytes();
    }
};

template <int Channels>
using Weighted = core::Chunk<uint32_t, Channels>;

template <class Sample, int Channels>
struct ResizeColumns {
    ImageView<const core::Chunk<Sample, Channels>> src;
    ImageView<Weighted<Channels>> dst;

    __device__ void operator()(int x, int y) const {
        const Footprint rows = Footprint::of(y, src.size.height, dst.size.height);
        Weighted<Channels> sums{};
        for (int row = rows.first; row <= rows.last; ++row) {
            const auto pixel = src(x, row);
#pragma unroll
            for (int c = 0; c < Channels; ++c)
                sums.at[c] += static_cast<uint32_t>(rows.weight(row)) * pixel.at[c];
        }
        dst(x, y) = sums;
    }
};

template <class Sample, int Channels>
struct ResizeRows {
    ImageView<const Weighted<Channels>> src;
    ImageView<core::Chunk<Sample, Channels>> dst;
    FootprintScale scale;

    __device__ void operator()(int x, int y) const {
        const Footprint columns = Footprint::of(x, src.size.width, dst.size.width);
        int64_t sums[Channels] = {};
        for (int column = columns.first; column <= columns.last; ++column) {
            const auto pixel = src(column, y);
#pragma unroll
            for (int c = 0; c < Channels; ++c) sums[c] += int64_t{columns.weight(column)} * pixel.at[c];
        }
        core::Chunk<Sample, Channels> out;
#pragma unroll
        for (int c = 0; c < Channels; ++c) out.at[c] = static_cast<Sample>(scale(sums[c]));
        dst(x, y) = out;
    }
};

template <class Sample, int Channels>
void resize_in_two_passes(CudaBackend& backend, ImageView<const Sample> src, ImageView<Sample> dst) {
    using Pixel = core::Chunk<Sample, Channels>;
    const auto middle = backend.image<Weighted<Channels>>({src.size.width, dst.size.height});
    launch_per_pixel(backend.stream(), middle.size,
                     ResizeColumns<Sample, Channels>{src.template as<Pixel>(), middle});
    launch_per_pixel(backend.stream(), dst.size,
                     ResizeRows<Sample, Channels>{middle, dst.template as<Pixel>(), {src.size, dst.size}});
}

}  // namespace

void CudaBackend::pyramid_down(ConstPixels src, Pixels dst) {
    with_channels(src, [&](auto channels) {
        launch_stencil(stream(), PyramidDown<channels>{}, src, dst, Border::reflect);
    });
}

void CudaBackend::resize(ConstPixels src, Pixels dst) {
    with_channels(src, [&](auto channels) { resize_in_two_passes<uint8_t, channels>(*this, src, dst); });
}

void CudaBackend::resize(ImageView<const uint16_t> plane, ImageView<uint16_t> dst) {
    resize_in_two_passes<uint16_t, 1>(*this, plane, dst);
}

}  // namespace framelane::gpu
