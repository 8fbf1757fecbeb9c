// Which codecs go into which containers, and how their encoders are set up.
#pragma once

#include <span>
#include <vector>

#include "pipeline/libav/libav.hpp"
#include "pipeline/output/sink.hpp"
#include "pipeline/output/video/video_picture.hpp"

namespace framelane {

struct Container {
    std::string_view extension;
    std::string muxer;
    std::vector<std::string_view> codecs;  ///< The first is the default.
    /// Audio that players expect there is copied, and any other becomes the first of these.
    std::vector<AVCodecID> audio;
    std::vector<AVCodecID> subtitles;  ///< Likewise, as far as they are text.
    enum class Lossless : uint8_t { none, pcm, alac };
    Lossless lossless_audio = Lossless::none;  ///< What a master's sound becomes.
    bool is_whole = true;                      ///< It holds the video from start to end.

    /// The same for a part of the video, which takes only picture and sound. Messages call it `name`.
    Container for_part(std::string_view name) const {
        return {name, muxer, codecs, audio, {}, lossless_audio, false};
    }

    bool is_mp4() const { return muxer == "mp4" || muxer == "mov"; }
    bool is_transport_stream() const { return muxer == "mpegts"; }
    /// It has no timestamps: a frame's time is its place on a grid, and a sample's its count.
    bool is_avi() const { return muxer == "avi"; }
    bool takes_chapters() const { return is_whole && !is_avi() && !is_transport_stream(); }
    /// In seconds. A longer gap in the sound is left to the timestamps.
    double longest_silence() const {
        return is_avi() ? std::numeric_limits<double>::infinity() : is_mp4() ? 600 : 2;
    }
};

std::span<const Container> containers();

/// By a file's extension, or by the format of standard output. Throws `UsageError`.
const Container& container_of(const SinkSettings& video);

/// Throws `UsageError` if the container, codec and quality do not go together.
std::string_view choose_codec(const Container& container, const SinkSettings& settings);

struct EncoderRequest {
    std::string_view codec;
    Quality quality = Quality::high;
    VideoPicture picture;
    double frame_rate = 25;
    AVRational time_base{1, 25};
    bool global_header = false, live = false;
    bool in_order = false;            ///< Without B-frames. AVI, for one, keeps no times of showing.
    std::optional<int64_t> bit_rate;  ///< It takes the place of `quality`.
    /// The first frame of each such period is a key frame. They are in seconds, and count from the first
    /// frame.
    std::vector<double> key_periods;
    std::optional<CudaHandles> gpu;  ///< The one that has the pictures. NVENC is tried on it.
    /// How many may work on segments of the video at once. 0 takes as many as pay.
    int encoders = 1;
    int cores = 1;                ///< That they share.
    int64_t expected_frames = 0;  ///< An estimate, by which they can finish together.
};

/// Opens the first of the codec's encoders that works, and sets `request.encoders` to how many of it are to
/// run, and `request.picture` to the nearest that it takes. Throws `Error` if none opens.
AvCodec open_video_encoder(EncoderRequest& request, const Log& log);
/// How the pictures that it takes are laid out, in whichever memory.
AVPixelFormat layout_for(const AVCodecContext& encoder);
/// One whose packets can follow those of `first`. Throws `Error`.
AvCodec open_another(const AVCodecContext& first, const EncoderRequest& request);

/// How many frames each of several encoders takes at a time: whole groups of pictures.
int segment_frames(const EncoderRequest& request);

using PacketSink = std::function<void(AVPacket&)>;
/// Passes on the packets that are ready. A null `picture` brings out all the rest. Throws `Error`.
void encode_with(AVCodecContext& encoder, const AVFrame* picture, const PacketSink& sink);

}  // namespace framelane
