#include "pipeline/review/replay.hpp"

#include <fmt/format.h>

#include <ranges>

namespace framelane::review {
namespace {

/// Says again what one analysed stage said. The last of them also leaves the boxes.
class Replay final : public Stage {
public:
    Replay(std::shared_ptr<const Review> review, std::string stage_id, bool is_last)
        : review_(std::move(review)), stage_id_(std::move(stage_id)), is_last_(is_last) {}

    Needs needs() const override { return {.order = true, .results = true, .pixels = false}; }

    void run(Step& step) override {
        const int64_t index = step.source().index;
        StageResults stage_results = review_->analysis->stage_results(index);
        for (Report& report : stage_results.reports)
            if (report.stage_id == stage_id_)
                for (Field& field : report.fields) step.report(field.name, std::move(field.value));
        for (Outline& outline : stage_results.outlines)
            if (outline.stage_id == stage_id_) step.draw(std::move(outline));
        if (!is_last_) return;

        AnalysedFrame frame = review_->frame(index);
        step.annotations().detections = std::move(frame.detections);
        step.annotations().tentative = std::move(frame.tentative);
        step.annotations().follows_hard_cut = frame.follows_hard_cut;
        if (step.keeps_details()) draw_trails(step);
    }

private:
    void draw_trails(Step& step) const {
        constexpr int trail_frames = 40;
        const int64_t now = step.source().index;
        std::map<int64_t, std::vector<Point>> trails;
        for (int64_t index = std::max(now - trail_frames, review_->analysis->frames()->first); index <= now;
             ++index)
            for (const Detection& detection : review_->frame(index, Boxes::reported).detections)
                trails[*detection.track].push_back({detection.box.centre().x, detection.box.bottom()});
        for (const Detection& detection : step.detections())
            step.draw({.points = trails[*detection.track], .track = detection.track});
    }

    std::shared_ptr<const Review> review_;
    std::string stage_id_;
    bool is_last_;
};

/// A redacting stage, which is handed the drawn boxes just before its turn. No `zone` can drop them there.
class WithDrawnBoxes final : public Stage {
public:
    WithDrawnBoxes(std::shared_ptr<const Review> review, std::unique_ptr<Stage> stage)
        : review_(std::move(review)), stage_(std::move(stage)) {}

    Needs needs() const override { return stage_->needs(); }
    void preroll(Step& step) override { stage_->preroll(step); }

    void run(Step& step) override {
        step.annotations().drawn = review_->edits.boxes_at(step.source());
        stage_->run(step);
    }

    void diagnose(const InputExtent& extent, const Log& log) const override { stage_->diagnose(extent, log); }

    std::string misfit(const InputExtent& extent) const override {
        const auto is_outside = [&](const Box& box, const std::optional<Size>& stated) {
            return intersection(box, box_of(stated.value_or(extent.size))).area() == 0;
        };
        const auto outside = [&](const std::optional<Size>& stated) {
            const Size size = stated.value_or(extent.size);
            return fmt::format(
                "lies outside the picture of {}x{}; if it was made for another size, state that as size = "
                "[width, height]",
                size.width, size.height);
        };
        for (const Mask& mask : review_->edits.masks)
            if (is_outside(mask.box, mask.size))
                return fmt::format("the mask at {}, {} {}", mask.box.x, mask.box.y, outside(mask.size));
        for (const DrawnBox& hide : review_->edits.hides) {
            const int64_t first = hide.frames().first;
            if (first > extent.last_frame && extent.reached_end)
                return fmt::format(
                    "the box that is drawn from frame {} hides nothing, because the last frame is {}", first,
                    extent.last_frame);
            if (!hide.frames().contains(extent.last_frame)) continue;
            // One that only crosses the picture has every keyframe outside it.
            Box way = hide.keyframes.front().box;
            for (size_t i = 1; i < hide.keyframes.size() && is_outside(way, hide.size); ++i)
                way = hull(way, hide.keyframes[i].box);
            if (is_outside(way, hide.size))
                return fmt::format("the box that is drawn from frame {} {}", first, outside(hide.size));
        }
        return "";
    }

private:
    std::shared_ptr<const Review> review_;
    std::unique_ptr<Stage> stage_;
};

}  // namespace

Chain with_drawn_boxes(Chain chain, const std::shared_ptr<const Review>& review) {
    const ChainTraits traits(chain);
    if (!review->edits.hides_anything() || !traits.hides()) return chain;
    StageSettings& stage = chain[traits.last_hiding];
    stage.substitute = std::make_shared<WithDrawnBoxes>(review, stage.type->make(stage.values));
    return chain;
}

Chain replaying(Chain chain, const std::shared_ptr<const Review>& review, Detectors detectors) {
    const size_t length = ChainTraits(chain).analysed_length;
    for (size_t i = 0; i < length; ++i) {
        const bool is_last = i + 1 == length;
        if (is_last || (detectors == Detectors::skip && is_replayed(chain[i])))
            chain[i].substitute = std::make_shared<Replay>(review, chain[i].id, is_last);
    }
    return with_drawn_boxes(std::move(chain), review);
}

}  // namespace framelane::review
