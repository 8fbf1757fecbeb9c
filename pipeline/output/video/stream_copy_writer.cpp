#include "pipeline/output/video/stream_copy_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernels/error.hpp"

namespace framelane {

StreamCopyWriter::StreamCopyWriter(const SinkContext& context, const Container& container, Muxer& muxer,
                                   double origin, size_t reader, const Take& take)
    : passthrough_(*context.input.passthrough),
      settings_(context.settings),
      log_(context.log),
      input_name_(context.input.name),
      container_(container),
      muxer_(muxer),
      origin_(origin),
      reader_(reader) {
    std::vector<std::string> left_out = passthrough_.left_out;
    for (StreamFeed& feed : passthrough_.side_streams) {
        if (feed.is_withheld) continue;
        SideStream& side_stream = side_streams_.emplace_back(SideStream{&feed});
        try {
            side_stream.output = open(feed);
        } catch (const Error& error) {
            left_out.push_back(fmt::format("{} ({})", feed.name, error.what()));
        }
        if (side_stream.output && (feed.is_sound() || !container.is_mp4()))
            add_stream(side_stream, muxer, take);
    }
    if (!container.takes_chapters() && !passthrough_.chapters().empty())
        left_out.push_back(fmt::format("the chapters ({} takes none)", container.extension));
    if (!left_out.empty())
        log_.warn(fmt::format("{}: left out of the video: {}", input_name_, fmt::join(left_out, "; ")));
}

std::unique_ptr<OutputStream> StreamCopyWriter::open(const StreamFeed& feed) const {
    if (!feed.is_sound()) return make_subtitles(feed.codec(), container_);
    if (settings_.get<VideoSettings>().no_audio) return nullptr;
    if (container_.muxer == "flv" && muxer_.stream_count() > 1) throw Error("RTMP takes only one sound");
    std::vector<review::MutedStretch> mutes = passthrough_.mutes;
    for (auto& [seconds, tone] : mutes) seconds = {seconds.low - origin_, seconds.high - origin_};
    if (mutes.empty())
        if (auto copy = make_sound_copy(feed.codec(), container_, muxer_.wants_global_header())) return copy;
    if (settings_.get<VideoSettings>().is_master(settings_.get<PictureSettings>().quality)) {
        if (auto master = make_master_sound(feed.codec(), container_, muxer_.wants_global_header(), mutes))
            return master;
        log_.warn(fmt::format("{}: {} becomes {}, which is lossy; .mkv and .mov keep it whole", input_name_,
                              feed.name, avcodec_get_name(container_.audio.front())));
    }
    return make_sound_converter(feed.codec(), container_, muxer_.wants_global_header(), std::move(mutes));
}

void StreamCopyWriter::add_stream(SideStream& side_stream, Muxer& muxer, Take take) {
    const StreamFeed& feed = *side_stream.feed;
    const bool is_main_sound = feed.is_sound() && muxer.stream_count() == 1;
    side_stream.take = std::move(take);
    side_stream.stream = &muxer.add_stream();
    side_stream.output->describe(*side_stream.stream);
    side_stream.stream->disposition = feed.disposition;
    if (feed.is_sound()) side_stream.stream->disposition &= ~AV_DISPOSITION_DEFAULT;
    if (is_main_sound) side_stream.stream->disposition |= AV_DISPOSITION_DEFAULT;
    set_tag(side_stream.stream->metadata, "language", feed.language);
    set_tag(side_stream.stream->metadata, "title", feed.title);
}

OutputStream::Sink StreamCopyWriter::sink_of(SideStream& side_stream) {
    return [&side_stream](AVPacket& packet, AVRational time_base) {
        side_stream.take(packet, *side_stream.stream, time_base);
    };
}

void StreamCopyWriter::write(SideStream& side_stream, double before) {
    for (TimedPacket& packet : side_stream.feed->take_before(before, reader_)) {
        if (!side_stream.output) continue;
        if (side_stream.feed->is_sound())
            reached_ = std::max(reached_, packet.end());
        else if (end_ > packet.time)
            packet.duration = std::min(packet.duration, end_ - packet.time);
        packet.time -= origin_;
        side_stream.has_packets = true;
        try {
            side_stream.output->add(std::move(packet), sink_of(side_stream));
        } catch (const UnreadablePacket&) {
            if (!std::exchange(side_stream.has_faults, true))
                log_.warn(fmt::format("{}: parts of {} cannot be decoded, and are left out", input_name_,
                                      side_stream.feed->name));
        }
    }
}

void StreamCopyWriter::write_before(double time) {
    // An MP4 is held back in memory until each of its side streams has begun.
    constexpr double longest_wait = 1;
    for (SideStream& side_stream : side_streams_) {
        if (side_stream.output && !side_stream.take) continue;
        write(side_stream, time);
        const bool holds_up = container_.is_mp4() && side_stream.output && time > origin_ + longest_wait;
        if (holds_up && !std::exchange(side_stream.has_packets, true))
            side_stream.output->begin_silent(sink_of(side_stream));
    }
}

void StreamCopyWriter::finish(double last_frame, double duration) {
    end_ = passthrough_.end_after(last_frame, duration);
    reached_ = std::max(reached_, last_frame + duration);
    write_before(end_);
    for (SideStream& side_stream : side_streams_)
        if (side_stream.take) side_stream.output->finish(sink_of(side_stream));
    if (container_.takes_chapters() && !container_.is_mp4()) add_chapters(muxer_);
}

void StreamCopyWriter::add_chapters(Muxer& muxer) const {
    constexpr double shortest = 0.002;
    for (const Chapter& chapter : passthrough_.chapters()) {
        const double start = std::max(chapter.start, origin_), end = std::min(chapter.end, reached_);
        const bool is_mark = chapter.start == chapter.end && end >= start;
        if (end > start + shortest || is_mark)
            muxer.add_chapter(start - origin_, end - origin_, chapter.title);
    }
}

bool StreamCopyWriter::has_additions() const {
    const auto waits = [](const SideStream& side_stream) {
        return side_stream.output && !side_stream.feed->is_sound();
    };
    return std::ranges::any_of(side_streams_, waits) || !passthrough_.chapters().empty();
}

Additions StreamCopyWriter::additions() {
    const auto describe = [this](Muxer& plain) {
        for (SideStream& side_stream : side_streams_)
            if (side_stream.output && !side_stream.feed->is_sound())
                add_stream(side_stream, plain, std::bind_front(&Muxer::write, &plain));
        add_chapters(plain);
    };
    const auto write_subtitles = [this](double time) {
        for (SideStream& side_stream : side_streams_)
            if (!side_stream.feed->is_sound()) write(side_stream, std::min(origin_ + time, end_));
    };
    return {describe, write_subtitles};
}

}  // namespace framelane
