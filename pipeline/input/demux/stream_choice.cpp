#include "pipeline/input/demux/stream_choice.hpp"

extern "C" {
#include <libavutil/stereo3d.h>
}

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace framelane {
namespace {

using Streams = std::vector<AVStream*>;

bool is_video(const AVStream& stream) {
    // libavformat would show any text file as a film of a terminal.
    const AVCodecID codec = stream.codecpar->codec_id;
    const bool is_text = codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT ||
                         codec == AV_CODEC_ID_XBIN || codec == AV_CODEC_ID_IDF;
    // A dependent stream is one tile of a photo.
    constexpr int no_video = AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_DEPENDENT;
    return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && (stream.disposition & no_video) == 0 &&
           !is_text;
}

bool is_default(const AVStream* stream) {
    return (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
}

/// A motion photo has a few larger stills in a stream beside its film.
bool holds_stills(const AVStream& stream) {
    constexpr int64_t most_stills = 8;
    return (stream.nb_frames > 0 && stream.nb_frames <= most_stills) ||
           (stream.disposition & AV_DISPOSITION_STILL_IMAGE) != 0;
}

AVStream* main_video(std::span<AVStream* const> streams) {
    const auto rank = [](const AVStream* stream) {
        return std::tuple(!holds_stills(*stream), is_default(stream),
                          int64_t{stream->codecpar->width} * stream->codecpar->height);
    };
    AVStream* best = nullptr;
    for (AVStream* stream : streams)
        if (is_video(*stream) && (best == nullptr || rank(stream) > rank(best))) best = stream;
    return best;
}

/// A broadcast holds several programs, and the sound of the others does not belong to this picture.
Streams companions_of(AVFormatContext& format, const AVStream& video, AVMediaType type) {
    const AVProgram* program = av_find_program_from_stream(&format, nullptr, video.index);
    Streams found;
    for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
        const bool belongs = program == nullptr ||
                             av_find_program_from_stream(&format, nullptr, stream->index) == nullptr ||
                             std::ranges::count(std::span(program->stream_index, program->nb_stream_indexes),
                                                static_cast<unsigned>(stream->index)) > 0;
        if (belongs && stream->codecpar->codec_type == type) found.push_back(stream);
    }
    return found;
}

bool can_be_decoded(const AVStream* sound) {
    const AVCodecParameters& codec = *sound->codecpar;
    return avcodec_find_decoder(codec.codec_id) != nullptr && codec.sample_rate > 0;
}

StreamChoice::SideStream named(const AVStream& stream, std::string_view kind, size_t position) {
    const std::string language = tag_of(stream.metadata, "language");
    const bool is_stated = !language.empty() && language != "und";
    return {&stream,
            fmt::format("{} track {}{}", kind, position + 1, is_stated ? " [" + language + "]" : "")};
}

void choose_side_streams(AVFormatContext& format, StreamChoice& choice) {
    const Streams sounds = companions_of(format, *choice.video, AVMEDIA_TYPE_AUDIO);
    for (size_t i = 0; i < sounds.size(); ++i) choice.side_streams.push_back(named(*sounds[i], "sound", i));
    const auto main_sound =
        std::ranges::max_element(choice.side_streams, {}, [](const StreamChoice::SideStream& side_stream) {
            return std::pair(can_be_decoded(side_stream.stream), is_default(side_stream.stream));
        });
    if (!sounds.empty()) std::rotate(choice.side_streams.begin(), main_sound, main_sound + 1);

    const Streams subtitles = companions_of(format, *choice.video, AVMEDIA_TYPE_SUBTITLE);
    for (size_t i = 0; i < subtitles.size(); ++i)
        choice.side_streams.push_back(named(*subtitles[i], "subtitle", i));
    choice.chapters = {format.chapters, format.nb_chapters};
}

void name_the_rest(const AVFormatContext& format, StreamChoice& choice) {
    const std::span streams(format.streams, format.nb_streams);
    // The other streams of a playlist are the same video in other sizes.
    const std::string_view container = format.iformat == nullptr ? "" : format.iformat->name;
    const auto videos =
        std::ranges::count_if(streams, [](const AVStream* other) { return is_video(*other); });
    if (videos > 1 && container != "hls" && container != "dash")
        choice.left_out.push_back(videos == 2 ? "a second video track"
                                              : fmt::format("{} further video tracks", videos - 1));
    const auto is_attachment = [](const AVStream* other) {
        return other->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT;
    };
    if (std::ranges::any_of(streams, is_attachment))
        choice.left_out.emplace_back("attached files, such as fonts");
    if (side_data_of(*choice.video, AV_PKT_DATA_SPHERICAL) != nullptr)
        choice.left_out.emplace_back("the 360-degree mark, so players will show it flat");
    const auto* stereo =
        reinterpret_cast<const AVStereo3D*>(side_data_of(*choice.video, AV_PKT_DATA_STEREO3D));
    if (stereo != nullptr && stereo->type != AV_STEREO3D_2D) choice.left_out.emplace_back("the 3D mark");
}

}  // namespace

std::optional<size_t> StreamChoice::side_stream_of(const AVPacket& packet) const {
    for (size_t i = 0; i < side_streams.size(); ++i)
        if (side_streams[i].stream->index == packet.stream_index) return i;
    return std::nullopt;
}

StreamChoice choose_streams(AVFormatContext& format, bool reads_side_streams) {
    const std::span streams(format.streams, format.nb_streams);
    StreamChoice choice{.video = main_video(streams)};
    if (choice.video != nullptr && reads_side_streams) {
        choose_side_streams(format, choice);
        name_the_rest(format, choice);
    }
    for (AVStream* stream : streams)
        if (stream != choice.video &&
            std::ranges::count(choice.side_streams, stream, &StreamChoice::SideStream::stream) == 0)
            stream->discard = AVDISCARD_ALL;
    return choice;
}

}  // namespace framelane
