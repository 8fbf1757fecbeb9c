// Row loops around the operations of ops/. The compiler vectorises them for each instruction set.
#include <cstring>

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

/// A quarter turn reads down columns, so it goes in strips whose rows stay in the cache.
template <class Pixel>
void run_rows(const Reorient<Pixel>& shared, int width, int top, int bottom) {
    const auto [src, dst, turn] = shared;
    const int strip = turn.transpose ? 64 : width;
    const ptrdiff_t step = (turn.flip_x ? -src.pitch : src.pitch) / static_cast<ptrdiff_t>(sizeof(Pixel));
    for (int left = 0; left < width; left += strip)
        for (int y = top; y < bottom; ++y) {
            const int line = turn.flip_y ? dst.size.height - 1 - y : y, count = std::min(strip, width - left);
            Pixel* HWY_RESTRICT out = &dst(left, y);
            if (turn.transpose) {
                const Pixel* in = &src(line, turn.flip_x ? width - 1 - left : left);
                for (ptrdiff_t x = 0; x < count; ++x) out[x] = in[x * step];
            } else if (turn.flip_x) {
                const Pixel* HWY_RESTRICT last = &src(width - 1, line);
                for (ptrdiff_t x = 0; x < count; ++x) out[x] = last[-x];
            } else {
                std::memcpy(out, src.row(line), count * sizeof(Pixel));
            }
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
