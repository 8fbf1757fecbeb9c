// Analyses that are made by hand.
#pragma once

#include "pipeline/review/review.hpp"

namespace framelane::test {

/// A track that stands at `from`, or moves on to `to`.
struct Role {
    int64_t track;
    review::Span frames;
    Box from;
    std::optional<Box> to;
    std::string label = "person";
};

/// 100 frames of 640x360, at 10 a second. `touch_up` gets each frame before it is added.
inline std::shared_ptr<review::Analysis> scene_of(
    const std::vector<Role>& identities,
    const std::function<void(review::AnalysedFrame&)>& touch_up = nullptr) {
    auto analysis = std::make_shared<review::Analysis>();
    for (int64_t index = 0; index < 100; ++index) {
        review::AnalysedFrame frame{{index, static_cast<double>(index) / 10, 0.1, {640, 360}}};
        for (const Role& one : identities) {
            const review::DrawnBox path{
                {{one.frames.first, one.from}, {one.frames.last, one.to.value_or(one.from)}}};
            if (const auto box = path.at(index))
                frame.detections.push_back({*box, 0.9, one.label, one.track});
        }
        frame.tentative = frame.detections;
        if (touch_up) touch_up(frame);
        analysis->add(frame, {});
    }
    analysis->end(review::Analysis::State::complete);
    return analysis;
}

}  // namespace framelane::test
