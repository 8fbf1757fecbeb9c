// Sound that goes into the output without being decoded.
#include <algorithm>

#include "pipeline/output/video/jitter_filter.hpp"
#include "pipeline/output/video/output_stream.hpp"

namespace framelane {
namespace {

/// Leaves out what is only there to start a decoder, before time 0.
bool is_heard(const TimedPacket& packet) {
    constexpr double rounding = 0.001;
    return packet.end() > rounding;
}

/// For containers whose players go by each packet's timestamp.
class StampedCopy final : public OutputStream {
public:
    explicit StampedCopy(const AVCodecParameters& input) : input_(input) {}

    void describe(AVStream& stream) const override { describe_copy(input_, stream); }
    void add(TimedPacket packet, const Sink& sink) override {
        if (is_heard(packet)) sink(stamped(packet), microseconds);
    }

private:
    const AVCodecParameters& input_;
};

/// A packet of silence that can stand among the input's. Null if none can be made.
AvPacket silent_packet_like(const AVCodecParameters& input, int samples) {
    const AVCodec* codec = avcodec_find_encoder(input.codec_id);
    if (codec == nullptr) return nullptr;
    const AvCodec encoder = make_codec(*codec);
    encoder->sample_fmt = AV_SAMPLE_FMT_FLTP;
    encoder->sample_rate = input.sample_rate;
    encoder->flags |= AV_CODEC_FLAG_BITEXACT;
    av_channel_layout_default(&encoder->ch_layout, input.ch_layout.nb_channels);
    if (avcodec_open2(encoder.get(), codec, nullptr) < 0 || encoder->frame_size != samples) return nullptr;
    const AvFrame silence = make_silence(*encoder, samples);
    AvPacket packet = make_packet();
    constexpr int longest_delay = 8;
    for (int frames = 0; frames < longest_delay; ++frames) {
        silence->pts = int64_t{frames} * samples;
        if (avcodec_send_frame(encoder.get(), silence.get()) < 0) break;
        if (avcodec_receive_packet(encoder.get(), packet.get()) < 0) continue;
        av_packet_free_side_data(packet.get());
        return packet;
    }
    return nullptr;
}

/// Many players of MP4 play one packet straight after the other, whatever its timestamp. So a gap is filled
/// with silent packets, and where sound runs ahead of its time, one is dropped.
class GaplessCopy final : public OutputStream {
public:
    GaplessCopy(const AVCodecParameters& input, int samples, double longest_silence)
        : input_(input), samples_(samples), longest_silence_(longest_silence) {}

    void describe(AVStream& stream) const override { describe_copy(input_, stream); }

    void add(TimedPacket packet, const Sink& sink) override {
        if (is_heard(packet)) steady_.push(std::move(packet));
        while (const auto next = steady_.pop(false)) place(*next, sink);
    }

    void begin_silent(const Sink& sink) override { write_silence(sink); }

    void finish(const Sink& sink) override {
        while (const auto next = steady_.pop(true)) place(*next, sink);
    }

private:
    void place(const TimedPacket& packet, const Sink& sink) {
        const int64_t due = std::llround(packet.time * input_.sample_rate);
        // The first packet can begin a little early, and so exactly at its time.
        if (!has_begun_) next_ = due > samples_ / 2 ? (due % samples_ - samples_) % samples_ : due;
        const int64_t tolerance = std::max(samples_ * 11 / 20, input_.sample_rate / 50);
        if (next_ - due > tolerance) return;
        if (due - next_ > tolerance || !has_begun_) fill_up_to(due, sink);
        write(*packet.data, sink);
    }

    void fill_up_to(int64_t due, const Sink& sink) {
        const bool is_short = static_cast<double>(due - next_) <= longest_silence_ * input_.sample_rate;
        while (due - next_ > samples_ / 2)
            if (!is_short || !write_silence(sink)) next_ = due;
    }

    bool write_silence(const Sink& sink) {
        if (!silence_) silence_ = silent_packet_like(input_, samples_);
        if (!*silence_) return false;
        write(*copy_of(**silence_), sink);
        return true;
    }

    void write(AVPacket& packet, const Sink& sink) {
        packet.pts = packet.dts = next_;
        packet.duration = samples_;
        av_packet_free_side_data(&packet);  // FFmpeg 9 would shorten the packet by what that says to skip.
        next_ += samples_;
        has_begun_ = true;
        sink(packet, {1, input_.sample_rate});
    }

    const AVCodecParameters& input_;
    int samples_;  // In each packet.
    double longest_silence_;
    JitterFilter steady_;
    std::optional<AvPacket> silence_;  // Made at the first gap.
    int64_t next_ = 0;                 // In samples.
    bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<OutputStream> make_sound_copy(const AVCodecParameters& input, const Container& container,
                                              bool global_header) {
    // AAC from a transport stream has its set-up in each packet, which only some muxers can pick out in time.
    const bool lacks_header = input.codec_id == AV_CODEC_ID_AAC && input.extradata_size == 0 && global_header;
    if (input.sample_rate <= 0 || lacks_header || std::ranges::count(container.audio, input.codec_id) == 0)
        return nullptr;
    if (container.is_avi()) return nullptr;  // Its sound must be cut and filled to the sample.
    if (!container.is_mp4()) return std::make_unique<StampedCopy>(input);

    // Whole packets keep time only to half their length.
    constexpr double longest_packet = 0.065;
    const int samples = av_get_audio_frame_duration2(const_cast<AVCodecParameters*>(&input), 1);
    if (samples <= 0 || samples > longest_packet * input.sample_rate) return nullptr;
    return std::make_unique<GaplessCopy>(input, samples, container.longest_silence());
}

}  // namespace framelane
