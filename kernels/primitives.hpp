// The primitives that stages are made of. The CUDA and CPU backends give the same bytes for each, except
// where a comment says otherwise.
#pragma once

#include <memory>
#include <string>

#include "kernels/code_arguments.hpp"
#include "kernels/detect/cascade.hpp"
#include "kernels/detect/forest.hpp"
#include "kernels/detect/hog.hpp"
#include "kernels/detect/predictions.hpp"
#include "kernels/memory.hpp"
#include "kernels/operations.hpp"
#include "kernels/ops/bilateral.hpp"
#include "kernels/ops/components.hpp"
#include "kernels/ops/separable.hpp"

namespace framelane {

enum class Summand : uint8_t { values, squares };

/// Each enqueues work on its backend's queue. Unless stated, views are of equal size, do not overlap, and are
/// gray or colour alike.
class Primitives {
public:
    virtual ~Primitives() = default;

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

    /// Calls `op(x, y)` for each position, in any order. `ToneMap` and an antialiased `Letterbox` may differ
    /// by a level between backends, because only the GPU fuses its multiplications and additions.
    virtual void for_each_pixel(Size size, const PixelOp& op) = 0;
    virtual void for_each_tile(Size tiles, const TileOp& op) = 0;
    /// Covers the pixels that any of the regions holds, and those where `mask`, if there is one, is not zero.
    virtual void paint_regions(const CoverOp& op, std::span<const Region> regions, ConstPixels mask) = 0;

    // Users' kernels.

    /// What they are compiled for: "cpu", or a GPU's architecture such as "sm_90".
    virtual std::string code_target() const = 0;
    /// Loads a shared library or a cubin for good, and returns its `framelane_entry`. That serves every
    /// backend on the same device. Throws `Error`.
    virtual void* load_code(const std::string& file) = 0;
    virtual void run_code(void* entry, const CodeArguments& arguments) = 0;

    // Filters.

    /// On the CPU, `dst` may have three channels if chroma is halved along rows.
    virtual void yuv_to_rgba(const YuvPlanes<uint8_t>& src, Pixels dst) = 0;
    virtual void separable_filter(ConstPixels src, Pixels dst, const SeparableFilter& filter,
                                  Border border) = 0;
    /// The exact, rounded mean of each square of radius 0 to `max_window_radius`. `border` reflects or
    /// replicates.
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
    virtual void resize(ImageView<const uint16_t> plane, ImageView<uint16_t> dst) = 0;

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
    /// The sum may differ between backends in its last bits. Each backend repeats itself exactly.
    virtual void summarize(ImageView<const float> values, ValueSummary* result) = 0;
    /// The sum of each row and of each column.
    virtual void profiles(ConstPixels gray, uint32_t* rows, uint32_t* columns) = 0;
    /// From each row of `queries` to each row of `candidates`, which is equally long; query by query.
    virtual void distances(Metric metric, ImageView<const uint32_t> queries,
                           ImageView<const uint32_t> candidates, uint64_t* results) = 0;
    virtual void match_blocks(const BlockSearch& search) = 0;

    // Detection.

    /// Scores agree within 0.01 on an unscaled level: the GPU keeps descriptors in half precision.
    /// The scanner must not outlive this backend.
    virtual std::unique_ptr<HogScanner> make_hog_scanner(const HogPyramid& pyramid,
                                                         const HogTemplate& model) = 0;
    /// Lists the peaks that reach the threshold, in no order. `hits` has room for all.
    virtual void judge_peaks(const PeakSearch& search, std::span<HogHit> hits, int* count) = 0;
    /// Lists those of a gray mask with at least `min_area` pixels, in no order. There is room for
    /// `most_components`.
    virtual void find_components(ConstPixels mask, int min_area, Component* components, int* count) = 0;
    virtual void search_cascade(const CascadeSearch& search, const CascadeResult& result) = 0;
    /// Lists the items that reach the threshold, in no order. There is at least one item, and room for all.
    /// Scores that take an exponential may differ between backends in their last bits.
    virtual void list_candidates(const Predictions& predictions, float threshold, Candidate* candidates,
                                 int* count) = 0;

protected:
    virtual void run_transform(const Transform& transform) = 0;
};

}  // namespace framelane
