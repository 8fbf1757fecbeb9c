// Row loops around the operations of ops/. The compiler vectorises them for each instruction set.
#include <algorithm>
#include <cstring>
#include <span>

#include "kernels/cpu/cpu_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simple_ops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

// Everything is passed by value: a store through a byte pointer could change whatever is behind a reference.
template <class Function, class Out, class... In>
void transform_row(Function function, int length, Out* out, const uint8_t* mask, const In*... in) {
    if (mask == nullptr) {
        for (int x = 0; x < length; ++x) out[x] = function(in[x]...);
        return;
    }
    for (int x = 0; x < length; ++x)
        if (mask[x] != 0) out[x] = function(in[x]...);
}

#if HWY_TARGET <= HWY_AVX2
namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::ScalableTag<uint8_t>;

/// A shuffle looks up 16 entries, and each higher bit of a value chooses between two halves of the table.
template <int Entries>
HWY_INLINE hn::Vec<Bytes> look_up(const uint8_t* table, hn::Vec<Bytes> values) {
    const Bytes d;
    constexpr int half = Entries / 2;
    if constexpr (Entries == 16)
        return hn::TableLookupBytes(hn::LoadDup128(d, table), hn::And(values, hn::Set(d, 15)));
    else
        return hn::IfThenElse(hn::TestBit(values, hn::Set(d, half)), look_up<half>(table + half, values),
                              look_up<half>(table, values));
}

/// The compiler cannot vectorise a table of bytes. With narrower vectors, shuffles would gain nothing.
void transform_row(Lookup lookup, int length, uint8_t* out, const uint8_t* mask, const uint8_t* in) {
    const Bytes d;
    constexpr int lanes = hn::MaxLanes(d);
    int x = 0;
    for (; mask == nullptr && x + lanes <= length; x += lanes)
        hn::StoreU(look_up<levels>(lookup.table, hn::LoadU(d, in + x)), d, out + x);
    transform_row<Lookup>(lookup, length - x, out + x, mask, in + x);
}
#endif

void transform_band(const Transform& transform, int top, int bottom) {
    std::visit(
        [&](const auto& op) HWY_ATTR {
            for (int y = top; y < bottom; ++y) {
                const uint8_t* mask = op.mask ? op.mask.row(y) : nullptr;
                if constexpr (requires { op.other; })
                    transform_row(op.function, op.dst.row_length(), op.dst.row(y), mask, op.src.row(y),
                                  op.other.row(y));
                else
                    transform_row(op.function, op.dst.row_length(), op.dst.row(y), mask, op.src.row(y));
            }
        },
        transform);
}

template <class Op>
void run_rows(const Op& shared, int width, int top, int bottom) {
    const Op op = shared;
    for (int y = top; y < bottom; ++y)
        for (int x = 0; x < width; ++x) op(x, y);
}

/// An operation that finds its rows ahead of the loop leaves one that vectorises.
template <class Op>
    requires requires(Op op) { op.row(0); }
HWY_FLATTEN void run_rows(const Op& op, int width, int top, int bottom) {
    for (int y = top; y < bottom; ++y) {
        const auto row = op.row(y);
        INDEPENDENT
        for (int x = 0; x < width; ++x) row(x);
    }
}

#if HWY_TARGET != HWY_SCALAR
template <class Pixel>
constexpr int square_side = 16 / sizeof(Pixel);

/// Transposes the square at that place of `dst`. Each round of interleaving moves one bit of a pixel's row
/// into its column.
template <class Pixel>
HWY_INLINE void transpose_square(const Reorient<Pixel>& op, int left, int top) {
    namespace hn = hwy::HWY_NAMESPACE;
    using Lane = hwy::UnsignedFromSize<sizeof(Pixel)>;
    constexpr int side = square_side<Pixel>;
    const hn::Full128<Lane> d;
    const auto [width, height] = op.dst.size;
    const bool flip_x = op.orientation.flip_x, flip_y = op.orientation.flip_y;
    hn::Vec<decltype(d)> rows[side], next[side];
    for (int i = 0; i < side; ++i)
        rows[i] =
            hn::LoadU(d, reinterpret_cast<const Lane*>(&op.src(flip_y ? height - top - side : top,
                                                               flip_x ? width - 1 - left - i : left + i)));
    for (int round = 1; round < side; round *= 2) {
        for (int i = 0; i < side / 2; ++i) {
            next[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + side / 2]);
            next[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + side / 2]);
        }
        for (int i = 0; i < side; ++i) rows[i] = next[i];
    }
    for (int i = 0; i < side; ++i)
        hn::StoreU(rows[i], d, reinterpret_cast<Lane*>(&op.dst(left, top + (flip_y ? side - 1 - i : i))));
}
#endif

template <class Pixel>
void run_rows(const Reorient<Pixel>& shared, int width, int top, int bottom) {
    const Reorient<Pixel> op = shared;
    const Orientation turn = op.orientation;
#if HWY_TARGET != HWY_SCALAR
    // It goes in strips whose rows stay in the cache. The last squares are moved in, so that they are whole.
    constexpr int side = square_side<Pixel>, strip = 64;
    if (turn.transpose && op.src.channels == 1 && width >= side && bottom - top >= side) {
        for (int left = 0; left < width; left += strip)
            for (int y = top; y < bottom; y += side)
                for (int x = left; x < std::min(left + strip, width); x += side)
                    transpose_square(op, std::min(x, width - side), std::min(y, bottom - side));
        return;
    }
#endif
    if (turn.transpose || op.src.channels != 1) return run_rows<Reorient<Pixel>>(op, width, top, bottom);
    for (int y = top; y < bottom; ++y) {
        const Pixel* HWY_RESTRICT in = op.src.row(turn.flip_y ? op.dst.size.height - 1 - y : y);
        Pixel* HWY_RESTRICT out = op.dst.row(y);
        if (turn.flip_x)
            for (ptrdiff_t x = 0; x < width; ++x) out[x] = in[width - 1 - x];
        else
            std::copy_n(in, width, out);
    }
}

template <class Sample>
void run_rows(const UnpackPlane<Sample>& op, int width, int top, int bottom) {
    if (op.src.channels != 1 || op.shift_x + op.unused_bits > 0)
        return run_rows<UnpackPlane<Sample>>(op, width, top, bottom);
    for (int y = top; y < bottom; ++y)
        std::copy_n(&op.src(op.left, (op.top + y) >> op.shift_y), width, op.dst.row(y));
}

/// A band takes the same share of each plane.
template <class Op>
void run_rows(const OnPlanes<Op>& ops, int /*width*/, int top, int bottom) {
    for (const Op& op : std::span(ops.at, ops.count)) {
        const auto own = [&](int row)
                             HWY_ATTR { return row * op.dst.size.height / ops.at[0].dst.size.height; };
        run_rows(op, op.dst.size.width, own(top), own(bottom));
    }
}

/// It goes over a run of pixels in several loops, so that those of the two matrices vectorise.
template <class Sample, class Change>
HWY_FLATTEN void run_rows(const Recolor<Sample, Change>& shared, int width, int top, int bottom) {
    constexpr int run = 256;
    const auto [src, dst, to_rgb, from_rgb, change] = shared;
    const int shift = dst.shift_x, whole = dst.at[0].size.width >> shift;
    for (int row = top; row < bottom; ++row) {
        for (int left = 0; left < whole << shift; left += run) {
            const int count = std::min(run, (whole << shift) - left);
            int u[run] = {}, v[run] = {}, u_sums[run] = {}, v_sums[run] = {};
            for (int x = 0; src.at[1] && x < count; ++x) {
                u[x] = src.at[1]((left + x) >> shift, row, 0);
                v[x] = src.at[2]((left + x) >> shift, row, 0);
            }
            for (int line = row << dst.shift_y; line < (row + 1) << dst.shift_y; ++line) {
                const int y = std::min(line, dst.at[0].size.height - 1);
                const Sample* HWY_RESTRICT in = &src.at[0](left, y);
                Sample* HWY_RESTRICT out = &dst.at[0](left, y);
                int red[run], green[run], blue[run], is_changed[run];
                const auto keep = [&](int x, Triple color) HWY_ATTR {
                    red[x] = color.first;
                    green[x] = color.second;
                    blue[x] = color.third;
                };
                for (int x = 0; x < count; ++x) keep(x, to_rgb({in[x], u[x], v[x]}));
                for (int x = 0; x < count; ++x) {
                    Triple color{red[x], green[x], blue[x]};
                    is_changed[x] = change(color, left + x, y) ? -1 : 0;
                    keep(x, color);
                }
                for (int x = 0; x < count; ++x) {
                    const Triple made = from_rgb({red[x], green[x], blue[x]});
                    const auto chosen = [&](int next, int old)
                                            HWY_ATTR { return old + ((next - old) & is_changed[x]); };
                    out[x] = static_cast<Sample>(chosen(made.first, in[x]));
                    u_sums[x] += chosen(made.second, u[x]);
                    v_sums[x] += chosen(made.third, v[x]);
                }
            }
            for (int step = 1; step <= shift; ++step)
                for (int x = 0; x < count >> step; ++x) {
                    u_sums[x] = u_sums[2 * x] + u_sums[2 * x + 1];
                    v_sums[x] = v_sums[2 * x] + v_sums[2 * x + 1];
                }
            for (int plane = 1; plane < dst.count(); ++plane) {
                const int* sums = plane == 1 ? u_sums : v_sums;
                Sample* HWY_RESTRICT out = &dst.at[plane](left >> shift, row);
                for (int x = 0; x < count >> shift; ++x)
                    out[x] = static_cast<Sample>(round_shift(sums[x], shift + dst.shift_y));
            }
        }
        for (int column = whole; column < width; ++column) shared(column, row);
    }
}

/// A network for faces sees each pixel as it is, and such rows vectorise.
HWY_FLATTEN void run_rows(const FillPlanes& shared, int width, int top, int bottom) {
    const FillPlanes op = shared;
    const PixelCoding& coding = op.letterbox.coding();
    for (int y = top; y < bottom; ++y) {
        const uint32_t* pixels = op.letterbox.plain_row(y);
        const Rect plain = pixels != nullptr ? op.letterbox.content() : Rect{};
        for (int x = 0; x < plain.x; ++x) op(x, y);
        for (int plane = 0; plane < 3; ++plane) {
            float* out = op.planes + plane * op.size.area() + int64_t{y} * width + plain.x;
            const int shift = 8 * (coding.is_bgr ? 2 - plane : plane);
            const float scale = coding.scale[plane], offset = coding.offset[plane];
            for (int x = 0; x < plain.width; ++x)
                out[x] = static_cast<float>(static_cast<int>(pixels[x] >> shift & 255)) * scale + offset;
        }
        for (int x = plain.x + plain.width; x < width; ++x) op(x, y);
    }
}

/// Most of a picture is not in the mask, and needs no look at its neighbours.
void run_rows(const ClearGhosts& shared, int width, int top, int bottom) {
    const ClearGhosts op = shared;
    for (int y = top; y < bottom; ++y) {
        std::memset(op.steady.row(y), 0, width);
        const uint8_t* mask = op.mask.row(y);
        for (int x = 0; x < width; ++x) {
            const auto* moving = static_cast<const uint8_t*>(std::memchr(mask + x, 255, width - x));
            if (moving == nullptr) break;
            for (x = static_cast<int>(moving - mask); x < width && mask[x] != 0; ++x) op(x, y);
        }
    }
}

void run_band(const PixelOp& op, int width, int top, int bottom) {
    std::visit([&](const auto& functor) HWY_ATTR { run_rows(functor, width, top, bottom); }, op);
}

void blend_tile_band(ConstPixels gray, TileGrid grid, const uint32_t* corners, Pixels dst, int top,
                     int bottom) {
    const int width = gray.size.width;
    std::vector<int> offsets(width), weights(width);
    std::vector<uint32_t> looked_up(width);
    for (int x = 0; x < width; ++x) {
        const TileGap column = TileGap::at(x, grid.tile.width);
        offsets[x] = column.index * levels;
        weights[x] = column.weight;
    }
    for (int y = top; y < bottom; ++y) {
        const TileGap row = TileGap::at(y, grid.tile.height);
        const uint32_t* table = corners + row.index * (grid.tiles + 1) * levels;
        const uint8_t* in = gray.row(y);
        const int* HWY_RESTRICT weight = weights.data();
        uint32_t* HWY_RESTRICT four = looked_up.data();
        uint8_t* HWY_RESTRICT out = dst.row(y);
        for (int x = 0; x < width; ++x) four[x] = table[offsets[x] + in[x]];
        for (int x = 0; x < width; ++x) out[x] = blend_corners(four[x], weight[x], row.weight);
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(transform_band);
HWY_EXPORT(run_band);
HWY_EXPORT(blend_tile_band);

void CpuBackend::run_transform(const Transform& transform) {
    const Size size = std::visit([](const auto& op) { return op.dst.size; }, transform);
    for_each_band(size, 0,
                  [&](int top, int bottom) { HWY_DYNAMIC_DISPATCH(transform_band)(transform, top, bottom); });
}

void CpuBackend::apply_tile_tables(ConstPixels gray, TileGrid grid, const uint32_t* corners, Pixels dst) {
    for_each_band(gray.size, 0, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(blend_tile_band)(gray, grid, corners, dst, top, bottom);
    });
}

void CpuBackend::for_each_pixel(Size size, const PixelOp& op) {
    for_each_band(size, 0, [&](int top, int bottom) {
        if (!convert_colors(op, size.width, top, bottom))
            HWY_DYNAMIC_DISPATCH(run_band)(op, size.width, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
