#include <fmt/format.h>

#include "pipeline/stages/people/class_choice.hpp"

namespace framelane::stages {

struct Zone : ClassChoice {
    static constexpr StageInfo info{.name = "zone",
                                    .group = "People",
                                    .help = "Keeps or drops detections by where they are.",
                                    .reports = "`occupancy`, the number of detections inside",
                                    .shape = Shape::polygon,
                                    .reads_detections = true,
                                    .synonyms = "area region polygon roi occupancy"};

    enum class Keep : uint8_t { inside, outside, all };
    enum class Anchor : uint8_t { feet, centre };
    std::vector<double> polygon;
    Keep keep = Keep::inside;
    Anchor anchor = Anchor::feet;

    static void declare(Params<Zone>& params) {
        params.add(&Zone::polygon, {.name = "polygon",
                                    .help = "The x and y of each corner. Without any, everything is inside.",
                                    .unit = "source px",
                                    .limits = {-max_side, max_side}});
        params.add(&Zone::keep,
                   {.name = "keep", .help = "`all` only counts.", .choices = {"inside", "outside", "all"}});
        params.add(
            &Zone::anchor,
            {.name = "anchor",
             .help = "The point of a box that has to be inside: the middle of its lower edge, or its centre.",
             .choices = {"feet", "centre"}});
        params.add(
            &Zone::classes,
            classes_param("Those that it acts on. Others pass uncounted. Without any, it acts on all."));
    }

    void prepare() {
        if (!polygon.empty() && (polygon.size() % 2 != 0 || polygon.size() < 6))
            throw UsageError(
                "a polygon is the x and y of at least three corners, such as polygon='0 0 100 0 50 80'");
        for (size_t i = 0; i < polygon.size(); i += 2) corners_.push_back({polygon[i], polygon[i + 1]});
    }

    static Needs needs() { return {.results = true, .pixels = false}; }

    void run(Step& step) const {
        const auto is_inside = [&](const Detection& detection) {
            return is_chosen(detection) && contains(anchor_of(detection.box, step.source().size));
        };
        const int64_t occupancy = std::ranges::count_if(step.detections(), is_inside);
        const auto is_dropped = [&](const Detection& detection) {
            return keep != Keep::all && is_chosen(detection) &&
                   is_inside(detection) != (keep == Keep::inside);
        };
        std::erase_if(step.annotations().detections, is_dropped);
        std::erase_if(step.annotations().unreported, is_dropped);
        step.report("occupancy", occupancy);
        if (!corners_.empty())
            step.draw({.points = corners_, .closed = true, .caption = fmt::format("{} inside", occupancy)});
    }

    void review(const Extent& extent, const Log& log) const { review_classes(extent, log); }

private:
    /// Feet on the frame's lower edge belong to a polygon that ends there.
    Point anchor_of(const Box& box, Size frame) const {
        return anchor == Anchor::centre ? box.centre()
                                        : Point{box.centre().x, std::min(box.bottom(), frame.height - 0.5)};
    }

    /// By the even-odd rule. A point on a shared edge is in only one of two zones.
    bool contains(Point point) const {
        bool inside = corners_.empty();
        for (size_t i = 0; i < corners_.size(); ++i) {
            const Point a = corners_[i], b = corners_[(i + 1) % corners_.size()];
            if ((a.y > point.y) != (b.y > point.y) &&
                point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
                inside = !inside;
        }
        return inside;
    }

    std::vector<Point> corners_;
};

template const StageType& type_of<Zone>();

}  // namespace framelane::stages
