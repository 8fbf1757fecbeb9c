#pragma once

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include <functional>
#include <span>

#include "pipeline/media/audio_feed.hpp"

namespace framelane::media {

/// Makes the packets of an output's audio: copies of the input's, or where the container does not take those,
/// the same sound encoded anew.
class AudioTrack {
public:
    /// Packets have times in `time_base`.
    using Sink = std::function<void(AVPacket&)>;
    static constexpr AVRational time_base{1, AV_TIME_BASE};

    /// Throws `Error` if the audio can be neither copied nor converted.
    AudioTrack(const AVCodecParameters& input, std::span<const AVCodecID> accepted, bool global_header);

    void describe(AVStream& stream) const;
    /// `time` is in seconds of the output.
    void add(AVPacket& packet, double time, double duration, const Sink& sink);
    void finish(const Sink& sink);

private:
    void open_converter(AVCodecID codec, bool global_header);
    void resample(AVFrame& frame);
    void encode(const AVFrame* frame, const Sink& sink);
    void encode_buffered(int least_samples, const Sink& sink);

    const AVCodecParameters& input_;
    AvCodec decoder_, encoder_;
    Owned<SwrContext, swr_free> resampler_;
    Owned<AVAudioFifo, av_audio_fifo_free> buffer_;
    int64_t next_sample_ = AV_NOPTS_VALUE;  // The time of the buffer's first.
};

}  // namespace framelane::media
