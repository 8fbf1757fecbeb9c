// It works on the decoded planes where it can, since RGB clips the noise of dark and vivid colours. The
// noise is estimated on the device, from the median of diagonal detail in space and in time. `FuseFrames`
// averages the matched frames, and notes how much noise each pixel has left. `ShrinkNoise` takes that out,
// at a quarter of the size and at full size.
#include "kernels/denoise.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace framelane {
namespace {

template <class T>
struct OwnedPlanes {
    PlaneStack<T> planes;
    Buffer owner;
};

/// With room for whole tiles of that side.
template <class T>
OwnedPlanes<T> make_planes(Backend& backend, Size size, int count, int tile) {
    const int rows = round_up(size.height, tile);
    const Image<T> stack = backend.image<T>({round_up(size.width, tile), rows * count});
    return {{{stack.data, size, stack.pitch}, count, rows}, stack.owner};
}

struct Fused {
    Fused(Backend& backend, Size size, int count)
        : values(make_planes<int16_t>(backend, size, count, FuseFrames::side)),
          noise_left(make_planes<uint8_t>(backend, size, 1, FuseFrames::side)) {}

    FusedPlanes view() const { return {values.planes, noise_left.planes.first}; }

    OwnedPlanes<int16_t> values;
    OwnedPlanes<uint8_t> noise_left;
};

Size tiles_of(Size size, int side) {
    return {ceil_div(size.width, side), ceil_div(size.height, side)};
}

int low_bits_of(const YuvMatrix& matrix) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(matrix.luma.top))) - 8;
}

OwnedPlanes<uint8_t> split(Backend& backend, const Picture& picture) {
    if (picture.channels == 1) return {{picture, 1, picture.size.height}, picture.owner};
    auto result = make_planes<uint8_t>(backend, picture.size, 3, 1);
    backend.for_each_pixel(picture.size, SplitColor{picture.as<uint32_t>(), result.planes});
    return result;
}

template <class Sample>
OwnedPlanes<uint8_t> split(Backend& backend, const YuvPlanes<Sample>& decoded) {
    auto result = make_planes<uint8_t>(backend, decoded.y.size, decoded.u ? 3 : 1, 1);
    YuvPlanes<Sample> all = decoded;
    if (!all.u) all.u = all.v = all.y;
    backend.for_each_pixel(decoded.y.size, SplitYuv<Sample>{all, low_bits_of(decoded.matrix), result.planes});
    return result;
}

Samples joined(Backend& backend, const Picture& picture, const NoisyFrame& frame,
               PlaneStack<const int16_t> after) {
    const Picture dst = backend.image_like(picture);
    if (picture.channels == 1)
        backend.transform(RoundDenoised{}, after.first, dst);
    else
        backend.for_each_pixel(dst.size,
                               JoinColor{picture.as<uint32_t>(), frame.planes, after, dst.as<uint32_t>()});
    return {dst};
}

template <class Sample>
Samples joined(Backend& backend, const YuvPlanes<Sample>& decoded, const NoisyFrame& /*frame*/,
               PlaneStack<const int16_t> after) {
    const PlaneSet src = components_of(decoded);
    const NewPlanes<Sample> dst(backend, decoded, decoded.y.size);
    for_each_plane(backend, src.count(), [&](int i) {
        return JoinPlane<Sample>{src.at[i],
                                 after[i],
                                 dst.at[i],
                                 low_bits_of(decoded.matrix),
                                 i == 0 ? 0 : src.shift_x,
                                 i == 0 ? 0 : src.shift_y};
    });
    return dst.finished(decoded.matrix);
}

Array<NoiseLevel> noise_of(Backend& backend, const NoisyFrame& frame,
                           std::span<const NoisyFrame* const> others, const MatchField& motion,
                           double deviation) {
    constexpr double enough_samples = 8000;
    const Size size = frame.planes.first.size;
    const int stride =
        round_up(static_cast<int>(std::sqrt(static_cast<double>(size.area()) / enough_samples)) + 1,
                 SampleNoise::cell);
    const Size grid = tiles_of(size, stride);
    const Picture samples = backend.image({grid.width, grid.height * SampleNoise::kinds}, 4);
    const bool is_limited = frame.matrix && frame.matrix->luma.black > 0;
    const int targets = std::max(static_cast<int>(others.size()), 1);
    // The next frame may be a repeat, or have its noise copied by an encoder.
    SampleNoise sample{
        frame.planes,        {frame.planes},        motion, lesser(2, targets - 1), targets, stride, samples,
        is_limited ? 16 : 0, is_limited ? 235 : 255};
    for (size_t i = 0; i < others.size(); ++i) sample.others[i] = others[i]->planes;
    backend.for_each_pixel(grid, sample);

    auto levels = backend.array<NoiseLevel>(frame.planes.count);
    EstimateNoise estimate{.count = static_cast<int>(grid.area()),
                           .other_frames = static_cast<int>(others.size()),
                           .stated = static_cast<int>(std::ceil(deviation * (1 << denoise_bits))),
                           .levels = levels.data()};
    std::array<Array<uint32_t>, SampleNoise::kinds> histograms;
    for (int kind = 0; kind < SampleNoise::kinds; ++kind) {
        histograms.at(kind) =
            histogram_of(backend, samples.crop({0, kind * grid.height, grid.width, grid.height}));
        estimate.histograms[kind] = histograms.at(kind).data();
    }
    backend.for_each_pixel({frame.planes.count, 1}, estimate);
    return levels;
}

}  // namespace

NoisyFrame::NoisyFrame(Backend& backend, const Samples& samples) {
    const OwnedPlanes<uint8_t> parts = std::visit(
        [&](const auto& stored) {
            if constexpr (requires { stored.matrix; }) matrix = stored.matrix;
            return split(backend, stored);
        },
        samples.pixels);
    planes = parts.planes.to_read();
    owner = parts.owner;
    pyramid = make_match_pyramid(backend, {parts.planes.first, owner});
}

Denoised denoised(Backend& backend, const Samples& samples, const NoisyFrame& frame,
                  std::span<const NoisyFrame* const> others, double deviation) {
    if (frame.pyramid.empty()) others = {};
    std::vector<const MatchPyramid*> targets;
    for (const NoisyFrame* other : others) targets.push_back(&other->pyramid);
    const BlockMotion motion =
        others.empty() ? BlockMotion{}
                       : find_block_motion(backend, frame.pyramid, targets, {.inertia = 5, .margin = 384});
    const Array<NoiseLevel> noise = noise_of(backend, frame, others, motion.field, deviation);

    const Size size = frame.planes.first.size;
    const int count = frame.planes.count;
    const Fused full(backend, size, count), small(backend, tiles_of(size, blotch_scale), count);
    FuseFrames fuse{.now = frame.planes,
                    .other_count = static_cast<int>(others.size()),
                    .motion = motion.field,
                    .noise = noise.data(),
                    .full = full.view(),
                    .small = small.view()};
    for (size_t i = 0; i < others.size(); ++i) fuse.others[i] = others[i]->planes;
    backend.for_each_tile(tiles_of(size, FuseFrames::side), fuse);

    const auto shrink = [&](const FusedPlanes& src, PlaneStack<const int16_t> blotches) {
        auto dst = make_planes<int16_t>(backend, src.noise_left.size, count, ShrinkNoise::side);
        const Size tiles = tiles_of(src.noise_left.size, ShrinkNoise::side);
        backend.for_each_tile({tiles.width, tiles.height * count},
                              ShrinkNoise{src, noise.data(), blotches, dst.planes});
        return dst;
    };
    const auto blotches = shrink(small.view(), {});
    const auto shrunk = shrink(full.view(), blotches.planes.to_read());

    const auto join = [&](const auto& stored) {
        return joined(backend, stored, frame, shrunk.planes.to_read());
    };
    return {std::visit(join, samples.pixels), noise};
}

}  // namespace framelane
