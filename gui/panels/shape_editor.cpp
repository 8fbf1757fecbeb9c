#include "gui/panels/shape_editor.hpp"

namespace framelane::gui {
namespace {

Point between(Point a, Point b) {
    return {(a.x + b.x) / 2, (a.y + b.y) / 2};
}

/// A rectangle has its four corners, in order around it.
std::vector<Point> points_of(const StageSettings& stage, const Frame& frame, const Box& bounds) {
    const auto number = [&](size_t i) { return std::get<double>(stage.values[i]); };
    std::vector<Point> points;
    if (stage.type->shape == Shape::polygon) {
        const auto& list = std::get<std::vector<double>>(stage.values[0]);
        for (size_t i = 1; i < list.size(); i += 2) points.push_back({list[i - 1], list[i]});
        return points;
    }
    const Point first{number(0), number(1)}, second{number(2), number(3)};
    if (stage.type->shape == Shape::rectangle) {
        const double right = second.x > 0 ? first.x + second.x : bounds.right(),
                     bottom = second.y > 0 ? first.y + second.y : bounds.bottom();
        return {first, {right, first.y}, {right, bottom}, {first.x, bottom}};
    }
    // A line without a length stands for one that the stage chooses.
    const auto chosen = std::ranges::find(frame.outlines, stage.id, &Outline::stage_id);
    if (first != second || chosen == frame.outlines.end()) return {first, second};
    const Size size = frame.source().size;
    const Mapping to_frame = Mapping{}.showing(box_of(size), frame.source().first_size.value_or(size));
    for (const Point point : chosen->points) points.push_back(to_frame.to_picture(point));
    return points;
}

void store(StageSettings& stage, std::span<const Point> points) {
    std::vector<double> numbers;
    for (const Point point : points) numbers.insert(numbers.end(), {point.x, point.y});
    if (stage.type->shape == Shape::polygon) {
        stage.values[0] = numbers;
        return;
    }
    if (stage.type->shape == Shape::rectangle) {
        const Point a = points[0], b = points[2];
        numbers = {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
        if (std::min(numbers[2], numbers[3]) < 1) return;
    } else if (points[0] == points[1]) {
        return;
    }
    std::ranges::copy(numbers, stage.values.begin());
}

/// The dot that moves a rectangle or line as a whole, or adds a corner to a polygon's edge.
std::vector<Point> dots_of(Shape shape, std::span<const Point> points) {
    if (shape != Shape::polygon) return {between(points[0], points[points.size() / 2])};
    std::vector<Point> dots;
    for (size_t i = 0; i < points.size() && points.size() > 2; ++i)
        dots.push_back(between(points[i], points[(i + 1) % points.size()]));
    return dots;
}

std::optional<size_t> pointed_at(std::span<const Point> points, const Canvas& canvas) {
    for (size_t i = 0; i < points.size(); ++i)
        if (const ImVec2 at = canvas.at(points[i]), mouse = ImGui::GetMousePos();
            std::hypot(at.x - mouse.x, at.y - mouse.y) < em(0.6F))
            return i;
    return std::nullopt;
}

void draw_shape(Shape shape, std::span<const Point> points, const Canvas& canvas) {
    for (const Point point : points) canvas.list.PathLineTo(canvas.at(point));
    canvas.list.PathStroke(colors::outline, points.size() > 2 ? ImDrawFlags_Closed : 0, em(0.11F));
    for (const Point dot : dots_of(shape, points))
        canvas.list.AddCircleFilled(canvas.at(dot), em(0.22F), colors::outline);
    for (const Point point : points) {
        canvas.list.AddCircleFilled(canvas.at(point), em(0.34F), colors::canvas);
        canvas.list.AddCircle(canvas.at(point), em(0.34F), colors::outline, 0, em(0.11F));
    }
}

const char* instruction(Shape shape) {
    if (shape == Shape::polygon) return "Click to add corners. Esc finishes.";
    return shape == Shape::line ? "Drag to draw the line. Esc finishes."
                                : "Drag to draw the rectangle. Esc finishes.";
}

}  // namespace

bool ShapeEditor::edit(Session& session, const Canvas& source_canvas) {
    const Frame& frame = session.shown()->view;
    const auto drawn = std::ranges::find(session.document.chain, session.drawing, &StageSettings::id);
    // Lines and zones are in the first frame's pixels, and a rectangle in those of the frame at hand.
    const bool draws_rectangle =
        drawn != session.document.chain.end() && drawn->type->shape == Shape::rectangle;
    const Size size = frame.source().size;
    const Size own = draws_rectangle ? size : frame.source().first_size.value_or(size);
    const Canvas canvas{source_canvas.to_screen.showing(box_of(size), own)};
    const Box exact = rescaled(frame.mapping()->to_source(box_of(frame.size())), size, own);
    const Point low{std::ceil(exact.x - 1e-6), std::ceil(exact.y - 1e-6)};
    const Box bounds{low.x, low.y, std::max(std::floor(exact.right() + 1e-6) - low.x, 0.0),
                     std::max(std::floor(exact.bottom() + 1e-6) - low.y, 0.0)};
    const Point pointer{std::clamp(std::round(canvas.pointer().x), bounds.x, bounds.right()),
                        std::clamp(std::round(canvas.pointer().y), bounds.y, bounds.bottom())};
    if (!ImGui::IsItemActive()) stage_id_.clear();

    for (StageSettings& stage : session.document.chain) {
        const Shape shape = stage.type->shape;
        const bool is_drawn = stage.id == session.drawing;
        if (shape == Shape::none || !stage.enabled ||
            (!is_drawn && (shape == Shape::rectangle || !session.overlays.annotations ||
                           (draws_rectangle && frame.source().first_size.value_or(size) != size))))
            continue;

        std::vector<Point> points = points_of(stage, frame, bounds);
        const std::optional<size_t> corner = pointed_at(points, canvas);
        if (ImGui::IsItemHovered() && (corner || pointed_at(dots_of(shape, points), canvas)))
            ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        if (ImGui::IsItemClicked(ImGuiMouseButton_Left) && stage_id_.empty()) {
            held_at_ = pointer;
            grab(stage, points, canvas);
            if (stage_id_.empty() && is_drawn) begin_anew(stage, points, pointer);
        }
        if (ImGui::IsItemClicked(ImGuiMouseButton_Right) && corner && shape == Shape::polygon) {
            points.erase(points.begin() + *corner);
            store(stage, points);
        }
        if (stage.id == stage_id_) drag(stage, pointer, bounds);
        draw_shape(shape, points_of(stage, frame, bounds), canvas);
        if (is_drawn)
            canvas.caption({ImGui::GetWindowPos().x + em(0.5F), ImGui::GetWindowPos().y + em(1.5F)},
                           instruction(shape), colors::outline);
    }
    return !stage_id_.empty();
}

void ShapeEditor::grab(StageSettings& stage, std::vector<Point> points, const Canvas& canvas) {
    const std::vector<Point> dots = dots_of(stage.type->shape, points);
    const std::optional<size_t> dot = pointed_at(dots, canvas);
    held_ = pointed_at(points, canvas);
    if (!held_ && !dot) return;
    if (!held_ && stage.type->shape == Shape::polygon) {
        held_ = *dot + 1;
        points.insert(points.begin() + *held_, dots[*dot]);
    }
    stage_id_ = stage.id;
    points_ = std::move(points);
}

void ShapeEditor::begin_anew(const StageSettings& stage, std::vector<Point> points, Point pointer) {
    if (stage.type->shape == Shape::polygon)
        points.push_back(pointer);
    else
        std::ranges::fill(points, pointer);
    stage_id_ = stage.id;
    held_ = points.size() - 1;
    points_ = std::move(points);
}

void ShapeEditor::drag(StageSettings& stage, Point pointer, const Box& bounds) {
    std::vector<Point> points = points_;
    if (held_) {
        points[*held_] = pointer;
        if (stage.type->shape == Shape::rectangle) points = {pointer, {}, points_[(*held_ + 2) % 4], {}};
        return store(stage, points);
    }
    Point shift{pointer.x - held_at_.x, pointer.y - held_at_.y};
    for (const Point point : points_)
        shift = {std::max(std::min(shift.x, bounds.right() - point.x), bounds.x - point.x),
                 std::max(std::min(shift.y, bounds.bottom() - point.y), bounds.y - point.y)};
    for (Point& point : points) point = {std::round(point.x + shift.x), std::round(point.y + shift.y)};
    store(stage, points);
}

}  // namespace framelane::gui
