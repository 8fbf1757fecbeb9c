#include "pipeline/media/audio_track.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/error.hpp"

namespace framelane::media {
namespace {

constexpr std::string_view audio_failure = "cannot convert the audio";
constexpr int sample_rate = 48000;

int64_t ticks(double seconds) {
    return std::llround(seconds * AV_TIME_BASE);
}

AvFrame frame_for(const AVCodecContext& encoder) {
    AvFrame frame = make_frame();
    frame->format = encoder.sample_fmt, frame->sample_rate = encoder.sample_rate;
    check(av_channel_layout_copy(&frame->ch_layout, &encoder.ch_layout), audio_failure);
    return frame;
}

}  // namespace

AudioTrack::AudioTrack(const AVCodecParameters& input, std::span<const AVCodecID> accepted,
                       bool global_header)
    : input_(input) {
    // AAC from a transport stream has its set-up in each packet, which only some muxers can pick out in time.
    const bool is_described = input.sample_rate > 0 && (input.codec_id != AV_CODEC_ID_AAC ||
                                                        input.extradata_size > 0 || !global_header);
    if (!is_described || std::ranges::find(accepted, input.codec_id) == accepted.end())
        open_converter(accepted.front(), global_header);
}

void AudioTrack::open_converter(AVCodecID codec, bool global_header) {
    const AVCodec* decoder = avcodec_find_decoder(input_.codec_id);
    const AVCodec* encoder =
        codec == AV_CODEC_ID_OPUS ? avcodec_find_encoder_by_name("libopus") : avcodec_find_encoder(codec);
    if (decoder == nullptr || encoder == nullptr)
        throw Error(std::string("this build of FFmpeg cannot convert ") + avcodec_get_name(input_.codec_id) +
                    " to " + avcodec_get_name(codec));
    decoder_.reset(allocated(avcodec_alloc_context3(decoder)));
    check(avcodec_parameters_to_context(decoder_.get(), &input_), audio_failure);
    check(avcodec_open2(decoder_.get(), decoder, nullptr), audio_failure);

    const int channels = input_.ch_layout.nb_channels == 1 ? 1 : 2;
    encoder_.reset(allocated(avcodec_alloc_context3(encoder)));
    av_channel_layout_default(&encoder_->ch_layout, channels);
    encoder_->sample_fmt = codec == AV_CODEC_ID_AAC ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_S16;
    encoder_->sample_rate = sample_rate;
    encoder_->time_base = {1, sample_rate};
    encoder_->bit_rate = int64_t{96000} * channels;
    if (global_header) encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(encoder_.get(), encoder, nullptr), audio_failure);
    resampler_.reset(allocated(swr_alloc()));
    buffer_.reset(allocated(av_audio_fifo_alloc(encoder_->sample_fmt, channels, 1)));
}

void AudioTrack::describe(AVStream& stream) const {
    check(encoder_ ? avcodec_parameters_from_context(stream.codecpar, encoder_.get())
                   : avcodec_parameters_copy(stream.codecpar, &input_),
          audio_failure);
    stream.codecpar->codec_tag = 0;
    stream.time_base = {1, stream.codecpar->sample_rate};
}

void AudioTrack::add(AVPacket& packet, double time, double duration, const Sink& sink) {
    if (!encoder_) {
        packet.pts = packet.dts = ticks(time), packet.duration = ticks(duration);
        if (time + duration > 0) sink(packet);
        return;
    }
    // Samples that are marked to be skipped lie before time 0, and are dropped below.
    av_packet_free_side_data(&packet);
    packet.flags &= ~AV_PKT_FLAG_DISCARD;
    if (avcodec_send_packet(decoder_.get(), &packet) < 0) return;  // A damaged packet leaves a gap.
    const int64_t start = std::llround(time * sample_rate);
    if (next_sample_ == AV_NOPTS_VALUE) next_sample_ = start;
    if (const int64_t gap = start - next_sample_ - av_audio_fifo_size(buffer_.get()); gap > sample_rate / 10)
        next_sample_ += gap;
    for (const AvFrame frame = make_frame(); avcodec_receive_frame(decoder_.get(), frame.get()) >= 0;)
        resample(*frame);

    const auto early =
        static_cast<int>(std::clamp<int64_t>(-next_sample_, 0, av_audio_fifo_size(buffer_.get())));
    av_audio_fifo_drain(buffer_.get(), early);
    next_sample_ += early;
    encode_buffered(std::max(encoder_->frame_size, 1), sink);
}

void AudioTrack::resample(AVFrame& frame) {
    if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
    const AvFrame out = frame_for(*encoder_);
    if (swr_convert_frame(resampler_.get(), out.get(), &frame) < 0) {
        swr_close(resampler_.get());  // The format changed; it sets itself up again.
        check(swr_convert_frame(resampler_.get(), out.get(), &frame), audio_failure);
    }
    check(av_audio_fifo_write(buffer_.get(), reinterpret_cast<void**>(out->data), out->nb_samples),
          audio_failure);
}

void AudioTrack::encode_buffered(int least_samples, const Sink& sink) {
    while (av_audio_fifo_size(buffer_.get()) >= least_samples) {
        const AvFrame frame = frame_for(*encoder_);
        frame->nb_samples = std::min(av_audio_fifo_size(buffer_.get()),
                                     encoder_->frame_size > 0 ? encoder_->frame_size : 1024);
        check(av_frame_get_buffer(frame.get(), 0), audio_failure);
        check(av_audio_fifo_read(buffer_.get(), reinterpret_cast<void**>(frame->data), frame->nb_samples),
              audio_failure);
        frame->pts = next_sample_;
        next_sample_ += frame->nb_samples;
        encode(frame.get(), sink);
    }
}

void AudioTrack::encode(const AVFrame* frame, const Sink& sink) {
    check(avcodec_send_frame(encoder_.get(), frame), audio_failure);
    for (const AvPacket packet = make_packet(); avcodec_receive_packet(encoder_.get(), packet.get()) >= 0;) {
        av_packet_rescale_ts(packet.get(), encoder_->time_base, time_base);
        sink(*packet);
    }
}

void AudioTrack::finish(const Sink& sink) {
    if (!encoder_) return;
    encode_buffered(1, sink);
    encode(nullptr, sink);
}

}  // namespace framelane::media
