#pragma once

#include "gui/panels/canvas.hpp"
#include "gui/session.hpp"

namespace framelane::gui {

/// Lets the rectangles, lines and polygons of the chain be dragged on the picture.
class ShapeEditor {
public:
    /// The last item covers the picture, and `canvas` is that of the source frame. Returns whether it is
    /// using the mouse.
    bool edit(Session& session, const Canvas& canvas);

private:
    void grab(StageSettings& stage, std::vector<Point> points, const Canvas& canvas);
    void begin_anew(const StageSettings& stage, std::vector<Point> points, Point pointer);
    void drag(StageSettings& stage, Point pointer, const Box& bounds);

    std::string stage_id_;  // Of the shape in hand.
    std::vector<Point> points_;
    std::optional<size_t> held_;  // Nothing for the whole shape.
    Point held_at_;
};

}  // namespace framelane::gui
