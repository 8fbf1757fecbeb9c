#pragma once

#include "gui/presenter.hpp"
#include "pipeline/run/site/site.hpp"

namespace framelane::gui {

/// The cells in which that many pictures of 16:9 are largest, row by row.
std::vector<Rect> grid_of(size_t count, Size room, int gap);

/// All cameras' pictures in one texture, since handing a texture from CUDA to OpenGL costs more than
/// filling it.
class Mosaic {
public:
    struct Tile {
        Rect cell, place;  ///< The picture keeps its shape, and so may not fill the cell.
        std::shared_ptr<const Frame> frame;
    };

    Mosaic(const Backend& backend, Log log) : backend_(backend.fork()), presenter_(backend, std::move(log)) {}

    /// Paints the cameras' new frames, as far as it gets in a few milliseconds. The others come first in the
    /// next call. Returns how many it has painted.
    int update(std::span<const CameraView> cameras, Size size);

    /// In the order of the cameras.
    const std::vector<Tile>& tiles() const { return tiles_; }
    const Presenter& presenter() const { return presenter_; }

private:
    void paint(Tile& tile, std::shared_ptr<const Frame> frame);

    std::unique_ptr<Backend> backend_;
    Presenter presenter_;
    Picture picture_;
    std::vector<Tile> tiles_;
    size_t next_ = 0;
};

}  // namespace framelane::gui
