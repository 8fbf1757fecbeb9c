#include "pipeline/output/video/track_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernels/error.hpp"

namespace framelane {

TrackWriter::TrackWriter(const SinkContext& context, const Container& container, Muxer& muxer, double origin,
                         size_t reader, const Take& take)
    : bypass_(*context.input.bypass),
      settings_(context.settings),
      log_(context.log),
      input_name_(context.input.name),
      container_(container),
      muxer_(muxer),
      origin_(origin),
      reader_(reader) {
    std::vector<std::string> left_out = bypass_.left_out;
    for (TrackFeed& feed : bypass_.tracks) {
        if (feed.is_withheld) continue;
        Track& track = tracks_.emplace_back(Track{&feed});
        try {
            track.output = open(feed);
        } catch (const Error& error) {
            left_out.push_back(fmt::format("{} ({})", feed.name, error.what()));
        }
        if (track.output && (feed.is_sound() || !container.is_mp4())) add_stream(track, muxer, take);
    }
    if (!container.takes_chapters() && !bypass_.chapters().empty())
        left_out.push_back(fmt::format("the chapters ({} takes none)", container.extension));
    if (!left_out.empty())
        log_.warn(fmt::format("{}: left out of the video: {}", input_name_, fmt::join(left_out, "; ")));
}

std::unique_ptr<OutputTrack> TrackWriter::open(const TrackFeed& feed) const {
    if (!feed.is_sound()) return make_subtitles(feed.codec(), container_);
    if (!settings_.sound) return nullptr;
    if (container_.muxer == "flv" && muxer_.stream_count() > 1) throw Error("RTMP takes only one sound");
    std::vector<Range> mutes = bypass_.silences;
    for (Range& mute : mutes) mute = {mute.low - origin_, mute.high - origin_};
    if (mutes.empty())
        if (auto copy = make_sound_copy(feed.codec(), container_, muxer_.wants_global_header())) return copy;
    return make_sound_converter(feed.codec(), container_, muxer_.wants_global_header(), std::move(mutes));
}

void TrackWriter::add_stream(Track& track, Muxer& muxer, Take take) {
    const TrackFeed& feed = *track.feed;
    const bool is_main_sound = feed.is_sound() && muxer.stream_count() == 1;
    track.take = std::move(take);
    track.stream = &muxer.add_stream();
    track.output->describe(*track.stream);
    track.stream->disposition = feed.disposition;
    if (feed.is_sound()) track.stream->disposition &= ~AV_DISPOSITION_DEFAULT;
    if (is_main_sound) track.stream->disposition |= AV_DISPOSITION_DEFAULT;
    set_tag(track.stream->metadata, "language", feed.language);
    set_tag(track.stream->metadata, "title", feed.title);
}

OutputTrack::Sink TrackWriter::sink_of(Track& track) {
    return [&track](AVPacket& packet, AVRational time_base) { track.take(packet, *track.stream, time_base); };
}

void TrackWriter::write(Track& track, double before) {
    for (TimedPacket& packet : track.feed->take_before(before, reader_)) {
        if (!track.output) continue;
        if (track.feed->is_sound())
            reached_ = std::max(reached_, packet.end());
        else if (end_ > packet.time)
            packet.duration = std::min(packet.duration, end_ - packet.time);
        packet.time -= origin_;
        track.has_packets = true;
        try {
            track.output->add(std::move(packet), sink_of(track));
        } catch (const UnreadablePacket&) {
            if (!std::exchange(track.has_faults, true))
                log_.warn(fmt::format("{}: parts of {} cannot be decoded, and are left out", input_name_,
                                      track.feed->name));
        }
    }
}

void TrackWriter::write_before(double time) {
    // An MP4 is held back in memory until each of its tracks has begun.
    constexpr double longest_wait = 1;
    for (Track& track : tracks_) {
        if (track.output && !track.take) continue;
        write(track, time);
        const bool holds_up = container_.is_mp4() && track.output && time > origin_ + longest_wait;
        if (holds_up && !std::exchange(track.has_packets, true)) track.output->begin_silent(sink_of(track));
    }
}

void TrackWriter::finish(double last_frame, double duration) {
    end_ = bypass_.end_after(last_frame, duration);
    reached_ = std::max(reached_, last_frame + duration);
    write_before(end_);
    for (Track& track : tracks_)
        if (track.take) track.output->finish(sink_of(track));
    if (container_.takes_chapters() && !container_.is_mp4()) add_chapters(muxer_);
}

void TrackWriter::add_chapters(Muxer& muxer) const {
    constexpr double shortest = 0.002;
    for (const Chapter& chapter : bypass_.chapters()) {
        const double start = std::max(chapter.start, origin_), end = std::min(chapter.end, reached_);
        const bool is_mark = chapter.start == chapter.end && end >= start;
        if (end > start + shortest || is_mark)
            muxer.add_chapter(start - origin_, end - origin_, chapter.title);
    }
}

bool TrackWriter::has_additions() const {
    const auto waits = [](const Track& track) { return track.output && !track.feed->is_sound(); };
    return std::ranges::any_of(tracks_, waits) || !bypass_.chapters().empty();
}

Additions TrackWriter::additions() {
    const auto describe = [this](Muxer& plain) {
        for (Track& track : tracks_)
            if (track.output && !track.feed->is_sound())
                add_stream(track, plain, std::bind_front(&Muxer::write, &plain));
        add_chapters(plain);
    };
    const auto write_subtitles = [this](double time) {
        for (Track& track : tracks_)
            if (!track.feed->is_sound()) write(track, std::min(origin_ + time, end_));
    };
    return {describe, write_subtitles};
}

}  // namespace framelane
