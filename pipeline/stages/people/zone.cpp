#include <fmt/format.h>

#include "pipeline/detection/other_classes.hpp"
#include "pipeline/stages/people/class_choice.hpp"
#include "pipeline/stages/people/drawn_shape.hpp"
#include "pipeline/stages/people/dropped_by_zone.hpp"
#include "pipeline/tracking/stays.hpp"

namespace framelane::stages {

struct Zone : ClassChoice {
    static constexpr StageInfo info{
        .name = "zone",
        .group = "People",
        .help =
            "Counts the detections in an area. After `track`, it tells who "
            "enters and leaves, and how long they stay.",
        .reports =
            "`occupancy`, the number of stays that have not ended, and of detections without a track inside",
        .shape = Shape::polygon,
        .emits_events = true,
        .reads_detections = true,
        .synonyms = "area region polygon roi occupancy dwell crowd loiter"};

    enum class Keep : uint8_t { inside, outside, all };
    enum class Anchor : uint8_t { feet, centre };
    std::vector<double> polygon;
    Keep keep = Keep::all;
    Anchor anchor = Anchor::feet;
    int limit = -1;
    double loiter = 0;

    static void declare(Params<Zone>& params) {
        params.add(&Zone::polygon, {.name = "polygon",
                                    .help = "The x and y of each corner. Without any, everything is inside.",
                                    .unit = "source px",
                                    .limits = {-max_side, max_side}});
        params.add(
            &Zone::keep,
            {.name = "keep",
             .help = "Which detections later stages get to see. The others are neither counted nor hidden.",
             .choices = {"inside", "outside", "all"},
             .is_always_stated = true});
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
        const Area area{placed_in(step.source(), corners_, "zone"), step.source().size, anchor};
        Visits visits = step.state<Visits>() != nullptr ? *step.state<Visits>() : Visits{};
        std::vector<SceneEvent> events;
        visits.stays.advance(step.source(), sightings_in(step, area), loiter, events);

        // A stay outlasts the detector's blinking. A box without a track has none, and counts as it comes.
        CounterState counter_state{.is_zone = true,
                                   .inside = visits.stays.by_label(),
                                   .closing_events = visits.stays.closing_events()};
        for (const Detection& detection : step.detections())
            if (!detection.track && is_chosen(detection) && area.holds(detection.box))
                ++counter_state.inside[detection.label];
        const int64_t occupancy = counter_state.occupancy();
        if (visits.crowding.advance(step.source(), limit >= 0 && occupancy > limit))
            events.push_back(
                {.type = visits.crowding.is_crowded() ? SceneEvent::Type::crowded : SceneEvent::Type::cleared,
                 .occupancy = occupancy});
        if (limit >= 0) counter_state.is_crowded = visits.crowding.is_crowded();

        for (SceneEvent& event : events) step.emit(std::move(event));
        step.show(std::move(counter_state));
        step.set_state(std::move(visits));
        drop_unwanted(step, area);
        step.report("occupancy", occupancy);
        if (!corners_.empty())
            step.draw(
                {.points = area.corners, .closed = true, .caption = fmt::format("{} inside", occupancy)});
    }

    void diagnose(const InputExtent& extent, const Log& log) const { diagnose_classes(extent, log); }

private:
    using Place = tracking::Stays::Place;

    struct Visits {
        tracking::Stays stays;
        tracking::Crowding crowding;
    };

    /// The zone in one frame.
    struct Area {
        std::vector<Point> corners;
        Size frame;
        Anchor anchor;

        bool holds(const Box& box) const { return contains(anchor_of(box)); }

        /// The border is as wide as a line's dead band.
        Place place_of(const Box& box) const {
            const Point at = anchor_of(box);
            if (contains(at)) return Place::inside;
            const double band = box.height / 10;
            const std::array<Point, 4> around{
                {{at.x - band, at.y}, {at.x + band, at.y}, {at.x, at.y - band}, {at.x, at.y + band}}};
            return std::ranges::any_of(around, [&](Point near) { return contains(near); }) ? Place::at_border
                                                                                           : Place::outside;
        }

        /// Feet on the frame's lower edge belong to a polygon that ends there.
        Point anchor_of(const Box& box) const {
            return anchor == Anchor::centre
                       ? box.centre()
                       : Point{box.centre().x, std::min(box.bottom(), frame.height - 0.5)};
        }

        bool contains(Point point) const { return corners.empty() || polygon_contains(corners, point); }
    };

    std::vector<tracking::Stays::Sighting> sightings_in(const Step& step, const Area& area) const {
        std::vector<tracking::Stays::Sighting> sightings;
        for (const Detection& detection : step.detections()) {
            if (!is_chosen(detection)) continue;
            if (detection.track)
                sightings.push_back({&detection, area.place_of(detection.box)});
            else if (loiter > 0)
                throw Error("loitering takes detections with ids; put 'track' before this stage");
        }
        return sightings;
    }

    void drop_unwanted(Step& step, const Area& area) const {
        if (keep == Keep::all) return;
        const auto is_dropped = [&](const Detection& detection) {
            return is_chosen(detection) && area.holds(detection.box) != (keep == Keep::inside);
        };
        Annotations& found = step.annotations();
        const auto* earlier = found.attachments.find<DroppedByZone>();
        DroppedByZone dropped = earlier != nullptr ? *earlier : DroppedByZone{};
        std::ranges::copy_if(found.detections, std::back_inserter(dropped.detections), is_dropped);
        found.attachments.set(std::move(dropped));
        std::erase_if(found.detections, is_dropped);
        std::erase_if(found.tentative, is_dropped);
        // `track` may take these up, and their labels say nothing of what they are.
        if (const auto* others = found.attachments.find<OtherClasses>()) {
            OtherClasses left = *others;
            std::erase_if(left.detections, [&](const Detection& other) {
                return area.holds(other.box) != (keep == Keep::inside);
            });
            found.attachments.set(std::move(left));
        }
    }

    std::vector<Point> corners_;
};

template const StageType& type_of<Zone>();

}  // namespace framelane::stages
