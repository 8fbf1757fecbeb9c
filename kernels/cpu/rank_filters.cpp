// Median, erosion and dilation. Each first works down the columns of the window, then along the result.
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"
#include "kernels/ops/median.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/rank_filters.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::ScalableTag<uint8_t>;
constexpr int lanes = hn::MaxLanes(Bytes{});

struct OrderLanes {
    void operator()(hn::Vec<Bytes>& a, hn::Vec<Bytes>& b) const {
        const auto low = hn::Min(a, b);
        b = hn::Max(a, b);
        a = low;
    }
};

/// Never writes past the row's end.
void store(hn::Vec<Bytes> values, uint8_t* row, int x, int length) {
    if (x + lanes <= length) return hn::StoreU(values, Bytes{}, row + x);
    uint8_t tail[lanes];
    hn::StoreU(values, Bytes{}, tail);
    std::copy_n(tail, length - x, row + x);
}

/// Memory is the limit, so the rows that the next step reads and writes are fetched during this one.
struct NextRows {
    const uint8_t *in, *out;

    NextRows(ConstPixels src, ConstPixels dst, int y, int radius)
        : in(src.row(std::min(y + radius + 1, src.size.height - 1))),
          out(dst.row(std::min(y + 1, dst.size.height - 1))) {}
};

template <int Radius>
void median_rows(ConstPixels src, Pixels dst, int top, int bottom) {
    // A row goes in pieces, whose sorted columns stay in the first-level cache.
    constexpr int side = 2 * Radius + 1, piece = 1024, stride = piece + row_slack;
    const Bytes d;
    const int length = src.row_length(), step = src.channels, halo = Radius * step;
    HWY_ALIGN uint8_t sorted[side * stride] = {};
    RowWindow window(src, Radius, Border::replicate);
    for (int y = top; y < bottom; ++y) {
        window.move_to(y);
        const NextRows next(src, dst, y, Radius);
        uint8_t* out = dst.row(y);
        const uint8_t* rows[side];
        for (int i = 0; i < side; ++i) rows[i] = window.row(i - Radius) - halo;
        for (int start = 0; start < length; start += piece) {
            const int count = std::min(piece, length - start);
            for (int x = 0; x < count + 2 * halo; x += lanes) {
                hwy::Prefetch(next.in + start + x);
                hn::Vec<Bytes> column[side];
                UNROLL
                for (int i = 0; i < side; ++i) column[i] = hn::LoadU(d, rows[i] + start + x);
                sort_network(OrderLanes{}, column);
                UNROLL
                for (int i = 0; i < side; ++i) hn::Store(column[i], d, sorted + i * stride + x);
            }
            for (int x = 0; x < count; x += lanes) {
                hwy::Prefetch(next.out + start + x);
                hn::Vec<Bytes> values[side][side];
                UNROLL
                for (int i = 0; i < side * side; ++i)
                    values[i / side][i % side] =
                        hn::LoadU(d, sorted + i % side * stride + x + i / side * step);
                select_median(OrderLanes{}, values);
                store(values[Radius][Radius], out, start + x, length);
            }
        }
    }
}

void median_band(ConstPixels src, Pixels dst, int radius, int top, int bottom) {
    if (radius == 1) return median_rows<1>(src, dst, top, bottom);
    if (radius == 2) return median_rows<2>(src, dst, top, bottom);
    uint16_t counts[levels];
    for (int byte = 0; byte < src.row_length(); ++byte)
        slide_median(src, dst, byte / src.channels, byte % src.channels, top, bottom, radius, counts, 1);
}

void morphology_band(ConstPixels src, Pixels dst, int radius, Extreme extreme, int top, int bottom) {
    const Bytes d;
    const auto pick = [least = extreme == Extreme::least](auto a, auto b)
                          HWY_ATTR { return least ? hn::Min(a, b) : hn::Max(a, b); };
    const int length = src.row_length(), step = src.channels, halo = radius * step;
    std::vector<uint8_t> storage(length + 2 * halo + row_slack);
    uint8_t* columns = storage.data();
    RowWindow window(src, radius, Border::replicate);
    for (int y = top; y < bottom; ++y) {
        window.move_to(y);
        const NextRows next(src, dst, y, radius);
        // Five taps serve both radii: with a radius of 1, the outer ones count twice.
        const uint8_t* rows[] = {window.row(-radius), window.row(-1), window.row(0), window.row(1),
                                 window.row(radius)};
        for (int x = -halo; x < length + halo; x += lanes) {
            hwy::Prefetch(next.in + x + halo);
            auto best = hn::LoadU(d, rows[0] + x);
            for (int i = 1; i < 5; ++i) best = pick(best, hn::LoadU(d, rows[i] + x));
            hn::StoreU(best, d, columns + halo + x);
        }
        for (int x = 0; x < length; x += lanes) {
            hwy::Prefetch(next.out + x);
            auto best = hn::LoadU(d, columns + halo + x);
            for (const int offset : {-halo, -step, step, halo})
                best = pick(best, hn::LoadU(d, columns + halo + x + offset));
            store(best, dst.row(y), x, length);
        }
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(median_band);
HWY_EXPORT(morphology_band);

void CpuBackend::median(ConstPixels src, Pixels dst, int radius) {
    for_each_band(src.size, radius, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(median_band)(src, dst, radius, top, bottom);
    });
}

void CpuBackend::morphology(ConstPixels src, Pixels dst, int radius, Extreme extreme) {
    for_each_band(src.size, radius, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(morphology_band)(src, dst, radius, extreme, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
