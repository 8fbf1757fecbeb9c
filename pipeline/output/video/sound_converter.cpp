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
/// In milliseconds. Less than the first is rounding, and more than the second is cut or filled at once. In
/// between the sound is stretched, which is not heard, but which a master does without.
constexpr int64_t least_drift = 12, most_drift = 30;

bool is_lossless(const AVCodecParameters& input) {
    const AVCodecDescriptor* kind = avcodec_descriptor_get(input.codec_id);
    return kind != nullptr && (kind->props & AV_CODEC_PROP_LOSSLESS) != 0;
}

/// What a lossy decoder gives fits 24 bits well enough.
int depth_of(const AVCodecParameters& input) {
    const auto format = static_cast<AVSampleFormat>(input.format);
    const int bits = 8 * av_get_bytes_per_sample(format);
    if (bits > 16 && (!is_lossless(input) || input.codec_id == AV_CODEC_ID_DTS)) return 24;
    return bits > 16 && input.bits_per_raw_sample > 0 ? input.bits_per_raw_sample : bits;
}

/// Mono, stereo, 5.1 or 7.1, which every encoder here takes.
int channels_for(int input) {
    constexpr int surround = 6, most = 8;
    return input == 1 ? 1 : input <= 2 ? 2 : input <= surround ? surround : most;
}

struct SoundTarget {
    AVCodecID codec;
    int channels;
    double longest_silence;  ///< In seconds. A longer gap is left to the timestamps.
    bool global_header = false;
    bool prompt = false;
    bool is_master = false;  ///< It keeps the input's rate and channels.
};

AVSampleFormat sample_format_for(AVCodecID codec, const AVCodecParameters& input) {
    switch (codec) {
        case AV_CODEC_ID_AAC: return AV_SAMPLE_FMT_FLTP;
        case AV_CODEC_ID_PCM_F32LE: return AV_SAMPLE_FMT_FLT;
        case AV_CODEC_ID_PCM_S24LE:
        case AV_CODEC_ID_PCM_S32LE: return AV_SAMPLE_FMT_S32;
        case AV_CODEC_ID_ALAC: return depth_of(input) > 16 ? AV_SAMPLE_FMT_S32P : AV_SAMPLE_FMT_S16P;
        default: return AV_SAMPLE_FMT_S16;
    }
}

AvCodec open_sound_encoder(const SoundTarget& target, const AVCodecParameters& input) {
    const AVCodecID id = target.codec;
    const AVCodec* codec =
        id == AV_CODEC_ID_OPUS ? avcodec_find_encoder_by_name("libopus") : avcodec_find_encoder(id);
    if (codec == nullptr)
        throw Error(fmt::format("this build of FFmpeg cannot encode {}", avcodec_get_name(id)));
    AvCodec encoder = make_codec(*codec);
    av_channel_layout_default(&encoder->ch_layout, target.channels);
    if (target.is_master && input.ch_layout.order == AV_CHANNEL_ORDER_NATIVE)
        encoder->ch_layout = input.ch_layout;
    encoder->sample_fmt = sample_format_for(id, input);
    encoder->sample_rate = target.is_master ? input.sample_rate : sound_rate;
    encoder->time_base = {1, encoder->sample_rate};
    encoder->bit_rate = int64_t{target.channels > 2 ? 64000 : 96000} * target.channels;
    if (target.global_header) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(encoder.get(), codec, nullptr), conversion_failure);
    return encoder;
}

template <class Sample>
void set_sample(AVFrame& frame, int channel, int place, double level) {
    const bool is_planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
    auto* samples = reinterpret_cast<Sample*>(frame.data[is_planar ? channel : 0]);
    if constexpr (std::is_integral_v<Sample>) level = std::round(level * std::numeric_limits<Sample>::max());
    samples[is_planar ? place : place * frame.ch_layout.nb_channels + channel] = static_cast<Sample>(level);
}

class SoundConverter final : public OutputStream {
public:
    SoundConverter(const AVCodecParameters& input, const SoundTarget& target,
                   std::vector<review::MutedStretch> mutes)
        : longest_silence_(target.longest_silence),
          mutes_(std::move(mutes)),
          decoder_(open_decoder(input, microseconds)),
          encoder_(open_sound_encoder(target, input)),
          rate_(encoder_->sample_rate),
          may_stretch_(!target.is_master),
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
            if (!decode(&stamped(*next), sink) && position() > rate_ / 2) throw UnreadablePacket();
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
               (is_set_up ? swr_get_delay(resampler_.get(), rate_) : 0);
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
        if (std::abs(gap) > most_drift * rate_ / 1000 || !is_set_up) {
            fill_or_cut(gap, sink);
            gap = 0;
        }
        const int64_t rounding = least_drift * rate_ / 1000;
        const int stretch = may_stretch_ ? static_cast<int>(gap - std::clamp(gap, -rounding, rounding)) : 0;
        if (is_set_up && (stretch != 0 || is_stretching_))
            check(swr_set_compensation(resampler_.get(), stretch, rate_ / 2), conversion_failure);
        is_stretching_ = stretch != 0;
    }

    void fill_or_cut(int64_t gap, const Sink& sink) {
        gap -= surplus_;
        surplus_ = std::max<int64_t>(-gap, 0);
        if (gap <= 0) return;
        if (static_cast<double>(gap) <= longest_silence_ * rate_) return append_silence(gap, sink);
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
        const AVSampleFormat format = av_get_packed_sample_fmt(encoder_->sample_fmt);
        const auto set = format == AV_SAMPLE_FMT_FLT   ? set_sample<float>
                         : format == AV_SAMPLE_FMT_S32 ? set_sample<int32_t>
                                                       : set_sample<int16_t>;
        review::apply_mutes(mutes_, frame.pts, frame.nb_samples, rate_, [&](int place, double level) {
            for (int channel = 0; channel < frame.ch_layout.nb_channels; ++channel)
                set(frame, channel, place, level);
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
    int rate_;
    bool may_stretch_;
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

std::unique_ptr<OutputStream> make_master_sound(const AVCodecParameters& input, const Container& container,
                                                bool global_header, std::vector<review::MutedStretch> mutes) {
    const int depth = depth_of(input), channels = input.ch_layout.nb_channels;
    const bool is_alac = container.lossless_audio == Container::Lossless::alac;
    if (container.lossless_audio == Container::Lossless::none || input.sample_rate <= 0 || depth == 0 ||
        channels == 0 || (is_alac && (depth > 24 || channels > 2)))
        return nullptr;
    const AVSampleFormat format = av_get_packed_sample_fmt(static_cast<AVSampleFormat>(input.format));
    const AVCodecID pcm = depth <= 16                   ? AV_CODEC_ID_PCM_S16LE
                          : depth <= 24                 ? AV_CODEC_ID_PCM_S24LE
                          : format == AV_SAMPLE_FMT_S32 ? AV_CODEC_ID_PCM_S32LE
                                                        : AV_CODEC_ID_PCM_F32LE;
    return std::make_unique<SoundConverter>(
        input,
        SoundTarget{is_alac ? AV_CODEC_ID_ALAC : pcm, channels, container.longest_silence(), global_header,
                    false, true},
        std::move(mutes));
}

std::unique_ptr<OutputStream> make_sound_decoder(const AVCodecParameters& input, int channels, bool prompt) {
    return std::make_unique<SoundConverter>(
        input,
        SoundTarget{
            .codec = AV_CODEC_ID_PCM_S16LE, .channels = channels, .longest_silence = 2, .prompt = prompt},
        std::vector<review::MutedStretch>{});
}

}  // namespace framelane
