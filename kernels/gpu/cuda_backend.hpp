#pragma once

#include <cuda_runtime_api.h>

#include "kernels/backend.hpp"
#include "kernels/core/grid_workspace.hpp"

namespace framelane::gpu {

/// Throws `Error` unless `status` is success.
void check(cudaError_t status);
inline void check_launch() {
    check(cudaGetLastError());
}

/// A CUDA stream with its memory. Each group of primitives is defined in the .cu file named after it.
class CudaBackend final : public Backend {
public:
    struct Resources;
    class Spares;

    explicit CudaBackend(int device, std::weak_ptr<Spares> spares = {});
    ~CudaBackend() override;
    CudaBackend(const CudaBackend&) = delete;
    CudaBackend& operator=(const CudaBackend&) = delete;

    /// Also makes this backend's GPU the calling thread's current one.
    cudaStream_t stream() const;
    core::GridWorkspace workspace() const;
    /// How many blocks should share `items`: enough to fill the GPU, but no idle ones.
    int blocks_for(int64_t items, int items_per_block, int blocks_per_multiprocessor) const;

    std::string_view name() const override { return "cuda"; }
    std::string description() const override;
    std::optional<CudaHandles> cuda_handles() const override;
    std::unique_ptr<Backend> fork() const override;
    void recycle_forks() override;
    int host_threads() const override;
    EventPtr mark() override;
    EventPtr mark_whole_device() override;
    void wait_for(const Event& event) override;
    Work record(const Work& work) override;
    MemoryPool& pool(Memory memory) override;
    void copy(ConstPixels src, Pixels dst) override;
    void copy(const void* src, void* dst, size_t bytes) override;

    void for_each_pixel(Size size, const PixelOp& op) override;
    void for_each_tile(Size tiles, const TileOp& op) override;
    void paint_regions(const CoverOp& op, std::span<const Region> regions, ConstPixels mask) override;
    std::string code_target() const override;
    void* load_code(const std::string& file) override;
    void run_code(void* entry, const CodeArguments& arguments) override;
    void yuv_to_rgba(const YuvPlanes<uint8_t>& src, Pixels dst) override;
    void separable_filter(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border) override;
    void box_mean(ConstPixels src, Pixels dst, int radius, Border border) override;
    void edge_filter(ConstPixels src, Pixels dst, EdgeFilter filter) override;
    void median(ConstPixels src, Pixels dst, int radius) override;
    void morphology(ConstPixels src, Pixels dst, int radius, Extreme extreme) override;
    void bilateral(ConstPixels src, Pixels dst, const BilateralFilter& filter) override;
    void mark_edges(ConstPixels gray, Pixels marks, int low, int high) override;
    void trace_edges(Pixels marks) override;
    void pyramid_down(ConstPixels src, Pixels dst) override;
    void resize(ConstPixels src, Pixels dst) override;
    void resize(ImageView<const uint16_t> plane, ImageView<uint16_t> dst) override;
    void integral(ConstPixels src, int channel, ImageView<uint32_t> dst) override;
    void integral(ConstPixels src, int channel, ImageView<uint64_t> dst, Summand summand) override;
    void histogram(ConstPixels src, uint32_t* counts) override;
    void equalization_table(const uint32_t* counts, uint8_t* table) override;
    void otsu_table(const uint32_t* counts, bool invert, int* level, uint8_t* table) override;
    void tile_tables(ConstPixels gray, TileGrid grid, uint8_t* tables) override;
    void apply_tile_tables(ConstPixels gray, TileGrid grid, const uint32_t* corners, Pixels dst) override;
    void statistics(ConstPixels gray, ConstPixels mask, Statistics* result) override;
    void channel_sums(ConstPixels src, ChannelSums* result) override;
    void summarize(ImageView<const float> values, ValueSummary* result) override;
    void profiles(ConstPixels gray, uint32_t* rows, uint32_t* columns) override;
    void distances(Metric metric, ImageView<const uint32_t> queries, ImageView<const uint32_t> candidates,
                   uint64_t* results) override;
    void match_blocks(const BlockSearch& search) override;
    std::unique_ptr<HogScanner> make_hog_scanner(const HogPyramid& pyramid,
                                                 const HogTemplate& model) override;
    void judge_peaks(const PeakSearch& search, std::span<HogHit> hits, int* count) override;
    void find_components(ConstPixels mask, int min_area, Component* components, int* count) override;
    void search_cascade(const CascadeSearch& search, const CascadeResult& result) override;
    void list_candidates(const Predictions& predictions, float threshold, Candidate* candidates,
                         int* count) override;

    /// Counters that every launch finds zero and leaves so, which spares it a memset.
    static constexpr int counter_count = 3 * levels;
    unsigned* counters() const;

private:
    void run_transform(const Transform& transform) override;

    int device_;
    int multiprocessors_ = 0;
    std::shared_ptr<Spares> spares_of_forks_;
    std::weak_ptr<Spares> spares_;
    std::unique_ptr<Resources> own_;
};

}  // namespace framelane::gpu
