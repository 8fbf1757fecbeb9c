#include "pipeline/output/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "pipeline/input/tracks/bypass.hpp"

namespace framelane {
namespace {

/// The names of all that the bypass has beside the main sound.
std::vector<std::string> extras_of(const Bypass& bypass) {
    std::vector<std::string> names;
    for (const TrackFeed& track : bypass.tracks)
        if (!bypass.is_main_sound(track) && !track.is_withheld) names.push_back(track.name);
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
    for (const TrackFeed& track : source_->tracks) passed_.bypass->tracks.emplace_back(track);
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

/// A video that has begun already has its tracks, which then just get nothing.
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
    for (TrackFeed& track : bypass.tracks) {
        track.is_withheld = !bypass.is_main_sound(track);
        track.title.clear();
    }
}

void Gate::pass_packets_before(double time) {
    Bypass& bypass = *passed_.bypass;
    for (size_t i = 0; i < bypass.tracks.size(); ++i) {
        TrackFeed& track = bypass.tracks[i];
        for (TimedPacket& packet : source_->tracks[i].take_before(time, reader_)) {
            const bool is_free = !is_closed_ && !track.is_withheld && packet.time >= closed_until_;
            if (bypass.has_readers() && (is_free || bypass.is_main_sound(track)))
                track.add(std::move(packet));
        }
    }
}

}  // namespace framelane
