// Sound that is decoded and encoded anew, and kept in time by resampling.
extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include <fmt/format.h>

#include <algorithm>

#include "kernels/error.hpp"
#include "pipeline/output/video/jitter_filter.hpp"
#include "pipeline/output/video/output_stream.hpp"

namespace framelane {
namespace {

constexpr std::string_view conversion_failure = "cannot convert the sound";
/// In samples. Less than the first is rounding, and more than the second is cut or filled at once. In between
/// the sound is stretched, which is not heard.
constexpr int64_t least_drift = sound_rate * 12 / 1000, most_drift = sound_rate * 30 / 1000;

/// Mono, stereo, 5.1 or 7.1, which every encoder here takes.
int channels_for(int input) {
    constexpr int surround = 6, most = 8;
    return input == 1 ? 1 : input <= 2 ? 2 : input <= surround ? surround : most;
}

AvCodec open_sound_encoder(AVCodecID id, int channels, bool global_header) {
    const AVCodec* codec =
        id == AV_CODEC_ID_OPUS ? avcodec_find_encoder_by_name("libopus") : avcodec_find_encoder(id);
    if (codec == nullptr)
        throw Error(fmt::format("this build of FFmpeg cannot encode {}", avcodec_get_name(id)));
    AvCodec encoder = make_codec(*codec);
    av_channel_layout_default(&encoder->ch_layout, channels);
    encoder->sample_fmt = id == AV_CODEC_ID_AAC ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_S16;
    encoder->sample_rate = sound_rate;
    encoder->time_base = {1, sound_rate};
    encoder->bit_rate = int64_t{channels > 2 ? 64000 : 96000} * channels;
    if (global_header) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(encoder.get(), codec, nullptr), conversion_failure);
    return encoder;
}

struct SoundTarget {
    AVCodecID codec;
    int channels;
    double longest_silence;  ///< In seconds. A longer gap is left to the timestamps.
    bool global_header = false;
    bool prompt = false;
};

class SoundConverter final : public OutputStream {
public:
    SoundConverter(const AVCodecParameters& input, const SoundTarget& target,
                   std::vector<review::MutedStretch> mutes)
        : longest_silence_(target.longest_silence),
          mutes_(std::move(mutes)),
          decoder_(open_decoder(input, microseconds)),
          encoder_(open_sound_encoder(target.codec, target.channels, target.global_header)),
          frame_size_(encoder_->frame_size > 0 ? encoder_->frame_size
                      : target.prompt          ? 128
                                               : 1024),
          steady_(!target.prompt),
          resampler_(allocated(swr_alloc())),
          buffer_(allocated(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1))) {}

    void describe(AVStream& stream) const override {
        check(avcodec_parameters_from_context(stream.codecpar, encoder_.get()), conversion_failure);
        stream.time_base = encoder_->time_base;
    }

    void add(TimedPacket packet, const Sink& sink) override {
        steady_.push(std::move(packet));
        while (const auto next = steady_.pop(false))
            // A recording may begin in the middle of a packet. Later ones leave a gap.
            if (!decode(&stamped(*next), sink) && position() > sound_rate / 2) throw UnreadablePacket();
    }

    void begin_silent(const Sink& sink) override {
        constexpr int64_t encoder_delay = 2;
        append_silence(encoder_delay * frame_size_, sink);
    }

    void finish(const Sink& sink) override {
        while (const auto next = steady_.pop(true)) decode(&stamped(*next), sink);
        decode(nullptr, sink);
        encode_buffered(1, sink);
        encode(nullptr, sink);
    }

private:
    /// The time in samples at which further sound will be heard.
    int64_t position() const {
        const bool is_set_up = swr_is_initialized(resampler_.get()) != 0;
        return buffer_start_ + av_audio_fifo_size(buffer_.get()) - surplus_ +
               (is_set_up ? swr_get_delay(resampler_.get(), sound_rate) : 0);
    }

    bool decode(const AVPacket* packet, const Sink& sink) {
        if (avcodec_send_packet(decoder_.get(), packet) < 0) return false;
        for (const AvFrame frame = make_frame(); avcodec_receive_frame(decoder_.get(), frame.get()) >= 0;) {
            if (frame->pts != AV_NOPTS_VALUE)
                keep_time(av_rescale_q(frame->pts, microseconds, encoder_->time_base), sink);
            resample(*frame);
            encode_buffered(frame_size_, sink);
        }
        return true;
    }

    void keep_time(int64_t due, const Sink& sink) {
        int64_t gap = due - position();
        const bool is_set_up = swr_is_initialized(resampler_.get()) != 0;
        if (std::abs(gap) > most_drift || !is_set_up) {
            fill_or_cut(gap, sink);
            gap = 0;
        }
        const auto stretch = static_cast<int>(gap - std::clamp(gap, -least_drift, least_drift));
        if (is_set_up && (stretch != 0 || is_stretching_))
            check(swr_set_compensation(resampler_.get(), stretch, sound_rate / 2), conversion_failure);
        is_stretching_ = stretch != 0;
    }

    void fill_or_cut(int64_t gap, const Sink& sink) {
        gap -= surplus_;
        surplus_ = std::max<int64_t>(-gap, 0);
        if (gap <= 0) return;
        if (static_cast<double>(gap) <= longest_silence_ * sound_rate) return append_silence(gap, sink);
        // The encoder's delay would otherwise carry the last sound over the gap.
        const int64_t padding = int64_t{3} * frame_size_ - av_audio_fifo_size(buffer_.get()) % frame_size_;
        append_silence(padding, sink);
        buffer_start_ += gap - padding - frame_size_;
        append_silence(frame_size_, sink);
    }

    void append_silence(int64_t samples, const Sink& sink) {
        for (; samples > 0; samples -= frame_size_) {
            append(*make_silence(*encoder_, static_cast<int>(std::min<int64_t>(samples, frame_size_))));
            encode_buffered(frame_size_, sink);
        }
    }

    void append(AVFrame& sound) {
        check(av_audio_fifo_write(buffer_.get(), reinterpret_cast<void**>(sound.data), sound.nb_samples),
              conversion_failure);
    }

    void resample(AVFrame& frame) {
        if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
            av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
        AvFrame out = make_silence(*encoder_, 0);
        if (swr_convert_frame(resampler_.get(), out.get(), &frame) < 0) {
            swr_close(resampler_.get());  // The format changed; it sets itself up again.
            out = make_silence(*encoder_, 0);
            if (swr_convert_frame(resampler_.get(), out.get(), &frame) < 0) return;
        }
        const auto cut = static_cast<int>(std::min<int64_t>(surplus_, out->nb_samples));
        surplus_ -= cut;
        out->nb_samples -= cut;
        av_samples_copy(out->data, out->data, 0, cut, out->nb_samples, encoder_->ch_layout.nb_channels,
                        encoder_->sample_fmt);
        append(*out);
    }

    void encode_buffered(int least_samples, const Sink& sink) {
        while (av_audio_fifo_size(buffer_.get()) >= least_samples) {
            const AvFrame frame =
                make_silence(*encoder_, std::min(av_audio_fifo_size(buffer_.get()), frame_size_));
            check(av_audio_fifo_read(buffer_.get(), reinterpret_cast<void**>(frame->data), frame->nb_samples),
                  conversion_failure);
            frame->pts = buffer_start_;
            buffer_start_ += frame->nb_samples;
            mute(*frame);
            encode(frame.get(), sink);
        }
    }

    void mute(AVFrame& frame) const {
        const int channels = encoder_->ch_layout.nb_channels;
        review::apply_mutes(mutes_, frame.pts, frame.nb_samples, sound_rate, [&](int place, double level) {
            for (int channel = 0; channel < channels; ++channel) {
                if (encoder_->sample_fmt == AV_SAMPLE_FMT_FLTP)
                    reinterpret_cast<float*>(frame.data[channel])[place] = static_cast<float>(level);
                else
                    reinterpret_cast<int16_t*>(frame.data[0])[place * channels + channel] =
                        static_cast<int16_t>(std::lround(level * INT16_MAX));
            }
        });
    }

    void encode(const AVFrame* frame, const Sink& sink) {
        check(avcodec_send_frame(encoder_.get(), frame), conversion_failure);
        for (const AvPacket packet = make_packet();
             avcodec_receive_packet(encoder_.get(), packet.get()) >= 0;)
            sink(*packet, encoder_->time_base);
    }

    double longest_silence_;
    std::vector<review::MutedStretch> mutes_;
    AvCodec decoder_, encoder_;
    int frame_size_;
    JitterFilter steady_;
    Owned<SwrContext, swr_free> resampler_;
    Owned<AVAudioFifo, av_audio_fifo_free> buffer_;
    int64_t buffer_start_ = 0;
    int64_t surplus_ = 0;  // Samples that are still to be cut from the sound to come.
    bool is_stretching_ = false;
};

}  // namespace

std::unique_ptr<OutputStream> make_sound_converter(const AVCodecParameters& input, const Container& container,
                                                   bool global_header,
                                                   std::vector<review::MutedStretch> mutes) {
    const SoundTarget target{container.audio.front(), channels_for(input.ch_layout.nb_channels),
                             container.longest_silence(), global_header};
    if (input.ch_layout.nb_channels > target.channels)
        throw Error(fmt::format("its {} channels cannot be converted", input.ch_layout.nb_channels));
    return std::make_unique<SoundConverter>(input, target, std::move(mutes));
}

std::unique_ptr<OutputStream> make_sound_decoder(const AVCodecParameters& input, int channels, bool prompt) {
    return std::make_unique<SoundConverter>(
        input,
        SoundTarget{
            .codec = AV_CODEC_ID_PCM_S16LE, .channels = channels, .longest_silence = 2, .prompt = prompt},
        std::vector<review::MutedStretch>{});
}

}  // namespace framelane
