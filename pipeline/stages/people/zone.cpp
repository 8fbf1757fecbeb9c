#include <fmt/format.h>

#include "pipeline/stages/people/class_choice.hpp"
#include "pipeline/stages/people/dropped_by_zone.hpp"
#include "pipeline/tracking/stays.hpp"

namespace framelane::stages {

struct Zone : ClassChoice {
    static constexpr StageInfo info{.name = "zone",
                                    .group = "People",
                                    .help =
                                        "Keeps or drops detections by where they are. After `track`, it "
                                        "tells who enters and leaves, and how long they stay.",
                                    .reports = "`occupancy`, the number of detections inside",
                                    .shape = Shape::polygon,
                                    .emits_events = true,
                                    .reads_detections = true,
                                    .synonyms = "area region polygon roi occupancy dwell crowd loiter"};

    enum class Keep : uint8_t { inside, outside, all };
    enum class Anchor : uint8_t { feet, centre };
    std::vector<double> polygon;
    Keep keep = Keep::inside;
    Anchor anchor = Anchor::feet;
    int limit = -1;
    double loiter = 0;

    static void declare(Params<Zone>& params) {
        params.add(&Zone::polygon, {.name = "polygon",
                                    .help = "The x and y of each corner. Without any, everything is inside.",
                                    .unit = "source px",
                                    .limits = {-max_side, max_side}});
        params.add(&Zone::keep, {.name = "keep",
                                 .help = "What later stages get to see. `all` only counts.",
                                 .choices = {"inside", "outside", "all"}});
        params.add(
            &Zone::anchor,
            {.name = "anchor",
             .help = "The point of a box that has to be inside: the middle of its lower edge, or its centre.",
             .choices = {"feet", "centre"}});
        params.add(
            &Zone::classes,
            classes_param("Those that it acts on. Others pass uncounted. Without any, it acts on all."));
        params.add(&Zone::limit, {.name = "limit",
                                  .help = "More than this many inside is `crowded`. -1 allows any number.",
                                  .limits = {-1, 100000},
                                  .slider = {-1, 30}});
        params.add(&Zone::loiter, {.name = "loiter",
                                   .help = "A longer stay is `loitering`. 0 allows any.",
                                   .unit = "s",
                                   .limits = {0, 1e7},
                                   .slider = {0, 300},
                                   .zero = "never"});
    }

    void prepare() {
        if (!polygon.empty() && (polygon.size() % 2 != 0 || polygon.size() < 6))
            throw UsageError(
                "a polygon is the x and y of at least three corners, such as polygon='0 0 100 0 50 80'");
        for (size_t i = 0; i < polygon.size(); i += 2) corners_.push_back({polygon[i], polygon[i + 1]});
    }

    static Needs needs() { return {.order = true, .results = true, .pixels = false}; }

    void run(Step& step) const {
        Gauge gauge{.is_zone = true};
        for (const Detection& detection : step.detections())
            if (is_inside(detection, step)) ++gauge.inside[detection.label];
        const int64_t occupancy = gauge.occupancy();

        std::vector<SceneEvent> events;
        Visits visits = visits_after(step, occupancy, events);
        for (SceneEvent& event : events) step.emit(std::move(event));
        if (limit >= 0) gauge.is_crowded = visits.crowding.is_crowded();
        gauge.closing_events = visits.stays.closing_events();
        step.show(std::move(gauge));
        step.remember(std::move(visits));

        drop_unwanted(step);
        step.report("occupancy", occupancy);
        if (!corners_.empty())
            step.draw({.points = corners_, .closed = true, .caption = fmt::format("{} inside", occupancy)});
    }

    void review(const Extent& extent, const Log& log) const { review_classes(extent, log); }

private:
    using Place = tracking::Stays::Place;

    struct Visits {
        tracking::Stays stays;
        tracking::Crowding crowding;
    };

    Visits visits_after(const Step& step, int64_t occupancy, std::vector<SceneEvent>& events) const {
        Visits visits = step.memory<Visits>() != nullptr ? *step.memory<Visits>() : Visits{};
        std::vector<tracking::Stays::Sighting> sightings;
        for (const Detection& detection : step.detections()) {
            if (!is_chosen(detection)) continue;
            if (detection.track)
                sightings.push_back({&detection, place_of(detection.box, step.source().size)});
            else if (loiter > 0)
                throw Error("loitering takes detections with ids; put 'track' before this stage");
        }
        visits.stays.advance(step.source(), sightings, loiter, events);
        if (visits.crowding.advance(step.source(), limit >= 0 && occupancy > limit))
            events.push_back(
                {.type = visits.crowding.is_crowded() ? SceneEvent::Type::crowded : SceneEvent::Type::cleared,
                 .occupancy = occupancy});
        return visits;
    }

    void drop_unwanted(Step& step) const {
        if (keep == Keep::all) return;
        const auto is_dropped = [&](const Detection& detection) {
            return is_chosen(detection) && is_inside(detection, step) != (keep == Keep::inside);
        };
        Annotations& found = step.annotations();
        const auto* earlier = found.attachments.find<DroppedByZone>();
        DroppedByZone dropped = earlier != nullptr ? *earlier : DroppedByZone{};
        std::ranges::copy_if(found.detections, std::back_inserter(dropped.detections), is_dropped);
        found.attachments.set(std::move(dropped));
        std::erase_if(found.detections, is_dropped);
        std::erase_if(found.unreported, is_dropped);
    }

    bool is_inside(const Detection& detection, const Step& step) const {
        return is_chosen(detection) && contains(anchor_of(detection.box, step.source().size));
    }

    /// The border is as wide as a line's dead band.
    Place place_of(const Box& box, Size frame) const {
        const Point at = anchor_of(box, frame);
        if (contains(at)) return Place::inside;
        const double band = box.height / 10;
        const std::array<Point, 4> around{
            {{at.x - band, at.y}, {at.x + band, at.y}, {at.x, at.y - band}, {at.x, at.y + band}}};
        return std::ranges::any_of(around, [&](Point near) { return contains(near); }) ? Place::at_border
                                                                                       : Place::outside;
    }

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
