#include "pipeline/output/video/muxer.hpp"

#include <unistd.h>

#include <cmath>
#include <span>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/first_failure.hpp"
#include "pipeline/libav/picture_marks.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

/// Returns false if it was stopped.
bool copy_streams(const fs::path& from, Draft& to, const std::string& format, double last_frame_seconds,
                  const Additions& additions, const std::stop_token& stop) {
    const std::string failure = "cannot read " + from.string();
    AVFormatContext* opened = nullptr;
    check(
        avformat_open_input(&opened, ("file:" + from.string()).c_str(), av_find_input_format("mov"), nullptr),
        failure);
    const AvInput input(opened);
    check(find_stream_info(*opened), failure);

    Muxer output(from, format);
    output.add_streams_of(*input);
    additions.describe(output);
    AvOptions options;
    output.begin(to.take_file(), options);
    for (const AvPacket packet = make_packet(); !stop.stop_requested();) {
        const int status = av_read_frame(opened, packet.get());
        if (status == AVERROR_EOF) {
            additions.write_before(std::numeric_limits<double>::infinity());
            output.finish();
            return true;
        }
        check(status, failure);
        const AVStream& stream = *input->streams[packet->stream_index];
        additions.write_before(seconds_of(packet->dts, stream.time_base) + 1);
        // Reordered frames come without durations, and a last frame without one would be edited out.
        if (stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO)
            packet->duration = std::max(std::llround(last_frame_seconds / av_q2d(stream.time_base)), 1LL);
        output.write(*packet, output.stream(stream.index), stream.time_base);
    }
    return false;
}

}  // namespace

/// Lets libavformat write to the very file that was checked when it was opened, and within reach of a stop.
class Muxer::Output {
public:
    explicit Output(RecordFile opened) : file(std::move(opened)) {
        constexpr int size = 1 << 18;
        const bool can_seek = lseek(file.descriptor(), 0, SEEK_CUR) >= 0;
        auto* buffer = static_cast<uint8_t*>(allocated(av_malloc(size)));
        io = allocated(avio_alloc_context(buffer, size, 1, this, nullptr, write, can_seek ? seek : nullptr));
        io->min_packet_size = size;
    }
    ~Output() {
        av_freep(static_cast<void*>(&io->buffer));
        avio_context_free(&io);
    }
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;

    RecordFile file;
    AVIOContext* io;
    FirstFailure failure;

private:
    /// The bytes are const from FFmpeg 7 on.
    template <class Byte>
    static int write(void* self, Byte* bytes, int size) {
        auto& output = *static_cast<Output*>(self);
        if (!output.failure)
            output.failure.attempt([&] {
                output.file.write({reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)});
            });
        return output.failure ? AVERROR(EIO) : size;
    }

    static int64_t seek(void* self, int64_t offset, int whence) {
        if ((whence & AVSEEK_SIZE) != 0) return AVERROR(ENOSYS);
        const off_t position =
            lseek(static_cast<Output*>(self)->file.descriptor(), offset, whence & ~AVSEEK_FORCE);
        return position < 0 ? AVERROR(errno) : position;
    }
};

Muxer::Muxer(fs::path path, const std::string& format)
    : path_(std::move(path)), failure_("cannot write " + path_.string()) {
    AVFormatContext* context = nullptr;
    if (avformat_alloc_output_context2(&context, nullptr, format.c_str(), nullptr) < 0)
        throw Error(failure_ + ": this build of FFmpeg cannot write " + format);
    format_.reset(context);
}

Muxer::~Muxer() {
    // Only this closes the sockets of RTSP.
    if (is_in_session_) av_write_trailer(format_.get());
}

AVStream& Muxer::add_stream() {
    last_dts_.push_back(INT64_MIN);
    return *allocated(avformat_new_stream(format_.get(), nullptr));
}

void Muxer::add_streams_of(const AVFormatContext& other) {
    for (const AVStream* stream : std::span(other.streams, other.nb_streams)) {
        AVStream& copy = add_stream();
        check(avcodec_parameters_copy(copy.codecpar, stream->codecpar), failure_);
        copy.time_base = stream->time_base;
        copy.sample_aspect_ratio = stream->sample_aspect_ratio;
        if (stream->sample_aspect_ratio.num > 0)
            copy.codecpar->sample_aspect_ratio = stream->sample_aspect_ratio;
        set_hdr_metadata(copy, hdr_metadata_of(*stream));
        copy.disposition = stream->disposition;
        if (other.oformat != nullptr) copy.avg_frame_rate = stream->avg_frame_rate;
        check(av_dict_copy(&copy.metadata, stream->metadata, 0), failure_);
    }
}

void Muxer::add_chapter(double start, double end, const std::string& title) {
    auto* chapter = static_cast<AVChapter*>(allocated(av_mallocz(sizeof(AVChapter))));
    auto count = static_cast<int>(format_->nb_chapters);
    av_dynarray_add(static_cast<void*>(&format_->chapters), &count, chapter);
    format_->nb_chapters = count;
    *chapter = {.id = count,
                .time_base = {1, 1000},
                .start = std::llround(start * 1000),
                .end = std::llround(end * 1000)};
    set_tag(chapter->metadata, "title", title);
}

void Muxer::begin(OutputFiles& files, AvOptions& options) {
    begin(files.create(path_), options);
}

void Muxer::begin(RecordFile file, AvOptions& options) {
    output_ = std::make_unique<Output>(std::move(file));
    format_->pb = output_->io;
    check_written(avformat_write_header(format_.get(), options.get()));
}

int Muxer::connect(const std::string& url, const AVIOInterruptCB& interrupt, AVDictionary** options) {
    failure_ = path_;
    av_free(std::exchange(format_->url, allocated(av_strdup(url.c_str()))));
    format_->interrupt_callback = interrupt;
    if ((format_->oformat->flags & AVFMT_NOFILE) == 0) {
        const int status = avio_open2(&format_->pb, url.c_str(), AVIO_FLAG_WRITE, &interrupt, options);
        if (status < 0) return status;
        connection_.reset(format_->pb);
    }
    const int status = avformat_write_header(format_.get(), options);
    is_in_session_ = status >= 0;
    return status;
}

void Muxer::check_written(int status) const {
    if (output_) output_->failure.rethrow();
    check(status, failure_);
}

void Muxer::write(AVPacket& packet, const AVStream& stream, AVRational time_base) {
    av_packet_rescale_ts(&packet, time_base, stream.time_base);
    packet.stream_index = stream.index;
    packet.pos = -1;
    int64_t& last = last_dts_[stream.index];
    if (packet.dts <= last) {
        if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) return av_packet_unref(&packet);
        packet.dts = last + 1;
        packet.pts = std::max(packet.pts, packet.dts);
    }
    last = packet.dts;
    check_written(av_interleaved_write_frame(format_.get(), &packet));
}

void Muxer::close_file() {
    check_written(av_interleaved_write_frame(format_.get(), nullptr));
    check_written(av_write_frame(format_.get(), nullptr));
    close_output();
}

void Muxer::close_output() {
    avio_flush(format_->pb);
    check_written(format_->pb->error);
    output_->file.close();
}

void Muxer::continue_in(RecordFile file) {
    failure_ = "cannot write " + file.name();
    output_->file = std::move(file);
    check(av_opt_set(format_->priv_data, "mpegts_flags", "+resend_headers", 0), failure_);
}

void Muxer::finish() {
    is_in_session_ = false;
    check_written(av_write_trailer(format_.get()));
    if (output_) close_output();
}

bool defragment(const fs::path& path, const std::string& format, double last_frame_seconds,
                const Additions& additions, const Log& log, const std::stop_token& stop) {
    try {
        if (!is_regular_file(path) || stop.stop_requested()) return false;
        Draft draft(path);
        if (!copy_streams(path, draft, format, last_frame_seconds, additions, stop)) return false;
        draft.commit();
        return true;
    } catch (const std::exception& error) {
        log.warn(path.string() + " is whole, but stays a fragmented MP4: " + error.what());
        return false;
    }
}

}  // namespace framelane
