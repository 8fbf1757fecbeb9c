#include "pipeline/output/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "pipeline/input/passthrough/bypass.hpp"

namespace framelane {
namespace {

/// The names of all that the bypass has beside the main sound.
std::vector<std::string> extras_of(const Bypass& bypass) {
    std::vector<std::string> names;
    for (const StreamFeed& side_stream : bypass.side_streams)
        if (!bypass.is_main_sound(side_stream) && !side_stream.is_withheld) names.push_back(side_stream.name);
    if (!bypass.chapters().empty()) names.emplace_back("the chapters");
    return names;
}

}  // namespace

Gate::Gate(const InputInfo& input, std::vector<review::Mute> mutes, const Log& log)
    : passed_(input), source_(input.bypass), mutes_(std::move(mutes)), log_(log) {
    if (!source_) return;
    reader_ = source_->add_reader();
    passed_.bypass = std::make_shared<Bypass>();
    passed_.bypass->left_out = source_->left_out;
    for (const StreamFeed& side_stream : source_->side_streams)
        passed_.bypass->side_streams.emplace_back(side_stream);
}

void Gate::pass(Frame& frame) {
    if (frame.is_redacted) frame.withhold_source();
    has_hidden_ |= frame.is_redacted;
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
    passed_.bypass->set_end(last_time_, end);
}

void Gate::begin(const SourceFrame& first) {
    passed_.bypass->set_chapters(source_->chapters());
    for (const review::Mute& mute : mutes_)
        std::ranges::copy(mute.stretches(first.lead), std::back_inserter(passed_.bypass->silences));
}

/// A video that has begun already has its side streams, which then just get nothing.
void Gate::withhold_extras() {
    Bypass& bypass = *passed_.bypass;
    const std::vector<std::string> extras = extras_of(bypass);
    const std::string names =
        fmt::format("{} ({})", fmt::join(extras, ", "), has_hidden_ ? "the chain redacts" : "the edits mute");
    bypass.set_chapters({});
    if (has_begun_) {
        if (!extras.empty() && bypass.has_readers())
            log_.warn(fmt::format("{}: left out of the video from now on: {}", passed_.name, names));
        return;
    }
    if (!extras.empty()) bypass.left_out.insert(bypass.left_out.begin(), names);
    for (StreamFeed& side_stream : bypass.side_streams) {
        side_stream.is_withheld = !bypass.is_main_sound(side_stream);
        side_stream.title.clear();
    }
}

void Gate::pass_packets_before(double time) {
    Bypass& bypass = *passed_.bypass;
    for (size_t i = 0; i < bypass.side_streams.size(); ++i) {
        StreamFeed& side_stream = bypass.side_streams[i];
        for (TimedPacket& packet : source_->side_streams[i].take_before(time, reader_)) {
            const bool is_free = !is_closed_ && !side_stream.is_withheld && packet.time >= closed_until_;
            if (bypass.has_readers() && (is_free || bypass.is_main_sound(side_stream)))
                side_stream.add(std::move(packet));
        }
    }
}

}  // namespace framelane
