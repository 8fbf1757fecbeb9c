#include "pipeline/review/coverage.hpp"

namespace framelane::review {

Coverage::Coverage(const Review& review, const ChainTraits& traits)
    : review_(review),
      hidings_(traits.hides() ? traits.hidings : std::vector<Hiding>(1)),
      hold_(traits.hold()) {}

const std::vector<Coverage::Shape>& Coverage::shapes_in(int64_t frame) {
    const auto [entry, is_new] = shapes_.try_emplace(frame);
    if (!is_new) return entry->second;
    const AnalysedFrame there = review_.frame(frame);
    for (const Hiding& hiding : hidings_)
        for (const auto* list : {&there.detections, &there.tentative})
            for (const Detection& detection : *list)
                if (!detection.is_kept && hiding.classes.admits(detection.label))
                    entry->second.push_back({detection.box.grown(hiding.padding), detection.track, &hiding});
    return entry->second;
}

bool Coverage::hides(const Box& box, int64_t frame, std::optional<int64_t> except) {
    constexpr int side = 4;
    constexpr size_t may_stay_bare = 3;
    std::vector<Point> bare;
    for (int row = 0; row < side; ++row)
        for (int column = 0; column < side; ++column)
            bare.push_back(
                {box.x + box.width * (column + 0.5) / side, box.y + box.height * (row + 0.5) / side});
    const auto cover_with = [&](const Cover& cover) {
        if (intersection(cover.extent(), box).area() > 0)
            std::erase_if(bare, [&](Point point) { return cover.contains(point); });
    };

    const Analysis& analysis = *review_.analysis;
    for (const Box& drawn : review_.edits.boxes_at(frame, analysis.facts(frame).size, analysis.first_size()))
        cover_with({drawn});
    const Span indexed = review_.track_index.frames.value();
    const std::vector<int64_t>& cuts = review_.track_index.hard_cuts;
    const auto next_cut = std::ranges::upper_bound(cuts, frame);
    const int64_t first = std::max(frame - hold_, next_cut == cuts.begin() ? indexed.first : next_cut[-1]);
    const int64_t last = std::min(frame + hold_, next_cut == cuts.end() ? indexed.last : *next_cut - 1);
    for (int64_t near = first; near <= last && bare.size() > may_stay_bare; ++near)
        for (const Shape& shape : shapes_in(near))
            if (std::abs(near - frame) <= shape.hiding->hold && (!except || shape.track != except))
                cover_with({shape.box, shape.hiding->is_ellipse});
    return bare.size() <= may_stay_bare;
}

}  // namespace framelane::review
