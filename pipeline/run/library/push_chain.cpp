#include "pipeline/run/library/push_chain.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/chain/watchers.hpp"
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
    source.tentative.clear();
    source.drawn.clear();
    if (!earlier.mapping()) return;
    for (const Box& box : earlier.drawn) source.drawn.push_back(earlier.mapping()->to_picture(box));
    if (keeps_its_detections) source.tentative = earlier.tentative;
    for (Detection& detection : source.tentative)
        detection.box = earlier.mapping()->to_picture(detection.box);
}

void show(SourceFrame& source, const StoredPicture& picture) {
    static_cast<StoredPicture&>(source) = picture;
    source.stored_size.reset();
    source.first_size.reset();
}

/// The caller's array takes the place of the frame's picture, and so of its format.
void show_array(SourceFrame& source, Picture array) {
    StoredPicture picture = StoredPicture::of(std::move(array));
    picture.format = source.format;
    picture.converted_by = "an array";
    show(source, picture);
}

}  // namespace

PushChain::PushChain(Chain chain, std::unique_ptr<Backend> backend, double rate, Log log)
    : log_(std::move(log)),
      backend_(std::move(backend)),
      exchange_(std::make_shared<ImageExchange>(backend_->fork())),
      wanted_(std::move(chain)),
      runner_(*backend_, {with_low_latency(wanted_)},
              {log_, [this](const std::string& misfit) { report_misfit(misfit, wanted_, log_); },
               [this](const std::string& reason) { refusal_ = reason; }}),
      own_origin_(std::make_shared<const Origin>(Origin{{.name = "arrays", .frame_rate = rate}})) {
    if (std::isnan(rate) || rate < 0.001 || rate > 1000)
        throw UsageError(fmt::format("rate must be between 0.001 and 1000, got {}", rate));
}

void PushChain::set(std::string_view assignment, const fetch::Context& downloads) {
    Chain chain = wanted_;
    apply_override(chain, assignment);
    fetch::provide(chain, *backend_, downloads);
    if (!runner_.reconfigure({with_low_latency(chain)}))
        throw Error(std::exchange(refusal_, std::nullopt).value_or(""));
    wanted_ = std::move(chain);
}

SourceFrame PushChain::source_for(const PushInput& input) {
    const double rate = own_origin_->info.frame_rate;
    SourceFrame source{.index = pushed_, .time = static_cast<double>(pushed_) / rate, .duration = 1 / rate};
    if (input.frame != nullptr) {
        source = input.frame->frame.original_frame();
        source.precomputed = nullptr;
        if (input.frame->frame.is_replaced()) show(source, input.frame->frame.stored());
    }
    if (input.array) show_array(source, exchange_->take(*input.array));
    source.time = input.time.value_or(source.time);
    if (!(std::abs(source.time) < 1e12))
        throw UsageError(fmt::format("{} is no time in seconds", source.time));
    source.wants_low_latency = input.wants_low_latency;
    return source;
}

void PushChain::push(PushInput input) {
    auto source = std::make_shared<SourceFrame>(source_for(input));
    refuse_fractions(input.detections, source->size);
    for (Detection& detection : input.frames_detections) {
        const std::optional<Mapping>& mapping = input.frame->frame.mapping();
        if (!mapping)
            throw UsageError("the frame's detections have no place in its picture, which is a mosaic");
        detection.box = mapping->to_picture(detection.box);
        input.detections.push_back(std::move(detection));
    }
    source->detections = checked_detections(std::move(input.detections));
    if (input.frame != nullptr) pass_on_what_to_hide(input.frame->frame, !input.has_detector, *source);
    Lineage lineage = input.frame != nullptr ? input.frame->lineage : Lineage{own_origin_};
    lineage.was_redacted |= input.frame != nullptr && input.frame->frame.is_redacted;
    lineage.was_searched |= input.has_detector;
    if (pushed_ == 0) require_detector(wanted_, lineage.was_searched || !source->drawn.empty());
    if (pushed_ == 0 && !lineage.was_searched) require_classes(wanted_);
    lineage.was_searched |= ChainTraits(wanted_).detects;
    runner_.push(std::move(source));
    inside_.push_back(std::move(lineage));
    ++pushed_;
}

std::optional<OwnedFrame> PushChain::pop() {
    return pop(runner_.wait_mode(true));
}

std::optional<OwnedFrame> PushChain::pop_now() {
    return pop(Wait::to_the_end);
}

std::optional<OwnedFrame> PushChain::pop(Wait wait) {
    std::optional<Frame> frame;
    try {
        frame = runner_.pop(wait);
    } catch (...) {
        runner_.reset();
        inside_.clear();
        throw;
    }
    if (const auto reason = std::exchange(refusal_, std::nullopt)) {
        warn_of_refused_chain(log_, *reason);
        wanted_ = runner_.chain();
    }
    if (!frame) return std::nullopt;

    OwnedFrame owned{std::move(*frame), std::move(inside_.front()), exchange_};
    inside_.pop_front();

    return owned;
}

}  // namespace framelane::library
