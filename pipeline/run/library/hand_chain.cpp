#include "pipeline/run/library/hand_chain.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/preset_watcher.hpp"
#include "pipeline/run/headless/edited_run.hpp"
#include "pipeline/run/library/checked_detections.hpp"

namespace framelane::library {
namespace {

/// Many models give them, and they would leave everybody visible.
void refuse_fractions(std::span<const Detection> detections, Size picture) {
    const auto is_fraction = [](const Detection& detection) {
        const Box& box = detection.box;
        return box.area() > 0 && box.area() < 1 && std::max(box.right(), box.bottom()) <= 1.5;
    };
    if (!detections.empty() && std::ranges::all_of(detections, is_fraction))
        throw UsageError(
            fmt::format("these detections look like fractions of the picture; give them in pixels of {}x{}",
                        picture.width, picture.height));
}

/// A caller sees only the detections, but more has to be hidden than those.
void pass_on_what_to_hide(const Frame& earlier, bool keeps_its_detections, SourceFrame& source) {
    source.unreported.clear();
    source.drawn.clear();
    if (!earlier.mapping()) return;
    for (const Box& box : earlier.drawn) source.drawn.push_back(earlier.mapping()->to_picture(box));
    if (keeps_its_detections) source.unreported = earlier.unreported;
    for (Detection& detection : source.unreported)
        detection.box = earlier.mapping()->to_picture(detection.box);
}

void show(SourceFrame& source, Picture picture) {
    source.size = picture.size;
    source.stored_size.reset();
    source.first_size.reset();
    source.orientation = {};
    source.field_order = FieldOrder::progressive;
    source.pixels = std::move(picture);
    source.planes_owner = nullptr;
    source.tone_curves = {};
}

}  // namespace

HandChain::HandChain(Chain chain, std::unique_ptr<Backend> backend, double rate, Log log)
    : log_(std::move(log)),
      backend_(std::move(backend)),
      exchange_(std::make_shared<ImageExchange>(backend_->fork())),
      wanted_(std::move(chain)),
      engine_(*backend_, awaited(wanted_), Details::drop,
              [this](const std::string& reason) { refusal_ = reason; }),
      diagnostics_(log_,
                   [this](const std::string& misfit) { report_misfit(misfit, ChainTraits(wanted_), log_); }),
      own_origin_(std::make_shared<const Origin>(Origin{{.name = "arrays", .frame_rate = rate}})) {
    if (std::isnan(rate) || rate < 0.001 || rate > 1000)
        throw UsageError(fmt::format("rate must be between 0.001 and 1000, got {}", rate));
}

void HandChain::set(std::string_view assignment,
                    const std::function<void(const Chain&, const Backend&)>& provide) {
    Chain chain = wanted_;
    apply_override(chain, assignment);
    provide(chain, *backend_);
    if (!engine_.reconfigure(awaited(chain))) throw Error(std::exchange(refusal_, std::nullopt).value_or(""));
    wanted_ = std::move(chain);
    diagnostics_.restart();
}

SourceFrame HandChain::source_for(const Handed& handed) {
    const double rate = own_origin_->info.frame_rate;
    SourceFrame source{.index = pushed_, .time = static_cast<double>(pushed_) / rate, .duration = 1 / rate};
    if (handed.frame != nullptr) {
        source = handed.frame->frame.planes();
        source.precomputed = nullptr;
        if (const Picture edited = handed.frame->frame.output_of("").picture) show(source, edited);
    }
    if (handed.array) show(source, exchange_->take(*handed.array));
    source.time = handed.time.value_or(source.time);
    if (!(std::abs(source.time) < 1e12))
        throw UsageError(fmt::format("{} is no time in seconds", source.time));
    source.is_awaited = handed.is_awaited;
    return source;
}

void HandChain::push(Handed handed) {
    auto source = std::make_shared<SourceFrame>(source_for(handed));
    refuse_fractions(handed.detections, source->size);
    for (Detection& detection : handed.frames_detections) {
        const std::optional<Mapping>& mapping = handed.frame->frame.mapping();
        if (!mapping)
            throw UsageError("the frame's detections have no place in its picture, which is a mosaic");
        detection.box = mapping->to_picture(detection.box);
        handed.detections.push_back(std::move(detection));
    }
    source->detections = checked_detections(std::move(handed.detections));
    if (handed.frame != nullptr) pass_on_what_to_hide(handed.frame->frame, !handed.has_detector, *source);
    Lineage lineage = handed.frame != nullptr ? handed.frame->lineage : Lineage{own_origin_};
    lineage.was_redacted |= handed.frame != nullptr && handed.frame->frame.is_redacted;
    lineage.was_searched |= handed.has_detector;
    if (pushed_ == 0) require_detector(wanted_, lineage.was_searched || !source->drawn.empty());
    if (pushed_ == 0 && !lineage.was_searched) require_classes(wanted_);
    lineage.was_searched |= ChainTraits(wanted_).detects;
    engine_.push(std::move(source));
    inside_.push_back(std::move(lineage));
    ++pushed_;
}

std::optional<HeldFrame> HandChain::pop() {
    return pop(engine_.is_full() ? Wait::for_device : Wait::no);
}

std::optional<HeldFrame> HandChain::pop_now() {
    return pop(Wait::to_the_end);
}

std::optional<HeldFrame> HandChain::pop(Wait wait) {
    std::optional<Frame> frame;
    try {
        frame = engine_.pop(wait);
    } catch (...) {
        engine_.reset();
        inside_.clear();
        throw;
    }
    if (const auto reason = std::exchange(refusal_, std::nullopt)) {
        warn_of_refused_chain(log_, *reason);
        wanted_ = engine_.chain();
    }
    if (!frame) return std::nullopt;
    frame->memories_before.clear();
    HeldFrame held{std::move(*frame), std::move(inside_.front()), exchange_};
    inside_.pop_front();
    diagnostics_.add(engine_, held.frame.source());
    return held;
}

}  // namespace framelane::library
