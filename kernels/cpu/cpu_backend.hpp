#pragma once

#include <functional>

#include "kernels/backend.hpp"
#include "kernels/cpu/targets.hpp"

namespace framelane::cpu {

/// Runs each primitive at once, on a team of threads. Each group of primitives is defined in the file named
/// after it, which Highway compiles once per instruction set.
class CpuBackend : public Backend {
public:
    struct Team;
    explicit CpuBackend(std::shared_ptr<Team> team);

    /// Calls `task(i)` for each i below `count`, in parallel.
    void for_each_task(int count, const std::function<void(int)>& task) const;
    /// Cuts a picture into bands and calls `band(top, bottom)` for each, in parallel. Where a band first has
    /// to read `overlap` rows of its neighbours, bands are made taller.
    void for_each_band(Size size, int overlap, const std::function<void(int, int)>& band) const;

    std::string_view name() const override { return "cpu"; }
    std::string description() const override;
    std::optional<CudaHandles> cuda_handles() const override { return std::nullopt; }
    std::unique_ptr<Backend> fork() const override;
    int host_threads() const override;
    EventPtr mark() override;
    void wait_for(const Event& event) override { event.wait(); }
    Work record(const Work& /*work*/) override { return nullptr; }
    MemoryPool& pool(Memory /*memory*/) override { return pool_; }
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

private:
    void run_transform(const Transform& transform) override;

    std::shared_ptr<Team> team_;
    MemoryPool pool_;
};

/// Of that many threads at most, or with 0, of one for each core.
std::shared_ptr<CpuBackend::Team> make_team(int threads);

/// Runs rows of the operations that color.cpp has loops for. Returns false for any other.
bool convert_colors(const PixelOp& op, int width, int top, int bottom);

}  // namespace framelane::cpu
