#include "pipeline/media/demuxer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cstring>
#include <thread>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/media/cameras.hpp"
#include "pipeline/media/sequence.hpp"
#include "pipeline/text.hpp"

namespace framelane::media {
namespace {

using namespace std::chrono_literals;

// A local playlist cannot reach the network, and a remote one cannot read local files.
constexpr const char* local_protocols = "file,crypto,data";
constexpr const char* network_protocols =
    "http,https,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,ftp,httpproxy,crypto,data";

bool is_realtime_url(const std::string& url) {
    const std::string scheme = lowercase(url.substr(0, url.find("://")));
    return scheme.starts_with("rt") || scheme == "udp" || scheme == "srt";
}

std::string prepare_sequence(const std::string& name, Options& options, const Log& log) {
    const SequencePattern pattern = SequencePattern::parse(name).value_or(SequencePattern{});
    const std::vector<int64_t> numbers = pattern.existing();
    if (numbers.empty()) throw Error(name + ": no file matches this pattern");
    if (numbers.back() - numbers.front() >= std::ssize(numbers)) {
        const auto before_gap =
            std::ranges::adjacent_find(numbers, [](int64_t a, int64_t b) { return b != a + 1; });
        log.warn(
            fmt::format("{} is missing, so the sequence ends there", pattern.file(*before_gap + 1).string()));
    }
    options.set("start_number", std::to_string(numbers.front()));
    options.set("pattern_type", "sequence");
    return "file:" + pattern.libav_pattern();
}

std::string prepare_camera(const InputSettings& input, Options& options) {
    const Camera camera = find_camera(input.name);
    const bool chosen_by_hand =
        input.options.contains("video_size") || input.options.contains("input_format");
    if (camera.modes.empty() || chosen_by_hand) return camera.path;
    const CameraMode mode = choose_mode(camera.modes, input.camera);
    options.set("input_format", mode.format);
    options.set("video_size", fmt::format("{}x{}", mode.width, mode.height));
    if (mode.rate > 0) options.set("framerate", fmt::format("{}", mode.rate));
    return camera.path;
}

bool is_video(const AVStream& stream) {
    // libavformat would show any text file as a film of a terminal.
    const AVCodecID codec = stream.codecpar->codec_id;
    const bool is_text = codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT ||
                         codec == AV_CODEC_ID_XBIN || codec == AV_CODEC_ID_IDF;
    return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 && !is_text;
}

}  // namespace

Demuxer::Demuxer(const InputSettings& input, std::stop_token stop, const Log& log)
    : url_(input.name),
      name_(display_name(input.name)),
      kind_(classify(input)),
      stop_(std::move(stop)),
      timeout_(input.timeout),
      on_packet_(input.on_packet) {
    initialize_libav();
    try {
        open(input, log);
        live_ = input.live == Live::automatic ? is_endless() : input.live == Live::on;
        choose_streams(input);
    } catch (const Error&) {
        if (stop_.stop_requested()) throw Interrupted();
        throw;
    }
}

void Demuxer::free_io(AVIOContext* io) {
    av_freep(static_cast<void*>(&io->buffer));
    avio_context_free(&io);
}

/// libavformat's own pipe reader would block beyond the reach of a stop.
int Demuxer::read_pipe(void* self, uint8_t* buffer, int size) {
    const auto& demuxer = *static_cast<Demuxer*>(self);
    while (!demuxer.stop_.stop_requested()) {
        pollfd waiting{demuxer.pipe_.get(), POLLIN, 0};
        if (poll(&waiting, 1, 50) <= 0) continue;
        const ssize_t count = ::read(waiting.fd, buffer, size);
        if (count >= 0) return count == 0 ? AVERROR_EOF : static_cast<int>(count);
        if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

/// Returns the URL to open.
std::string Demuxer::prepare(const InputSettings& input, AVFormatContext& format, Options& options,
                             std::string& format_name, const Log& log) {
    options.set("protocol_whitelist", kind_ == InputKind::network ? network_protocols : local_protocols);
    switch (kind_) {
        case InputKind::file:
            if (std::filesystem::file_size(url_) == 0) throw Error(name_ + ": the file is empty");
            options.set("pattern_type", "none");
            return "file:" + url_;
        case InputKind::sequence: format_name = "image2"; return prepare_sequence(url_, options, log);
        case InputKind::camera:
            format_name = "v4l2";
            format.flags |= AVFMT_FLAG_NONBLOCK;  // Or a hung camera would hang us.
            return prepare_camera(input, options);
        case InputKind::pipe: {
            pipe_ = FileDescriptor(url_ == "-" ? dup(STDIN_FILENO)
                                               : ::open(url_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
            if (!pipe_) throw Error(name_ + ": " + std::strerror(errno));
            constexpr int size = 1 << 16;
            auto* buffer = static_cast<uint8_t*>(allocated(av_malloc(size)));
            pipe_io_.reset(allocated(avio_alloc_context(buffer, size, 0, this, read_pipe, nullptr, nullptr)));
            format.pb = pipe_io_.get();
            return "";
        }
        case InputKind::network:
            options.set("rtsp_flags", "prefer_tcp");  // Over UDP, a busy moment loses packets.
            options.set("overrun_nonfatal", "1");
            if (is_realtime_url(url_)) options.set("analyzeduration", "500000");
            return url_;
        case InputKind::device: break;
    }
    return url_;
}

void Demuxer::open(const InputSettings& input, const Log& log) {
    Owned<AVFormatContext, avformat_free_context> unopened(allocated(avformat_alloc_context()));
    unopened->opaque = &complaints_;
    unopened->interrupt_callback = {[](void* self) {
                                        const auto& demuxer = *static_cast<Demuxer*>(self);
                                        return demuxer.stop_.stop_requested() || demuxer.timed_out() ? 1 : 0;
                                    },
                                    this};
    Options options;
    std::string format_name = input.format;
    const std::string url = prepare(input, *unopened, options, format_name, log);
    for (const auto& [key, value] : input.options) options.set(key, value);
    const AVInputFormat* forced = format_name.empty() ? nullptr : av_find_input_format(format_name.c_str());
    if (!format_name.empty() && forced == nullptr)
        throw UsageError(
            fmt::format("unknown input format '{}'; 'ffmpeg -demuxers' lists them", format_name));

    allow(2 * timeout_);
    AVFormatContext* format = unopened.release();  // Opening frees it on failure.
    if (const int status = avformat_open_input(&format, url.c_str(), forced, options.get()); status < 0)
        throw Error(fmt::format("{}: {}", name_, reason(status)));
    format_.reset(format);
    for (const auto& [key, value] : input.options)
        if (options.has(key)) log.warn(fmt::format("{}: this kind of input has no option '{}'", name_, key));

    // Frames say what they are, so a stream that is not understood by now may still decode.
    allow(2 * timeout_);
    if (const int status = avformat_find_stream_info(format, nullptr); status < 0 && format->nb_streams == 0)
        throw Error(fmt::format("{}: {}", name_, reason(status)));
}

void Demuxer::choose_streams(const InputSettings& input) {
    const auto rank = [](const AVStream* stream) {
        return std::pair(stream->disposition & AV_DISPOSITION_DEFAULT,
                         int64_t{stream->codecpar->width} * stream->codecpar->height);
    };
    const std::span streams(format_->streams, format_->nb_streams);
    for (AVStream* stream : streams)
        if (is_video(*stream) && (video_ == nullptr || rank(stream) > rank(video_))) video_ = stream;
    if (video_ == nullptr) throw Error(name_ + ": there is no video in it");

    const int audio = input.with_audio ? av_find_best_stream(format_.get(), AVMEDIA_TYPE_AUDIO, -1,
                                                             video_->index, nullptr, 0)
                                       : -1;
    if (audio >= 0) audio_ = streams[audio];
    for (AVStream* stream : streams)
        if (stream != video_ && stream != audio_) stream->discard = AVDISCARD_ALL;
}

bool Demuxer::is_endless() const {
    if (kind_ == InputKind::camera) return true;
    if (kind_ == InputKind::device) return format_->iformat->name != std::string_view("lavfi");
    if (kind_ != InputKind::network) return false;
    if (is_realtime_url(url_)) return true;
    // A playlist has a size of its own, but a duration only once it is complete.
    const std::string_view format = format_->iformat->name;
    const bool sized =
        format != "hls" && format != "dash" && format_->pb != nullptr && avio_size(format_->pb) > 0;
    return lowercase(url_).starts_with("http") && !sized && !duration();
}

bool Demuxer::should_reconnect() const {
    return live_ && (kind_ == InputKind::network || is_endless());
}

void Demuxer::allow(std::chrono::milliseconds time) {
    if (kind_ == InputKind::network || kind_ == InputKind::camera)
        deadline_ = std::chrono::steady_clock::now() + time;
}

std::string Demuxer::reason(int status) {
    if (timed_out()) return "no answer in time";
    const std::string logged = complaints_.take();
    if (logged.find("moov atom not found") != std::string::npos)
        return "the file has no index; its recording was cut off, or it is no video";
    if (logged.find("not on whitelist") != std::string::npos)
        return "a playlist may not mix local files and the network";
    const std::string text =
        status == AVERROR_INVALIDDATA ? "not a video or picture in a known format" : error_text(status);
    return logged.empty()
               ? text
               : without_secrets(fmt::format("{} ({})", text, logged.substr(0, logged.find('\n'))), url_);
}

AvPacket Demuxer::read() {
    AvPacket packet = make_packet();
    // A download has more to lose than a stream that can reconnect.
    if (!gave_up_) allow(live_ ? timeout_ : 6 * timeout_);
    for (int bad_in_a_row = 0; !stop_.stop_requested();) {
        const int status = av_read_frame(format_.get(), packet.get());
        gave_up_ = timed_out();  // libavformat then still hands out what its parser held back.
        if (status >= 0) {
            if (packet->pos >= 0) last_position_ = packet->pos;
            if (audio_ != nullptr && packet->stream_index == audio_->index) return packet;
            if (packet->stream_index == video_->index) {
                damaged_ |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
                if (live_ && on_packet_) on_packet_();
                return packet;
            }
            av_packet_unref(packet.get());
        } else if (status == AVERROR(EAGAIN) && !timed_out()) {
            std::this_thread::sleep_for(2ms);
        } else if (status == AVERROR_INVALIDDATA && !timed_out()) {
            damaged_ = true;
            if (++bad_in_a_row == 1000) break;
        } else {
            // Some demuxers report a broken connection as the end, and a file that is cut short as a fault.
            const int io_status =
                format_->pb != nullptr && format_->pb->error != AVERROR_EOF ? format_->pb->error : 0;
            if (stop_.stop_requested()) break;
            if (io_status < 0 || timed_out() || (status != AVERROR_EOF && kind_ != InputKind::file))
                failure_ = reason(io_status < 0 ? io_status : status);
            else
                damaged_ |= status != AVERROR_EOF || ends_in_mid_packet();
            break;
        }
    }
    return nullptr;
}

bool Demuxer::seek(const KeyPacket& key) {
    // After a splice the same time comes again, so there only the position tells packets apart.
    if (has_splices())
        return key.position >= 0 &&
               av_seek_frame(format_.get(), video_->index, key.position, AVSEEK_FLAG_BYTE) >= 0;
    const int64_t stamp = key.dts == AV_NOPTS_VALUE ? key.pts : std::min(key.pts, key.dts);
    return av_seek_frame(format_.get(), video_->index, stamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

/// A transport stream's frames have no length, so only its packets of fixed size show that it was cut off.
bool Demuxer::ends_in_mid_packet() const {
    int64_t size = 0;
    if (kind_ != InputKind::file ||
        av_opt_get_int(format_.get(), "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &size) < 0)
        return false;
    return (size == 188 || size == 192) && (avio_size(format_->pb) - last_position_) % size != 0;
}

bool Demuxer::take_damage() {
    const bool complained = !complaints_.take().empty();
    return std::exchange(damaged_, false) || complained;
}

AVRational Demuxer::frame_rate() const {
    // The average is the better guess for a variable rate, and the other where there is no average. 1000
    // is the tick of a browser's recording, not a rate.
    for (const AVRational rate :
         {video_->avg_frame_rate, av_guess_frame_rate(format_.get(), video_, nullptr)})
        if (rate.num > 0 && rate.den > 0 && av_q2d(rate) < 1000) return rate;
    return {25, 1};
}

std::optional<double> Demuxer::duration() const {
    if (video_ != nullptr && video_->duration > 0)
        return static_cast<double>(video_->duration) * av_q2d(video_->time_base);
    if (format_->duration > 0) return static_cast<double>(format_->duration) / AV_TIME_BASE;
    return std::nullopt;
}

}  // namespace framelane::media
