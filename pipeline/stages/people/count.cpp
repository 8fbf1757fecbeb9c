#include <fmt/format.h>

#include <utility>

#include "pipeline/stages/people/class_choice.hpp"
#include "pipeline/stages/people/drawn_shape.hpp"
#include "pipeline/stages/people/dropped_by_zone.hpp"
#include "pipeline/tracking/riders.hpp"

namespace framelane::stages {

struct Count : ClassChoice {
    static constexpr StageInfo info{.name = "count",
                                    .group = "People",
                                    .help =
                                        "Counts the tracks whose centres cross a line. If it is drawn from "
                                        "top to bottom, forward is rightwards. A bicycle or motorcycle "
                                        "counts once, with whoever rides it.",
                                    .reports =
                                        "`forward` and `backward` so far, and this frame's `crossings`, each "
                                        "with its `track` and `direction`",
                                    .shape = Shape::line,
                                    .reports_totals = true,
                                    .emits_events = true,
                                    .reads_detections = true,
                                    .synonyms = "line crossing tripwire counter gate"};

    double x1 = 0, y1 = 0, x2 = 0, y2 = 0, dead_band = 0;

    static void declare(Params<Count>& params) {
        const auto position = [](std::string_view name, std::string_view help) {
            return Param{.name = name,
                         .help = help,
                         .unit = "source px",
                         .limits = {-max_side, max_side},
                         .slider = {0, 1920}};
        };
        params.add(
            &Count::x1,
            position("x1",
                     "Of the line's start. With all four at 0, the line runs down the middle of the frame."));
        params.add(&Count::y1, position("y1", "Of its start."));
        params.add(&Count::x2, position("x2", "Of its end."));
        params.add(&Count::y2, position("y2", "Of its end."));
        params.add(&Count::dead_band, {.name = "dead_band",
                                       .help = "A track has changed sides once it is this far past the line. "
                                               "0 takes a tenth of its height.",
                                       .unit = "source px",
                                       .limits = {0, max_side},
                                       .slider = {0, 100},
                                       .zero = "automatic"});
        params.add(&Count::classes,
                   classes_param("Those to count, such as `car truck`. Without any, all are counted."));
    }

    void prepare() const {
        if (x1 == x2 && y1 == y2 && (x1 != 0 || y1 != 0))
            throw UsageError("the line's two ends are the same point");
    }

    static Needs needs() { return {.order = true, .results = true, .pixels = false}; }

    void run(Step& step) const {
        std::vector<SceneEvent> events;
        Tally tally = tally_after(step, events);
        std::vector<Record> crossings;
        for (SceneEvent& event : events) {
            const std::string direction = *event.is_forward ? "forward" : "backward";
            crossings.push_back({{"track", *event.track}, {"direction", direction}});
            step.emit(std::move(event));
        }
        look_for_dropped(step, tally);
        step.show({.forward = tally.forward, .backward = tally.backward});
        step.report("forward", tally.forward);
        step.report("backward", tally.backward);
        step.report("crossings", std::move(crossings));
        step.draw({.points = {tally.line.start, tally.line.end},
                   .caption = fmt::format("{} forward, {} backward", tally.forward, tally.backward)});
        step.draw({.points = tally.line.forward_arrow(step.source().size.height / 20.0)});
        step.set_state(std::move(tally));
    }

    void preroll(Step& step) const {
        std::vector<SceneEvent> unread;
        step.set_state(tally_after(step, unread));
    }

    void diagnose(const InputExtent& extent, const Log& log) const {
        diagnose_classes(extent, log);
        constexpr int64_t several_people = 50;
        if (dropped_at_line_ >= (extent.is_final ? 1 : several_people))
            log.warn(
                "nothing is counted, because a zone before it drops whoever comes to the line; set that "
                "zone's keep=all");
    }

private:
    struct Place {
        double along = 0;   ///< From 0 at the line's start to 1 at its end.
        double beyond = 0;  ///< In pixels, forwards.
    };

    struct Line {
        Point start, end;

        bool operator==(const Line&) const = default;

        Place place_of(Point point) const {
            const double dx = end.x - start.x, dy = end.y - start.y, x = point.x - start.x,
                         y = point.y - start.y;
            return {(x * dx + y * dy) / (dx * dx + dy * dy), (x * dy - y * dx) / std::hypot(dx, dy)};
        }

        /// From the middle of the line, in one stroke.
        std::vector<Point> forward_arrow(double length) const {
            const double scale = length / std::hypot(end.x - start.x, end.y - start.y);
            const Point along{scale * (end.x - start.x), scale * (end.y - start.y)};
            const auto at = [&](double ahead, double aside) {
                return Point{(start.x + end.x) / 2 + ahead * along.y + aside * along.x,
                             (start.y + end.y) / 2 - ahead * along.x + aside * along.y};
            };
            return {at(0, 0), at(1, 0), at(0.65, 0.25), at(0.65, -0.25), at(1, 0)};
        }
    };

    struct Walker {
        int64_t track = 0;
        int side = 0;  ///< Where it last was beyond the dead band.
        Place last;
        bool passed_between_ends = false;
        double seen_at = 0;
        double crossed_at = -std::numeric_limits<double>::infinity();
    };

    struct Tally {
        Line line;
        std::vector<Walker> walkers;  ///< In the order of their tracks. Every frame copies them.
        int64_t forward = 0, backward = 0;
        tracking::Riders riders;
    };

    Tally tally_after(const Step& step, std::vector<SceneEvent>& crossings) const {
        constexpr double seconds_to_remember = 600;
        const SourceFrame& source = step.source();
        const Line line = line_in(source);
        Tally tally = step.state<Tally>() != nullptr ? *step.state<Tally>() : Tally{};
        // Sides of another line mean nothing here: who is passed over by the line has not crossed it.
        if (std::exchange(tally.line, line) != line) tally.walkers.clear();
        std::erase_if(tally.walkers, [&](const Walker& walker) {
            return walker.seen_at < source.time - seconds_to_remember;
        });

        std::vector<Detection> chosen;
        std::ranges::copy_if(step.detections(), std::back_inserter(chosen),
                             [&](const Detection& detection) { return is_chosen(detection); });
        if (std::ranges::any_of(chosen, [](const Detection& detection) { return !detection.track; }))
            throw Error("these detections have no ids; put 'track' before this stage");
        tally.riders.advance(chosen, source.time);

        for (const Detection& detection : chosen) {
            auto walker = std::ranges::lower_bound(tally.walkers, *detection.track, {}, &Walker::track);
            if (walker == tally.walkers.end() || walker->track != detection.track)
                walker = tally.walkers.insert(walker, {*detection.track});
            walker->seen_at = source.time;
            if (!follow(*walker, line.place_of(detection.box.centre()),
                        dead_band > 0 ? dead_band : detection.box.height / 10))
                continue;
            const bool is_counted = follows_a_companion(*walker, tally);
            walker->crossed_at = source.time;
            if (is_counted) continue;
            crossings.push_back({SceneEvent::Type::crossing, detection.track,
                                 tally.riders.label_of(detection), walker->side > 0});
            ++(walker->side > 0 ? tally.forward : tally.backward);
        }
        return tally;
    }

    /// Of a cycle and its riders, the first to cross counts for all.
    static bool follows_a_companion(const Walker& walker, const Tally& tally) {
        return std::ranges::any_of(tally.riders.companions_of(walker.track), [&](int64_t track) {
            const auto other = std::ranges::find(tally.walkers, track, &Walker::track);
            return other != tally.walkers.end() && other->side == walker.side &&
                   other->crossed_at > walker.crossed_at;
        });
    }

    void look_for_dropped(Step& step, const Tally& tally) const {
        const auto* dropped = step.annotations().attachments.find<DroppedByZone>();
        const auto is_at_line = [&](const Detection& detection) {
            const Place place = tally.line.place_of(detection.box.centre());
            return is_chosen(detection) && place.along >= 0 && place.along <= 1 &&
                   std::abs(place.beyond) <= detection.box.width / 2;
        };
        if (tally.forward + tally.backward > 0)
            dropped_at_line_ = 0;
        else if (dropped != nullptr)
            dropped_at_line_ += std::ranges::count_if(dropped->detections, is_at_line);
    }

    Line line_in(const SourceFrame& frame) const {
        const double middle = std::floor(frame.size.width / 2.0);
        if (x1 == x2 && y1 == y2) return {{middle, 0}, {middle, 1.0 * frame.size.height}};
        const std::vector<Point> ends = placed_in(frame, {{x1, y1}, {x2, y2}}, "line");
        return {ends[0], ends[1]};
    }

    /// Returns whether it has now crossed.
    static bool follow(Walker& walker, Place now, double band) {
        const Place before = std::exchange(walker.last, now);
        if ((before.beyond > 0) != (now.beyond > 0)) {
            const double along =
                std::lerp(before.along, now.along, before.beyond / (before.beyond - now.beyond));
            walker.passed_between_ends = along >= 0 && along <= 1;
        }
        if (std::abs(now.beyond) <= band) return false;
        const int side = now.beyond > 0 ? 1 : -1;
        return std::exchange(walker.side, side) == -side && walker.passed_between_ends;
    }

    mutable int64_t dropped_at_line_ = 0;  // No frame's result depends on it.
};

template const StageType& type_of<Count>();

}  // namespace framelane::stages
