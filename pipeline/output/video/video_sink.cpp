#include "pipeline/output/video/video_sink.hpp"

namespace framelane {

void VideoSink::configure_input(const SinkSettings& settings, InputSettings& input) {
    input.reads_side_streams = true;
    input.reads_video_packets |= settings.may_copy || must_copy(settings);
}

VideoSink::VideoSink(const SinkContext& context, Container container, std::optional<KeyFrames> keys)
    : context_(context),
      container_(std::move(container)),
      muxer_(is_address(context.settings.path) ? context.settings.name() : context.settings.path.string(),
             container_.muxer),
      video_(make_video_track(context, container_, muxer_.wants_global_header(), keys)),
      copy_reader_(context.input.passthrough ? context.input.passthrough->add_reader() : 0) {
    initialize_libav();
}

void VideoSink::write(Frame& frame) {
    const SourceFrame& source = frame.source();
    if (!video_->add(frame)) return;
    if (!has_begun_) {
        first_time_ = source.time;
        describe_streams(source);
        begin(source);
        has_begun_ = true;
    }
    pass_on_pictures();
    last_time_ = source.time;
    last_duration_ = source.duration;
    if (side_streams_ && !video_->lags()) side_streams_->write_before(source.time + source.duration);
}

void VideoSink::finish(const std::stop_token& abort_token) {
    if (!has_begun_) return;
    video_->finish();
    pass_on_pictures();
    if (side_streams_) side_streams_->finish(last_time_, last_duration_);
    end(abort_token);
}

void VideoSink::describe_streams(const SourceFrame& first) {
    video_stream_ = &muxer_.add_stream();
    describe_video();
    if (context_.input.passthrough)
        side_streams_.emplace(context_, container_, muxer_, first.time, copy_reader_,
                              std::bind_front(&VideoSink::take, this));
}

void VideoSink::describe_video() {
    video_->describe(*video_stream_);
    // Apple's players take HEVC only under this name.
    if (container_.is_mp4() && video_stream_->codecpar->codec_id == AV_CODEC_ID_HEVC)
        video_stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
}

void VideoSink::pass_on_pictures() {
    for (const AvPacket& packet : video_->take_packets()) {
        const AVRational time_base = packet->time_base;
        if (side_streams_ && video_->lags())
            side_streams_->write_before(first_time_ + seconds_of(packet->dts, time_base));
        take(*packet, *video_stream_, time_base);
    }
    if (!video_->has_new_format()) return;
    end_format();
    describe_video();
    pass_on_pictures();
}

void VideoSink::end_format() {
    throw Error(context_.input.name + ": its format has changed, so " + context_.settings.name() +
                " cannot take further copied packets; record it with --segment");
}

void set_prompt_muxing(AvOptions& options) {
    options.set("flush_packets", "1");
    options.set("max_interleave_delta", "400000");
    options.set("cluster_time_limit", "400");
    options.set("frag_duration", "400000");
    options.set("movflags", "+delay_moov+default_base_moof");
    // Or a transport stream gives only one in several packets of sound its time.
    options.set("pes_payload_size", "0");
}

}  // namespace framelane
