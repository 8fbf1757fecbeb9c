#include "pipeline/run/headless/tamper_watch.hpp"

#include <utility>

namespace framelane {
namespace {

constexpr Size thumbnail_size{320, 180};

/// The share of the pixels that lie on an edge. It leaves out the top and the bottom, where cameras write
/// their name and the time.
double detail_of(const Picture& gray) {
    constexpr int edge = 12, margin = thumbnail_size.height / 8;
    int edges = 0, all = 0;
    for (int y = margin; y < gray.size.height - margin; ++y)
        for (int x = 1; x < gray.size.width - 1; ++x, ++all)
            edges += std::abs(4 * gray(x, y) - gray(x - 1, y) - gray(x + 1, y) - gray(x, y - 1) -
                              gray(x, y + 1)) > edge
                         ? 1
                         : 0;
    return 1.0 * edges / all;
}

/// An encoder goes on refining a picture that stands still, by less than a sensor's noise changes a live one.
bool is_same_picture(const Picture& one, const Picture& other) {
    constexpr int most_difference = 6;
    constexpr double most_mean_difference = 0.35;
    int sum = 0;
    for (int y = 0; y < one.size.height; ++y)
        for (int x = 0; x < one.size.width; ++x) {
            const int difference = std::abs(one(x, y) - other(x, y));
            if (difference > most_difference) return false;
            sum += difference;
        }
    return sum <= most_mean_difference * static_cast<double>(one.size.area());
}

}  // namespace

void TamperWatch::Alarm::advance(bool has_cause, const SourceFrame& frame, std::vector<SceneEvent>& events) {
    if (has_cause == is_on) return differs_since.reset();
    if (!differs_since) differs_since = frame.time;
    if (frame.time - *differs_since < (is_on ? seconds_to_end : seconds_to_begin)) return;
    is_on = has_cause;
    if (is_on) began = *differs_since;
    SceneEvent& event = events.emplace_back(SceneEvent{is_on ? begins : ends});
    event.place_at(frame);
    event.seconds = (is_on ? frame.time : *differs_since) - began;
    differs_since.reset();
}

Picture TamperWatch::thumbnail_of(const SourceFrame& frame) {
    Backend& backend = *backend_;
    const Picture luma = frame.make_luma(backend);
    Picture small = copied(backend, resized(backend, luma, thumbnail_size), Memory::host);
    backend.finish();
    return small;
}

std::vector<SceneEvent> TamperWatch::add(const SourceFrame& frame) {
    constexpr double interval = 0.5, seconds_of_memory = 60, least_detail = 0.002, least_share = 0.1;
    if (!frame.has_pixels() || (last_look_ && frame.time < *last_look_ + interval)) return {};
    // An outage counts toward neither.
    if (frame.time > std::exchange(last_look_, frame.time).value_or(0) + 10)
        frozen_.differs_since = covered_.differs_since = std::nullopt;
    const Picture now = thumbnail_of(frame);

    // Dusk takes the detail away slowly, and what is usual follows it.
    const double detail = detail_of(now);
    const bool is_blank = detail < std::max(least_detail, least_share * usual_detail_.value_or(0));
    if (!is_blank)
        usual_detail_ = std::lerp(usual_detail_.value_or(detail), detail, interval / seconds_of_memory);
    const bool is_still = still_ && is_same_picture(now, still_);
    if (!is_still) still_ = now;

    std::vector<SceneEvent> events;
    covered_.advance(is_blank, frame, events);
    frozen_.advance(is_still && !is_blank, frame, events);
    return events;
}

}  // namespace framelane
