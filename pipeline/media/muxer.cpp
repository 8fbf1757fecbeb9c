#include "pipeline/media/muxer.hpp"

#include <unistd.h>

#include <cmath>
#include <span>

#include "kernels/error.hpp"

namespace framelane::media {
namespace {

namespace fs = std::filesystem;

/// Returns false if it was stopped.
bool copy_streams(const fs::path& from, const fs::path& to, const std::string& format,
                  double last_frame_seconds, const std::stop_token& stop) {
    const std::string failure = "cannot read " + from.string();
    AVFormatContext* opened = nullptr;
    check(
        avformat_open_input(&opened, ("file:" + from.string()).c_str(), av_find_input_format("mov"), nullptr),
        failure);
    const AvInput input(opened);
    check(avformat_find_stream_info(opened, nullptr), failure);

    Muxer output(to, format);
    std::vector<AVStream*> copies;
    for (const AVStream* stream : std::span(input->streams, input->nb_streams)) {
        copies.push_back(&output.add_stream());
        check(avcodec_parameters_copy(copies.back()->codecpar, stream->codecpar), failure);
        copies.back()->time_base = stream->time_base;
    }
    Options options;
    output.begin(options);
    for (const AvPacket packet = make_packet(); !stop.stop_requested();) {
        const int status = av_read_frame(opened, packet.get());
        if (status == AVERROR_EOF) {
            output.finish();
            return true;
        }
        check(status, failure);
        const AVStream& stream = *input->streams[packet->stream_index];
        // Reordered frames come without durations, and a last frame without one would be edited out.
        if (stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO)
            packet->duration = std::max(std::llround(last_frame_seconds / av_q2d(stream.time_base)), 1LL);
        output.write(*packet, *copies.at(stream.index), stream.time_base);
    }
    return false;
}

}  // namespace

Muxer::Muxer(fs::path path, const std::string& format)
    : path_(std::move(path)), failure_("cannot write " + path_.string()) {
    AVFormatContext* context = nullptr;
    if (avformat_alloc_output_context2(&context, nullptr, format.c_str(), nullptr) < 0)
        throw Error(failure_ + ": this build of FFmpeg cannot write " + format);
    format_.reset(context);
}

void Muxer::close(AVFormatContext* format) {
    avio_closep(&format->pb);
    avformat_free_context(format);
}

AVStream& Muxer::add_stream() {
    last_dts_.push_back(INT64_MIN);
    return *allocated(avformat_new_stream(format_.get(), nullptr));
}

void Muxer::begin(Options& options) {
    check(avio_open(&format_->pb, ("file:" + path_.string()).c_str(), AVIO_FLAG_WRITE), failure_);
    check(avformat_write_header(format_.get(), options.get()), failure_);
}

void Muxer::begin(OutputFiles& files, Options& options) {
    files.create(path_).close();
    begin(options);
}

void Muxer::write(AVPacket& packet, const AVStream& stream, AVRational time_base) {
    av_packet_rescale_ts(&packet, time_base, stream.time_base);
    packet.stream_index = stream.index;
    packet.pos = -1;
    int64_t& last = last_dts_[stream.index];
    if (packet.dts <= last) {
        if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) return av_packet_unref(&packet);
        packet.dts = last + 1, packet.pts = std::max(packet.pts, packet.dts);
    }
    last = packet.dts;
    check(av_interleaved_write_frame(format_.get(), &packet), failure_);
}

void Muxer::finish() {
    check(av_write_trailer(format_.get()), failure_);
    avio_flush(format_->pb);
    check(format_->pb->error, failure_);
    check(avio_closep(&format_->pb), failure_);
}

void defragment(const fs::path& path, const std::string& format, double last_frame_seconds,
                const std::stop_token& stop) {
    if (!is_regular_file(path) || stop.stop_requested()) return;
    const fs::path file = canonical(path),
                   draft = file.parent_path() / (".framelane-" + std::to_string(gettid()));
    std::error_code ignored;
    try {
        if (copy_streams(file, draft, format, last_frame_seconds, stop)) {
            permissions(draft, status(file).permissions());
            rename(draft, file);
        }
    } catch (...) {
        remove(draft, ignored);
        throw;
    }
    remove(draft, ignored);
}

}  // namespace framelane::media
