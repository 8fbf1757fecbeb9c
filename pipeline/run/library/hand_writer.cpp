#include "pipeline/run/library/hand_writer.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/run/headless/headless_run.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/library/checked_detections.hpp"

namespace framelane::library {
namespace {

OutputSettings checked(OutputSettings settings, const Log& log) {
    if (settings.sinks.empty()) throw UsageError("name something to write, such as 'out.mp4'");
    check_output_names(settings, log);
    return settings;
}

}  // namespace

HandWriter::HandWriter(OutputSettings settings, Log log, std::stop_token hurry)
    : settings_(checked(std::move(settings), log)),
      log_(std::move(log)),
      hurry_(std::move(hurry)),
      files_(claim_outputs(settings_, InputFiles())) {}

void HandWriter::begin(const HeldFrame& first) {
    const Origin& origin = *first.lineage.origin;
    settings_ = outputs_for(std::move(settings_), origin.info.name, 1);
    // Only now is it known which files are being read.
    files_ = claim_outputs(settings_, InputFiles(origin.files));
    input_ = origin.info;
    input_.bypass = origin.sound ? origin.sound->make_bypass() : nullptr;
    exchange_ = first.exchange;
    writer_.emplace(settings_, input_, exchange_->backend(), files_, log_, hurry_, RunFacts{}, origin.mutes);
}

void HandWriter::write(const HeldFrame& held, const std::optional<ExternalImage>& array,
                       std::optional<std::vector<Detection>> detections) {
    if (is_closed_) throw UsageError("the writer is closed");
    if (detections) detections = checked_detections(std::move(*detections));
    if (!last_) {
        begin(held);
    } else if (held.lineage.origin != last_->lineage.origin || held.exchange->gpu() != exchange_->gpu()) {
        throw UsageError(
            "a writer takes the frames of one input, on one device; to join several, write their images");
    } else if (held.frame.source().time <= last_->frame.source().time &&
               held.frame.source().index <= last_->frame.source().index) {
        throw UsageError(
            fmt::format("frames are written in order, but frame {} comes after frame {}; to rearrange them, "
                        "write their images",
                        held.frame.source().index, last_->frame.source().index));
    }
    Frame frame = held.frame;
    frame.is_redacted |= held.lineage.was_redacted;
    if (array) {
        std::optional<Mapping> mapping = frame.mapping();
        if (mapping) mapping = mapping->showing(box_of(frame.size()), array->size);
        frame.set_picture(held.exchange->take(*array), mapping);
        frame.has_black_covers = true;
        for (const Detection& detection : frame.detections) frame.covers.push_back(detection.box);
        for (const Detection& detection : detections.value_or(std::vector<Detection>()))
            frame.covers.push_back(detection.box);
    }
    if (detections) frame.detections = std::move(*detections);
    frame.withhold_source();  // The caller may have hidden somebody.
    last_ = held;
    totals_.add(frame, {});
    if (input_.bypass && settings_.has_pictures()) SoundRelay::feed(*input_.bypass, held.lineage.sound);
    if (!writer_->write(std::move(frame))) close(false);
}

void HandWriter::close(bool is_complete) {
    if (std::exchange(is_closed_, true)) return;
    if (!last_) {
        if (is_complete) log_.warn("no frame was written, so there is no " + settings_.sinks.front().name());
        return;
    }
    if (input_.bypass) last_->lineage.origin->sound->feed_rest(*input_.bypass, last_->frame.source());
    for (SceneEvent& event : totals_.close()) writer_->record(std::move(event));
    writer_->finish();
    if (is_complete && files_.are_kept()) files_.mark_complete();
}

}  // namespace framelane::library
