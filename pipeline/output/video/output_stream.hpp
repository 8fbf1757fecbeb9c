#pragma once

#include <cmath>
#include <functional>

#include "kernels/error.hpp"
#include "pipeline/input/passthrough/passthrough.hpp"
#include "pipeline/output/video/sound_rate.hpp"
#include "pipeline/output/video/video_formats.hpp"

namespace framelane {

/// From `OutputStream::add`, which can go on with the next packet.
struct UnreadablePacket : Error {
    UnreadablePacket() : Error("a packet cannot be decoded") {}
};

/// Turns the packets of an input's side stream into those of an output's. Times are in seconds of the output.
class OutputStream {
public:
    /// Gets packets with times in that time base.
    using Sink = std::function<void(AVPacket&, AVRational)>;

    virtual ~OutputStream() = default;
    virtual void describe(AVStream& stream) const = 0;
    virtual void add(TimedPacket packet, const Sink& sink) = 0;
    /// Writes a little silence, for a side stream that has had nothing so far.
    virtual void begin_silent(const Sink& /*sink*/) {}
    virtual void finish(const Sink& /*sink*/) {}
};

// Each of these throws `Error` with the reason if it cannot be done. Their arguments outlive the side stream.

/// Null if the container's players would not take the sound as it is.
std::unique_ptr<OutputStream> make_sound_copy(const AVCodecParameters& input, const Container& container,
                                              bool global_header);
std::unique_ptr<OutputStream> make_sound_converter(const AVCodecParameters& input, const Container& container,
                                                   bool global_header,
                                                   std::vector<review::MutedStretch> mutes);
/// Lossless, at the input's depth and rate, and with its channels. Null if the container has no such sound.
std::unique_ptr<OutputStream> make_master_sound(const AVCodecParameters& input, const Container& container,
                                                bool global_header, std::vector<review::MutedStretch> mutes);
/// Gives 16-bit mono or stereo samples at `sound_rate`, timed as a converter times them. A `prompt` one holds
/// nothing back.
std::unique_ptr<OutputStream> make_sound_decoder(const AVCodecParameters& input, int channels, bool prompt);
std::unique_ptr<OutputStream> make_subtitles(const AVCodecParameters& input, const Container& container);

constexpr AVRational microseconds{1, AV_TIME_BASE};

/// Gives the packet its times in `microseconds`.
inline AVPacket& stamped(const TimedPacket& packet) {
    packet.data->pts = packet.data->dts = std::llround(packet.time * AV_TIME_BASE);
    packet.data->duration = std::llround(packet.duration * AV_TIME_BASE);
    return *packet.data;
}

inline void describe_copy(const AVCodecParameters& input, AVStream& stream) {
    check(avcodec_parameters_copy(stream.codecpar, &input), "cannot describe a track");
    stream.codecpar->codec_tag = 0;
    // The packets that only start a decoder are not copied, so a player must not skip others in their place.
    // Opus counts that part in its own header.
    if (input.codec_id != AV_CODEC_ID_OPUS) stream.codecpar->initial_padding = 0;
    stream.time_base = {1, input.sample_rate > 0 ? input.sample_rate : 1000};
}

}  // namespace framelane
