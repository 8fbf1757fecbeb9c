// The primitives that stages are made of. The CUDA and CPU backends give the same bytes for each, except
// where a comment says otherwise.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/detect/cascade.hpp"
#include "kernels/detect/forest.hpp"
#include "kernels/detect/hog.hpp"
#include "kernels/memory.hpp"
#include "kernels/operations.hpp"
#include "kernels/ops/bilateral.hpp"
#include "kernels/ops/separable.hpp"

namespace framelane {

/// A point in a backend's queue of work.
class Event {
public:
    virtual ~Event() = default;
    virtual bool reached() const = 0;
    virtual void wait() const = 0;
    /// Both have been reached, on the same backend.
    virtual double milliseconds_since(const Event& earlier) const = 0;
};
using Marker = std::shared_ptr<const Event>;

/// For libraries that work on the same GPU: a `CUcontext` and a `cudaStream_t`.
struct CudaHandles {
    int device;
    void* context;
    void* stream;
    size_t (*free_bytes)();  ///< Of the calling thread's current device.
};

enum class Summand : uint8_t { values, squares };

/// One in-order queue of work on one device, used by one thread at a time. Primitives enqueue and return;
/// the host may read a result once a later `mark` is reached. Unless stated, views are of equal size, do
/// not overlap, and are gray or colour alike.
///
/// Memory comes from the backend's own pool, and may be dropped while this backend still has work queued on
/// it. Whoever uses it on another backend keeps it until that work is done.
class Backend {
public:
    virtual ~Backend() = default;

    /// "cuda" or "cpu".
    virtual std::string_view name() const = 0;
    virtual std::string description() const = 0;
    virtual std::optional<CudaHandles> cuda_handles() const = 0;
    /// Another queue on the same device, for another thread.
    virtual std::unique_ptr<Backend> fork() const = 0;

    virtual Marker mark() = 0;
    void finish() { mark()->wait(); }

    // Memory.

    virtual MemoryPool& pool(Memory memory) = 0;

    template <class T = uint8_t>
    Image<T> image(Size size, int channels = 1, Memory memory = Memory::device) {
        const auto pitch = round_up<size_t>(sizeof(T) * size.width * channels, 64);
        Buffer buffer = pool(memory).take(pitch * size.height);
        return {{static_cast<T*>(buffer.get()), size, static_cast<ptrdiff_t>(pitch), channels},
                std::move(buffer)};
    }
    Image<uint8_t> image_like(ConstPixels other) { return image(other.size, other.channels); }

    template <class T>
    Array<T> array(size_t count, Memory memory = Memory::device) {
        Buffer buffer = pool(memory).take(count * sizeof(T));
        return {{static_cast<T*>(buffer.get()), count}, std::move(buffer)};
    }

    /// Copies between any two kinds of memory. Ordinary host memory, not from a pool, may be reused at once
    /// as a source.
    virtual void copy(ConstPixels src, Pixels dst) = 0;
    virtual void copy(const void* src, void* dst, size_t bytes) = 0;

    template <class T>
    Array<T> upload(std::span<const T> values) {
        auto uploaded = array<T>(values.size());
        copy(values.data(), uploaded.data(), values.size_bytes());
        return uploaded;
    }

    template <class T>
    Array<T> download(const Array<T>& values) {
        auto downloaded = array<T>(values.size(), Memory::host);
        copy(values.data(), downloaded.data(), values.size_bytes());
        return downloaded;
    }

    // Simple operations.

    /// `dst = function(src)` for each element. Where `mask` has a zero, `dst` keeps its value. `dst` may be
    /// a source.
    template <class F>
    void transform(F function, ImageView<const typename F::In> src, ImageView<typename F::Out> dst,
                   ConstPixels mask = {}) {
        run_transform(Unary<F>{function, src, dst, mask});
    }
    template <class F>
    void combine(F function, ImageView<const typename F::In> src, ImageView<const typename F::Other> other,
                 ImageView<typename F::Out> dst, ConstPixels mask = {}) {
        run_transform(Binary<F>{function, src, other, dst, mask});
    }

    /// Calls `op(x, y)` for each position, in any order. `ToneMap` may differ by a level between backends,
    /// because only the GPU fuses its multiplications and additions.
    virtual void for_each_pixel(Size size, const PixelOp& op) = 0;

    // Filters.

    virtual void yuv_to_rgba(const YuvPlanes<uint8_t>& src, Pixels dst) = 0;
    virtual void separable_filter(ConstPixels src, Pixels dst, const SeparableFilter& filter,
                                  Border border) = 0;
    /// The exact, rounded mean of each square of radius 1 to `max_direct_box_radius`.
    virtual void box_mean(ConstPixels src, Pixels dst, int radius, Border border) = 0;
    /// Reflects at the border.
    virtual void edge_filter(ConstPixels src, Pixels dst, EdgeFilter filter) = 0;
    /// Replicates at the border.
    virtual void median(ConstPixels src, Pixels dst, int radius) = 0;
    /// Over a square of radius 1 to `max_direct_morphology_radius`.
    virtual void morphology(ConstPixels src, Pixels dst, int radius, Extreme extreme) = 0;
    /// Reflects at the border.
    virtual void bilateral(ConstPixels src, Pixels dst, const BilateralFilter& filter) = 0;
    /// Gives each pixel its `edge_mark`, from Sobel derivatives that repeat the outermost pixels.
    virtual void mark_edges(ConstPixels gray, Pixels marks, int low, int high) = 0;
    /// Makes strong every weak edge that is connected to a strong one, and clears the others.
    virtual void trace_edges(Pixels marks) = 0;
    /// One step down a Gaussian pyramid, as OpenCV's `pyrDown`. `dst` has `half_size`.
    virtual void pyramid_down(ConstPixels src, Pixels dst) = 0;
    /// To any size, by the weights of `Footprint`.
    virtual void resize(ConstPixels src, Pixels dst) = 0;

    // Scans and reductions. Results may go to either kind of pooled memory.

    /// `dst(x, y)` sums one channel over all pixels up to and including that one. 32 bits wrap around.
    virtual void integral(ConstPixels src, int channel, ImageView<uint32_t> dst) = 0;
    virtual void integral(ConstPixels src, int channel, ImageView<uint64_t> dst, Summand summand) = 0;
    /// Writes 256 counts for a gray picture, or 256 each for red, green and blue.
    virtual void histogram(ConstPixels src, uint32_t* counts) = 0;
    /// Makes the 256-entry table that flattens a histogram.
    virtual void equalization_table(const uint32_t* counts, uint8_t* table) = 0;
    /// Finds Otsu's threshold, and makes the table that applies it as `Threshold` would.
    virtual void otsu_table(const uint32_t* counts, bool invert, int* level, uint8_t* table) = 0;
    /// Makes CLAHE's table for each tile.
    virtual void tile_tables(ConstPixels gray, TileGrid grid, uint8_t* tables) = 0;
    /// Blends the tables of the four nearest tiles, as `PackTileTables` left them.
    virtual void apply_tile_tables(ConstPixels gray, TileGrid grid, const uint32_t* corners, Pixels dst) = 0;
    /// Of the pixels where `mask` is not zero, or of all without one.
    virtual void statistics(ConstPixels gray, ConstPixels mask, Statistics* result) = 0;
    virtual void channel_sums(ConstPixels src, ChannelSums* result) = 0;
    /// The sum of each row and of each column.
    virtual void profiles(ConstPixels gray, uint32_t* rows, uint32_t* columns) = 0;
    /// From each row of `queries` to each row of `candidates`, which is equally long; query by query.
    virtual void distances(Metric metric, ImageView<const uint32_t> queries,
                           ImageView<const uint32_t> candidates, uint64_t* results) = 0;

    // Detection.

    /// Scores agree within 0.01 on an unscaled level: the GPU keeps descriptors in half precision.
    /// The scanner must not outlive this backend.
    virtual std::unique_ptr<HogScanner> make_hog_scanner(const HogPyramid& pyramid,
                                                         const HogTemplate& model) = 0;
    /// Lists the peaks that reach the threshold, in no order. `hits` has room for all.
    virtual void judge_peaks(const PeakSearch& search, std::span<HogHit> hits, int* count) = 0;
    virtual void search_cascade(const CascadeSearch& search, const CascadeResult& result) = 0;

protected:
    virtual void run_transform(const Transform& transform) = 0;
};

}  // namespace framelane
