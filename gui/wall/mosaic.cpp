#include "gui/wall/mosaic.hpp"

#include "kernels/algorithms.hpp"

namespace framelane::gui {
namespace {

Rect fitted_into(const Rect& cell, Size size) {
    const double scale = std::min(1.0 * cell.width / size.width, 1.0 * cell.height / size.height);
    const auto scaled = [&](int length, int most) {
        return std::clamp(static_cast<int>(std::lround(scale * length)), 1, most);
    };
    const int width = scaled(size.width, cell.width), height = scaled(size.height, cell.height);
    return {cell.x + (cell.width - width) / 2, cell.y + (cell.height - height) / 2, width, height};
}

}  // namespace

std::vector<Rect> grid_of(size_t count, Size room, int gap) {
    const int all = static_cast<int>(count);
    const auto cell_width = [&](int columns) {
        return std::min(1.0 * room.width / columns, 16.0 / 9 * room.height / ceil_div(all, columns));
    };
    int columns = 1;
    for (int more = 2; more <= all; ++more)
        if (cell_width(more) > cell_width(columns)) columns = more;
    const int rows = ceil_div(all, columns), width = room.width / columns,
              height = std::min(room.height / rows, width * 3 / 4);
    const int top = (room.height - rows * height) / 2;
    std::vector<Rect> cells;
    cells.reserve(count);
    for (int i = 0; i < all; ++i)
        cells.push_back({i % columns * width + gap / 2, top + i / columns * height + gap / 2,
                         std::max(width - gap, 1), std::max(height - gap, 1)});
    return cells;
}

int Mosaic::update(std::span<const CameraView> cameras, Size size) {
    constexpr int gap = 4;
    constexpr std::chrono::milliseconds budget(12);
    if (size != picture_.size || cameras.size() != tiles_.size()) {
        picture_ = backend_->image(size, 4);
        tiles_.clear();
        for (const Rect& cell : grid_of(cameras.size(), size, gap)) tiles_.push_back({cell});
    }
    int painted = 0;
    const auto deadline = std::chrono::steady_clock::now() + budget;
    for (size_t left = tiles_.size(); left > 0 && std::chrono::steady_clock::now() < deadline; --left) {
        next_ = (next_ + 1) % tiles_.size();
        if (tiles_[next_].frame == cameras[next_].frame) continue;
        paint(tiles_[next_], cameras[next_].frame);
        ++painted;
    }
    if (painted == 0) return 0;
    backend_->finish();
    presenter_.present(picture_);
    return painted;
}

void Mosaic::paint(Tile& tile, std::shared_ptr<const Frame> frame) {
    tile.frame = std::move(frame);
    if (!tile.frame) return;
    Frame own = *tile.frame;
    tile.place = fitted_into(tile.cell, own.size());
    const Picture small = resized(*backend_, own.picture(*backend_), {tile.place.width, tile.place.height});
    backend_->copy(to_rgba(*backend_, small), picture_.crop(tile.place));
}

}  // namespace framelane::gui
