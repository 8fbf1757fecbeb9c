// Derivative filters, and the hysteresis of Canny's detector.
#include "kernels/gpu/per_pixel.cuh"
#include "kernels/gpu/stencil.cuh"
#include "kernels/gpu/union_find.cuh"

namespace framelane::gpu {
namespace {

template <int Channels, EdgeFilter Filter>
struct Derivative : Stencil<Channels, 1> {
    struct Row {
        Lanes left, centre, right;
    };

    __device__ Row prepare(const unsigned* words) const {
        return {Lanes::of(this->neighbour(words, -1)), Lanes::of(words[0]),
                Lanes::of(this->neighbour(words, 1))};
    }

    __device__ static Lanes smooth(Lanes a, Lanes b, Lanes c) { return a + b * 2 + c; }
    __device__ static Lanes gap(Lanes a, Lanes b) { return lane_max(a, b) - lane_min(a, b); }
    __device__ static unsigned saturated(Lanes value) { return lane_min(value, Lanes::all(255)).low_bytes(); }

    __device__ unsigned combine(const Row* window) const {
        const Row &above = window[0], &here = window[1], &below = window[2];
        if (Filter == EdgeFilter::laplacian)
            return saturated(gap(above.centre + below.centre + here.left + here.right, here.centre * 4));
        const Lanes dx =
            gap(smooth(above.left, here.left, below.left), smooth(above.right, here.right, below.right));
        const Lanes dy =
            gap(smooth(above.left, above.centre, above.right), smooth(below.left, below.centre, below.right));
        if (Filter != EdgeFilter::sobel_magnitude) return saturated(Filter == EdgeFilter::sobel_x ? dx : dy);
        // The root of a whole number is never near enough to a half for the approximation to show.
        const auto length = [&](int i) {
            return __float2int_rn(fast_sqrt(static_cast<float>(dx[i] * dx[i] + dy[i] * dy[i])));
        };
        return pack_saturated(length(0), length(1), length(2), length(3));
    }
};

// Hysteresis is a union-find over the weak pixels, so it needs no rounds that the host would have to count.
// The root of everything that touches a strong pixel is `anchored`.
enum class TracePass : uint8_t { start, link, resolve };

/// Looks at 16 pixels, since most runs of 16 hold no weak edge.
template <TracePass Pass>
struct Trace {
    Pixels marks;
    int* parents;

    __device__ void link(int x, int y, int node) const {
        for (int i = 0; i < 9; ++i) {
            const int column = x + i % 3 - 1, row = y + i / 3 - 1;
            if (column < 0 || row < 0 || column >= marks.size.width || row >= marks.size.height) continue;
            const uint8_t mark = marks(column, row);
            if (mark == strong_edge) unite(parents, node, anchored);
            if (mark == weak_edge && i < 4) unite(parents, node, row * marks.size.width + column);
        }
    }

    __device__ void operator()(int run, int y) const {
        const int left = 16 * run, right = min(left + 16, marks.size.width);
        if (marks.aligned_to(16) && right - left == 16) {
            const uint4 v = *reinterpret_cast<const uint4*>(&marks(left, y));
            const auto weak = [](unsigned word) { return word & ~(word >> 1) & 0x01010101; };
            if ((weak(v.x) | weak(v.y) | weak(v.z) | weak(v.w)) == 0) return;
        }
        for (int x = left; x < right; ++x) {
            if (marks(x, y) != weak_edge) continue;
            const int node = y * marks.size.width + x;
            if (Pass == TracePass::start) parents[node] = node;
            if (Pass == TracePass::link) link(x, y, node);
            if (Pass == TracePass::resolve)
                marks(x, y) = find_root(parents, node) == anchored ? strong_edge : no_edge;
        }
    }
};

}  // namespace

void CudaBackend::edge_filter(ConstPixels src, Pixels dst, EdgeFilter filter) {
    with_channels(src, [&](auto channels) {
        const auto launch = [&](auto op) { launch_stencil(stream(), op, src, dst, Border::reflect); };
        switch (filter) {
            case EdgeFilter::sobel_magnitude:
                return launch(Derivative<channels, EdgeFilter::sobel_magnitude>{});
            case EdgeFilter::sobel_x: return launch(Derivative<channels, EdgeFilter::sobel_x>{});
            case EdgeFilter::sobel_y: return launch(Derivative<channels, EdgeFilter::sobel_y>{});
            case EdgeFilter::laplacian: return launch(Derivative<channels, EdgeFilter::laplacian>{});
        }
    });
}

void CudaBackend::trace_edges(Pixels marks) {
    const auto parents = array<int>(marks.size.area());
    const Size runs{ceil_div(marks.size.width, 16), marks.size.height};
    launch_per_pixel(stream(), runs, Trace<TracePass::start>{marks, parents.data()});
    launch_per_pixel(stream(), runs, Trace<TracePass::link>{marks, parents.data()});
    launch_per_pixel(stream(), runs, Trace<TracePass::resolve>{marks, parents.data()});
}

}  // namespace framelane::gpu
