#include "pipeline/output/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "pipeline/input/passthrough/passthrough.hpp"

namespace framelane {
namespace {

/// The names of all that the passthrough has beside the main sound.
std::vector<std::string> extras_of(const Passthrough& passthrough) {
    std::vector<std::string> names;
    for (const StreamFeed& side_stream : passthrough.side_streams)
        if (!passthrough.is_main_sound(side_stream) && !side_stream.is_withheld)
            names.push_back(side_stream.name);
    if (!passthrough.chapters().empty()) names.emplace_back("the chapters");
    return names;
}

}  // namespace

Gate::Gate(const InputInfo& input, std::vector<review::Mute> mutes, const Log& log)
    : passed_(input),
      source_(input.passthrough),
      video_(std::exchange(passed_.video_packets, nullptr)),
      mutes_(std::move(mutes)),
      log_(log) {
    if (!source_) return;
    reader_ = source_->add_reader();
    passed_.passthrough = std::make_shared<Passthrough>();
    passed_.passthrough->left_out = source_->left_out;
    for (const StreamFeed& side_stream : source_->side_streams)
        passed_.passthrough->side_streams.emplace_back(side_stream);
}

void Gate::pass(Frame& frame) {
    if (frame.is_redacted) frame.withhold_source();
    is_hiding_ = frame.is_redacted;
    has_hidden_ |= is_hiding_;
    if (video_) packets_of_frame_ = video_->take_up_to(frame.source().index);
    if (has_hidden_) packets_of_frame_.clear();  // Later packets may show the hidden frames again.
    if (!source_) return;

    const SourceFrame& source = frame.source();
    const bool was_closed = std::exchange(is_closed_, frame.is_redacted || !mutes_.empty());
    if (!has_begun_) begin(source);
    if (is_closed_ && !was_closed) withhold_extras();
    has_begun_ = true;
    last_time_ = source.time;
    last_duration_ = source.duration;
    if (is_closed_) closed_until_ = last_time_ + last_duration_;
    pass_packets_before(last_time_ + last_duration_);
}

void Gate::finish() {
    if (!has_begun_) return;
    const double end = source_->end_after(last_time_, last_duration_);
    pass_packets_before(end);
    passed_.passthrough->set_end(last_time_, end);
}

void Gate::begin(const SourceFrame& first) {
    passed_.passthrough->set_chapters(source_->chapters());
    passed_.passthrough->mutes = review::stretches_of(mutes_, first.lead);
}

/// A video that has begun already has its side streams, which then just get nothing.
void Gate::withhold_extras() {
    Passthrough& passthrough = *passed_.passthrough;
    const std::vector<std::string> extras = extras_of(passthrough);
    const std::string names =
        fmt::format("{} ({})", fmt::join(extras, ", "), has_hidden_ ? "the chain redacts" : "the edits mute");
    passthrough.set_chapters({});
    if (has_begun_) {
        if (!extras.empty() && passthrough.has_readers())
            log_.warn(fmt::format("{}: left out of the video from now on: {}", passed_.name, names));
        return;
    }
    if (!extras.empty()) passthrough.left_out.insert(passthrough.left_out.begin(), names);
    for (StreamFeed& side_stream : passthrough.side_streams) {
        side_stream.is_withheld = !passthrough.is_main_sound(side_stream);
        side_stream.title.clear();
    }
}

void Gate::pass_packets_before(double time) {
    Passthrough& passthrough = *passed_.passthrough;
    for (size_t i = 0; i < passthrough.side_streams.size(); ++i) {
        StreamFeed& side_stream = passthrough.side_streams[i];
        for (TimedPacket& packet : source_->side_streams[i].take_before(time, reader_)) {
            const bool is_free = !is_closed_ && !side_stream.is_withheld && packet.time >= closed_until_;
            if (passthrough.has_readers() && (is_free || passthrough.is_main_sound(side_stream)))
                side_stream.add(std::move(packet));
        }
    }
}

}  // namespace framelane
