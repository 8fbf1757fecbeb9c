#include "gui/panels/timeline_lanes.hpp"

#include "gui/review/marks.hpp"

namespace framelane::gui {

float lanes_height(const Session& session) {
    return session.is_reviewable() && session.is_seekable() ? std::round(em(2.3F)) : 0;
}

void draw_lanes(const Session& session, const TimeAxis& axis, float top) {
    const Reviewer& reviewer = *session.reviewer();
    const review::Review& latest = *reviewer.latest();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto bar = [&](Range seconds, float y, float height, ImU32 color) {
        const float left = axis.at(seconds.low);
        list.AddRectFilled(snapped(left, y), snapped(std::max(axis.at(seconds.high), left + 1), y + height),
                           color);
    };
    const auto seconds_of = [&](review::Span frames) {
        return Range{session.time_of(frames.first), session.time_of(frames.last + 1)};
    };

    const float lane = std::round(em(0.17F));
    const float tracks_top = top + 3 * lane;
    const float edits_top = top + lanes_height(session) - 2 * lane;
    std::vector<int64_t> lane_ends(static_cast<size_t>((edits_top - tracks_top) / lane), -1);
    if (const auto& analysed = latest.track_index.frames)
        bar(seconds_of(*analysed), top, lanes_height(session), colors::canvas);

    // The unseen come last, and so stay on top where many share a pixel.
    for (const bool is_seen : {true, false})
        for (const review::Stop& stop : reviewer.stops().all())
            if (reviewer.stops().is_seen(stop) == is_seen)
                bar(seconds_of(stop.frames()), top, 2 * lane,
                    is_seen ? colors::faded(colors::dim, 120) : colors::outline);
    for (const review::Person& person : latest.identities.people()) {
        const review::Span frames = person.frames();
        auto free = std::ranges::find_if(lane_ends, [&](int64_t end) { return end < frames.first; });
        if (free == lane_ends.end()) free = std::ranges::min_element(lane_ends);
        *free = std::max(*free, frames.last);
        bar(seconds_of(frames), tracks_top + lane * static_cast<float>(free - lane_ends.begin()), lane - 1,
            colors::faded(color_of(person), person.is_kept ? 255 : 170));
    }
    for (const review::DrawnBox& box : latest.edits.hides)
        bar(seconds_of(box.frames()), edits_top, lane, colors::drawn);
    for (const review::MutedStretch& muted : review::stretches_of(latest.edits.mutes, session.lead()))
        bar(muted.seconds, edits_top + lane, lane, colors::wrong);
}

}  // namespace framelane::gui
