#include "gui/review/marks.hpp"

#include "gui/panels/overlays.hpp"

namespace framelane::gui {
namespace {

void outline(const Canvas& canvas, const Cover& cover, ImU32 color) {
    if (!cover.is_ellipse) return canvas.frame(cover.box, color, 1);
    constexpr int corners = 32;
    const Box extent = cover.extent();
    for (int i = 0; i < corners; ++i) {
        const double angle = 2 * std::numbers::pi * i / corners;
        const Point at =
            canvas.to_screen.to_source(Point{extent.centre().x + extent.width / 2 * std::cos(angle),
                                             extent.centre().y + extent.height / 2 * std::sin(angle)});
        canvas.list.PathLineTo({static_cast<float>(at.x), static_cast<float>(at.y)});
    }
    canvas.list.PathStroke(color, ImDrawFlags_Closed, 1.0F);
}

/// A cover is held from several frames, and one outline stands for those that lie alike.
std::vector<Cover> distinct_covers(const Frame& frame) {
    std::vector<Cover> all;
    std::ranges::copy_if(frame.covers, std::back_inserter(all),
                         [](const Cover& cover) { return cover.cause.has_value(); });
    std::ranges::stable_sort(all, {}, [&](const Cover& cover) {
        return std::abs(cover.cause.value().frame - frame.source().index);
    });
    std::vector<Cover> distinct;
    for (const Cover& cover : all) {
        const auto stands_for_it = [&](const Cover& other) {
            const std::optional<int64_t>& track = cover.cause.value().track;
            const bool is_echo = track && track == other.cause.value().track;
            return intersection_over_union(cover.box, other.box) > (is_echo ? 0 : 0.4);
        };
        if (std::ranges::none_of(distinct, stands_for_it)) distinct.push_back(cover);
    }
    return distinct;
}

/// Four corners, well clear of the box.
void bracket(const Canvas& canvas, const Box& box, ImU32 color) {
    const Box around = box.grown(0.3);
    const ImVec2 low{canvas.low(around).x - em(0.2F), canvas.low(around).y - em(0.2F)};
    const ImVec2 high{canvas.high(around).x + em(0.2F), canvas.high(around).y + em(0.2F)};
    const float arm = std::min({em(0.9F), (high.x - low.x) / 3, (high.y - low.y) / 3});
    for (const auto& [ink, width] :
         {std::pair{colors::faded(colors::shade, 140), em(0.24F)}, {color, em(0.12F)}})
        for (const auto& [x, across] : {std::pair{low.x, arm}, {high.x, -arm}})
            for (const auto& [y, down] : {std::pair{low.y, arm}, {high.y, -arm}}) {
                const std::array<ImVec2, 3> corner{{{x + across, y}, {x, y}, {x, y + down}}};
                canvas.list.AddPolyline(corner.data(), corner.size(), ink, 0, width);
            }
}

}  // namespace

ImU32 color_of(const review::Person& person) {
    return person.is_dismissed ? colors::dismissed
           : person.is_kept    ? colors::kept
                               : track_color(person.main().id);
}

void draw_covers(const Session& session, const Canvas& canvas) {
    const Frame& frame = session.shown()->frame;
    for (const Cover& cover : distinct_covers(frame)) {
        const std::optional<int64_t>& track = cover.cause.value().track;
        outline(canvas, cover, track ? track_color(track) : colors::ignored);
    }
    for (const Detection& detection : frame.detections)
        if (detection.is_kept) canvas.frame(detection.box.grown(0.1), colors::kept, em(0.11F));

    const review::Review& review = *session.reviewer()->latest();
    const int64_t index = frame.source().index;
    if (!review.edits.uncovers() || !review.covers(index)) return;
    const review::AnalysedFrame analysed = review.analysis->frame(index);
    for (const std::vector<Detection>& list : {analysed.detections, review::strays_in(analysed)})
        for (const Detection& detection : list)
            if (review.identities.is_dismissed({index, detection}))
                canvas.frame(detection.box.grown(0.1), colors::dismissed, 1);
}

std::string_view draw_doubts(const Session& session, const Canvas& canvas) {
    constexpr double nearby = 0.4;
    const SourceFrame& source = session.shown()->frame.source();
    const review::Stop* stop = session.reviewer()->stops().at(source.index);
    if (stop == nullptr || !session.status().is_replayed) return {};
    const auto distance = [&](const review::Doubt& doubt) {
        return std::abs(session.time_of(doubt.frame) - source.time);
    };
    for (const review::Doubt& doubt : stop->doubts)
        if (doubt.box && distance(doubt) <= nearby)
            bracket(canvas, *doubt.box,
                    colors::faded(colors::outline,
                                  doubt.frame == source.index || !session.controls.paused ? 255 : 130));
    const review::Doubt& nearest = *std::ranges::min_element(
        stop->doubts, {},
        [&](const review::Doubt& doubt) { return std::pair(distance(doubt), -doubt.risk); });
    return session.controls.paused && distance(nearest) <= nearby ? nearest.text() : "";
}

}  // namespace framelane::gui
