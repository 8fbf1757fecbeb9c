#include "kernels/detect/cascade.hpp"

#include "kernels/algorithms.hpp"
#include "kernels/error.hpp"

namespace framelane {

CascadeScanner::CascadeScanner(Backend& backend, const CascadeModel& model, Size picture,
                               std::span<const float> scales, bool groups)
    : stages_(backend.upload<CascadeStage>(model.stages)),
      stumps_(backend.upload<CascadeStump>(model.stumps)) {
    constexpr int64_t max_sheet_pixels = 1 << 29;
    int windows = 0;
    // Levels fill shelves from the largest on. The first row and column stay free, for the integral image.
    Rect shelf{1, 1, 0, 0};
    for (const float scale : scales) {
        const auto shrink = [&](int length) {
            return static_cast<int>(std::lrint(std::min(static_cast<float>(length) / scale, 1e8F)));
        };
        const Size size{shrink(picture.width), shrink(picture.height)};
        if (size.width < model.window.width || size.height < model.window.height) continue;
        if (shelf.x + shelf.width + size.width > sheet_.width)
            shelf = {1, shelf.y + shelf.height, 0, size.height};
        sheet_ = {std::max(sheet_.width, size.width + 1), shelf.y + shelf.height};
        if (sheet_.area() > max_sheet_pixels || sheet_.height > 200'000)
            throw Error("the search would cover too many pixels; raise min_height or scale");

        const int stride = scale >= 2 ? 1 : 2;
        const Size count{(size.width - model.window.width) / stride + 1,
                         (size.height - model.window.height) / stride + 1};
        levels_.push_back(
            {windows, {shelf.x + shelf.width, shelf.y, size.width, size.height}, count, stride, scale});
        windows += static_cast<int>(count.area());
        shelf.width += size.width;
    }
    if (!levels_.empty()) device_levels_ = backend.upload<CascadeLevel>(levels_);
    search_ = {{},
               device_levels_.data(),
               stages_.data(),
               stumps_.data(),
               static_cast<int>(levels_.size()),
               static_cast<int>(stages_.size()),
               windows,
               model.window,
               groups};
}

CascadeResult CascadeScanner::scan(Backend& backend, ConstPixels gray) const {
    CascadeResult result{backend.array<CascadeCluster>(CascadeSearch::max_hits, Memory::host),
                         backend.array<CascadeResult::Counts>(1, Memory::host)};
    if (levels_.empty()) {
        result.counts[0] = {};
        return result;
    }
    const Picture sheet = backend.image(sheet_);
    fill(backend, sheet, 0);
    for (const CascadeLevel& level : levels_)
        backend.for_each_pixel(level.on_sheet.size(), SampleBilinear::make(gray, sheet.crop(level.on_sheet)));
    const auto sums = backend.image<uint32_t>(sheet_);
    backend.integral(sheet, 0, sums);
    CascadeSearch search = search_;
    search.sums = sums;
    backend.search_cascade(search, result);
    return result;
}

}  // namespace framelane
