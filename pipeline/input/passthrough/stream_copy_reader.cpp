#include "pipeline/input/passthrough/stream_copy_reader.hpp"

#include <algorithm>
#include <utility>

namespace framelane {
namespace {

/// The count of samples is exact, where a container's duration is rounded or takes in a gap.
double seconds_of_sound(const AVPacket& packet, const AVStream& stream) {
    const int samples = av_get_audio_frame_duration2(stream.codecpar, packet.size);
    const AVCodecID codec = stream.codecpar->codec_id;
    const bool varies = codec == AV_CODEC_ID_OPUS || codec == AV_CODEC_ID_VORBIS || codec == AV_CODEC_ID_FLAC;
    if (samples > 0 && stream.codecpar->sample_rate > 0 && !varies)
        return static_cast<double>(samples) / stream.codecpar->sample_rate;
    return seconds_of(packet.duration, stream.time_base);
}

}  // namespace

StreamCopyReader::StreamCopyReader(const StreamChoice& streams, bool has_splices, double start)
    : start_(start) {
    video_.has_splices = has_splices;
    passthrough_->left_out = streams.left_out;
    for (const auto& [stream, name] : streams.side_streams) {
        StreamFeed& feed = passthrough_->side_streams.emplace_back(*stream, name);
        if (feed.is_sound()) aligners_.emplace_back(feed, video_, start);
    }
    for (const AVChapter* chapter : streams.chapters)
        chapters_.push_back({seconds_of(chapter->start, chapter->time_base),
                             seconds_of(chapter->end, chapter->time_base),
                             tag_of(chapter->metadata, "title")});
}

void StreamCopyReader::add(AvPacket packet, const StreamChoice& streams) {
    const std::optional<size_t> side_stream = streams.side_stream_of(*packet);
    if (!side_stream || *side_stream >= passthrough_->side_streams.size()) return;
    const AVStream& stream = *streams.side_streams[*side_stream].stream;
    StreamFeed& feed = passthrough_->side_streams[*side_stream];
    if (stream.codecpar->codec_id != feed.codec().codec_id) return;  // A camera was set up anew.

    std::optional<double> stamp;
    if (packet->pts != AV_NOPTS_VALUE) stamp = seconds_of(packet->pts, stream.time_base);
    if (feed.is_sound()) {
        const double duration = seconds_of_sound(*packet, stream);
        aligners_[*side_stream].add(std::move(packet), stamp, duration);
    } else if (stamp) {
        const double duration = seconds_of(packet->duration, stream.time_base);
        TimedPacket stamped{std::move(packet), *stamp, duration};
        if (video_.segments.empty())
            early_subtitles_.emplace_back(&feed, std::move(stamped));
        else
            pass_on_subtitle(feed, std::move(stamped));
    }
}

void StreamCopyReader::pass_on_subtitle(StreamFeed& feed, TimedPacket stamped) const {
    stamped.time += video_.segments.back().offset;
    if (stamped.end() >= start_) feed.add(std::move(stamped));
}

void StreamCopyReader::note_frame(double time, std::optional<double> offset) {
    video_.time = time;
    ++video_.frames;
    if (!offset) return;
    const bool is_first = video_.segments.empty();
    if (is_first || video_.segments.back().offset != *offset)
        video_.segments.push_back({is_first ? 0 : time, *offset});
    if (is_first) {
        for (auto& [feed, packet] : std::exchange(early_subtitles_, {}))
            pass_on_subtitle(*feed, std::move(packet));
        for (Chapter& chapter : chapters_) {
            chapter.start += *offset;
            chapter.end += *offset;
        }
        passthrough_->set_chapters(std::move(chapters_));
    }
    for (SoundAligner& aligner : aligners_) aligner.update();
}

bool StreamCopyReader::has_reached(double time) const {
    return std::ranges::all_of(aligners_, [&](const SoundAligner& sound) { return sound.has_reached(time); });
}

std::vector<std::string> StreamCopyReader::finish(double last_frame, double end) {
    std::vector<std::string> lost;
    for (size_t side_stream = 0; side_stream < aligners_.size(); ++side_stream) {
        aligners_[side_stream].finish();
        if (aligners_[side_stream].has_lost_all())
            lost.push_back(passthrough_->side_streams[side_stream].name);
    }
    passthrough_->set_end(last_frame, end);
    return lost;
}

}  // namespace framelane
