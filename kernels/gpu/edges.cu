// Derivative filters, and Canny's detector.
#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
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

/// Holds columns -1 to 4 of its word.
struct MarkEdges : Stencil<1, 2> {
    struct Row {
        int difference[6], smooth[6];
    };
    Size size;
    int low, high;

    __device__ Row prepare(const unsigned* words) const {
        Row row;
#pragma unroll
        for (int i = 0; i < 6; ++i) {
            const unsigned three = neighbour(words, i - 2);
            asm("dp4a.u32.s32 %0, %1, 0x0100ff, 0;" : "=r"(row.difference[i]) : "r"(three));
            row.smooth[i] = static_cast<int>(__dp4a(three, 0x010201U, 0U));
        }
        return row;
    }

    __device__ unsigned combine(const Row* window, int x, int y) const {
        const auto dx = [&](int i, int row) {
            return window[row].difference[i] + 2 * window[row + 1].difference[i] +
                   window[row + 2].difference[i];
        };
        const auto dy = [&](int i, int row) { return window[row + 2].smooth[i] - window[row].smooth[i]; };
        int strengths[3][6];
#pragma unroll
        for (int i = 0; i < 18; ++i) {
            const int row = i / 6, column = i % 6;
            const bool inside = static_cast<unsigned>(x + column - 1) < size.width &&
                                static_cast<unsigned>(y + row - 1) < size.height;
            strengths[row][column] = inside ? abs(dx(column, row)) + abs(dy(column, row)) : 0;
        }
        if (max(max(strengths[1][1], strengths[1][2]), max(strengths[1][3], strengths[1][4])) <= low)
            return 0;
        unsigned marks = 0;
#pragma unroll
        for (int i = 1; i <= 4; ++i)
            marks |= edge_mark(
                         dx(i, 1), dy(i, 1),
                         [&](int column, int row) { return strengths[row + 1][i + column]; }, low, high)
                     << 8 * (i - 1);
        return marks;
    }
};

// Hysteresis is a union-find over the weak pixels, so it needs no rounds that the host would have to count.
// The root of everything that touches a strong pixel is `anchored`.
struct Hysteresis {
    Pixels marks;
    int *parents, *weak_pixels, *weak_count;
};

constexpr int trace_threads = 256;

/// A thread looks at 16 pixels, since most runs of 16 hold no weak edge.
__global__ void list_weak_pixels(Hysteresis work) {
    core::await_earlier_work();
    const Pixels marks = work.marks;
    const int left = 16 * (blockIdx.x * blockDim.x + threadIdx.x), y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned weak = 0;
    if (y < marks.size.height && marks.aligned_to(16) && left + 16 <= marks.size.width) {
        const auto words = core::load_chunk<4>(reinterpret_cast<const unsigned*>(&marks(left, y)));
#pragma unroll
        for (int i = 0; i < 4; ++i)
            weak |= __dp4a(words.at[i] & ~(words.at[i] >> 1) & 0x01010101, 0x08040201U, 0U) << 4 * i;
    } else if (y < marks.size.height) {
        for (int x = left; x < min(left + 16, marks.size.width); ++x)
            weak |= (marks(x, y) == weak_edge ? 1 : 0) << (x - left);
    }
    __shared__ core::BlockScratch<int> scratch;
    __shared__ int first_slot;
    const auto slots = core::block_scan(__popc(weak), core::Sum{}, 0, scratch);
    if (core::thread_rank() == 0 && slots.total > 0) first_slot = atomicAdd(work.weak_count, slots.total);
    __syncthreads();
    for (int slot = slots.exclusive; weak != 0; weak &= weak - 1) {
        const int node = y * marks.size.width + left + __ffs(weak) - 1;
        work.weak_pixels[first_slot + slot++] = work.parents[node] = node;
    }
}

__global__ void link_weak_pixels(Hysteresis work) {
    core::await_earlier_work();
    const Size size = work.marks.size;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < *work.weak_count; i += gridDim.x * blockDim.x) {
        const int node = work.weak_pixels[i], x = node % size.width, y = node / size.width;
        unsigned earlier_weak = 0;
        bool touches_strong = false;
#pragma unroll
        for (int near = 0; near < 9; ++near) {
            const int column = x + near % 3 - 1, row = y + near / 3 - 1;
            const uint8_t mark = column >= 0 && row >= 0 && column < size.width && row < size.height
                                     ? work.marks(column, row)
                                     : no_edge;
            touches_strong |= mark == strong_edge;
            if (near < 4 && mark == weak_edge) earlier_weak |= 1 << near;
        }
        // Neighbours that touch each other are joined by their own threads, so one of them is enough.
        constexpr unsigned above_left = 1, above = 2, left = 8;
        if ((earlier_weak & above) != 0) earlier_weak = above;
        if ((earlier_weak & above_left) != 0) earlier_weak &= ~left;
        if (touches_strong) unite(work.parents, node, anchored);
        for (; earlier_weak != 0; earlier_weak &= earlier_weak - 1) {
            const int near = __ffs(earlier_weak) - 1;
            unite(work.parents, node, node + (near / 3 - 1) * size.width + near % 3 - 1);
        }
    }
}

__global__ void resolve_weak_pixels(Hysteresis work, unsigned* ticket) {
    core::await_earlier_work();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < *work.weak_count; i += gridDim.x * blockDim.x) {
        const int node = work.weak_pixels[i], width = work.marks.size.width;
        work.marks(node % width, node / width) =
            find_root(work.parents, node) == anchored ? strong_edge : no_edge;
    }
    if (core::arrives_last(ticket) && threadIdx.x == 0) *work.weak_count = 0;
}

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

void CudaBackend::mark_edges(ConstPixels gray, Pixels marks, int low, int high) {
    launch_stencil(stream(), MarkEdges{{}, gray.size, low, high}, gray, marks, Border::replicate);
}

void CudaBackend::trace_edges(Pixels marks) {
    const auto parents = array<int>(marks.size.area()), weak_pixels = array<int>(marks.size.area());
    const Hysteresis work{marks, parents.data(), weak_pixels.data(), reinterpret_cast<int*>(counters())};
    core::launch(list_weak_pixels, dim3(ceil_div(marks.size.width, 16 * 32), ceil_div(marks.size.height, 16)),
                 dim3(32, 16), 0, stream(), work);
    const int blocks = blocks_for(marks.size.area(), 4 * trace_threads, 8);
    core::launch(link_weak_pixels, blocks, trace_threads, 0, stream(), work);
    core::launch(resolve_weak_pixels, blocks, trace_threads, 0, stream(), work, workspace().ticket);
    check_launch();
}

}  // namespace framelane::gpu
