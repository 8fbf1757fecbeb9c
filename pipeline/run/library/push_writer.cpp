#include "pipeline/run/library/push_writer.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/headless/run_settings.hpp"
#include "pipeline/run/library/checked_detections.hpp"

namespace framelane::library {
namespace {

OutputSettings checked(OutputSettings settings, const Log& log) {
    if (settings.sinks.empty()) throw UsageError("name something to write, such as 'out.mp4'");
    check_output_names(settings, log);
    return settings;
}

}  // namespace

PushWriter::PushWriter(OutputSettings settings, Log log, std::stop_token abort_token)
    : settings_(checked(std::move(settings), log)),
      log_(std::move(log)),
      abort_token_(std::move(abort_token)),
      files_(claim_outputs(settings_, InputFiles())) {}

void PushWriter::begin(const OwnedFrame& first) {
    const Origin& origin = *first.lineage.origin;
    settings_ = outputs_for(std::move(settings_), origin.info.name, 1);
    // Only now is it known which files are being read.
    files_ = claim_outputs(settings_, InputFiles(origin.files));
    InputInfo input = origin.info;
    input.passthrough = sound_ = origin.sound ? origin.sound->make_passthrough() : nullptr;
    exchange_ = first.exchange;
    writer_.emplace(settings_, input, exchange_->backend(), files_, log_, abort_token_, RunInfo{},
                    origin.mutes);
}

void PushWriter::write(const OwnedFrame& owned, const std::optional<ExternalImage>& array,
                       std::optional<std::vector<Detection>> detections) {
    if (is_closed_) throw UsageError("the writer is closed");
    if (detections) detections = checked_detections(std::move(*detections));
    if (!last_) {
        begin(owned);
    } else if (owned.lineage.origin != last_->lineage.origin || owned.exchange->gpu() != exchange_->gpu()) {
        throw UsageError(
            "a writer takes the frames of one input, on one device; to join several, write their images");
    } else if (owned.frame.source().time <= last_->frame.source().time &&
               owned.frame.source().index <= last_->frame.source().index) {
        throw UsageError(
            fmt::format("frames are written in order, but frame {} comes after frame {}; to rearrange them, "
                        "write their images",
                        owned.frame.source().index, last_->frame.source().index));
    }
    Frame frame = owned.frame;
    frame.is_redacted |= owned.lineage.was_redacted;
    if (array) {
        std::optional<Mapping> mapping = frame.mapping();
        if (mapping) mapping = mapping->showing(box_of(frame.size()), array->size);
        frame.set_picture(owned.exchange->take(*array), mapping, "an array");
        frame.has_black_covers = true;
        for (const Detection& detection : frame.detections) frame.covers.push_back({detection.box});
        for (const Detection& detection : detections.value_or(std::vector<Detection>()))
            frame.covers.push_back({detection.box});
    }
    if (detections) frame.detections = std::move(*detections);
    frame.withhold_source();  // The caller may have hidden somebody.
    last_ = owned;

    if (sound_ && settings_.has_pictures()) AudioSlicer::feed(*sound_, owned.lineage.sound);
    if (!writer_->write(std::move(frame))) close(false);
}

void PushWriter::close(bool is_complete) {
    if (std::exchange(is_closed_, true)) return;
    if (!last_) {
        if (is_complete) log_.warn("no frame was written, so there is no " + settings_.sinks.front().name());
        return;
    }
    if (sound_) last_->lineage.origin->sound->feed_rest(*sound_, last_->frame.source());

    writer_->finish();
    if (is_complete && files_.are_kept()) files_.mark_complete();
}

}  // namespace framelane::library
