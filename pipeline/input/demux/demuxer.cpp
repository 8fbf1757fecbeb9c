#include "pipeline/input/demux/demuxer.hpp"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/demux/heif.hpp"
#include "pipeline/input/demux/photos.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/libav/protocols.hpp"
#include "pipeline/libav/tiled_picture.hpp"

namespace framelane {
namespace {

using namespace std::chrono_literals;

bool is_like_mp4(const std::string& path) {
    AVIOContext* io = nullptr;
    const AVInputFormat* format = nullptr;
    if (avio_open(&io, ("file:" + path).c_str(), AVIO_FLAG_READ) < 0) return false;
    av_probe_input_buffer(io, &format, path.c_str(), nullptr, 0, 0);
    avio_closep(&io);
    return format == av_find_input_format("mov");
}

}  // namespace

Demuxer::Demuxer(Endpoint& endpoint, std::stop_token stop, Log log)
    : endpoint_(endpoint),
      input_(endpoint.settings),
      name_(display_name(input_.name)),
      kind_(endpoint.kind),
      log_(std::move(log)),
      stop_(std::move(stop)) {
    initialize_libav();
    if (kind_ != InputKind::camera && (input_.camera.width > 0 || input_.camera.rate > 0))
        log_.warn(name_ +
                  ": --camera-size and --camera-rate do nothing here, because this is no local camera");
    try {
        open();
        if (is_heif_photo(*format_)) read_photo();
        const auto is_live_now = [&] {
            return input_.live == Live::automatic ? is_endless() : input_.live == Live::on;
        };
        // A stream of JPEGs has no times, and libavformat would invent 25 a second.
        timed_by_arrival_ = (kind_ == InputKind::network || kind_ == InputKind::pipe) && is_live_now() &&
                            is_format({"mpjpeg", "mjpeg", "jpeg_pipe"}) &&
                            !input_.options.contains("framerate");
        // A camera has said all, and looking further would leave frames in its driver's buffers.
        if (!timed_by_arrival_ && !camera_ && !is_heif_) find_stream_info();
        live_ = is_live_now();
        bursty_ = live_ && is_format({"hls", "dash"}) && is_endless();
        streams_ = choose_streams(*format_, input_.reads_side_streams);
        known_streams_ = static_cast<int>(format_->nb_streams);
        if (streams_.video == nullptr) refuse("there is no video in it");
        if (timed_by_arrival_) time_by_arrival();
        catch_up();
    } catch (const Error&) {
        if (stop_.stop_requested()) throw Interrupted();
        throw;
    }
}

void Demuxer::refuse(const std::string& reason) const {
    const std::string picture = kind_ == InputKind::file ? unsupported_picture(input_.name) : "";
    throw Error(fmt::format("{}: {}", name_, picture.empty() ? reason : picture));
}

void Demuxer::read_photo() {
    is_heif_ = true;
    try {
        read_ahead_.push_back(read_heif_photo(*format_));
    } catch (const Error& error) {
        // An older FFmpeg hands out a grid's description as if it were the picture.
        if (!lists_all_heif_pictures) refuse(error.what());
        throw Error(name_ + ": " + error.what());
    }
}

void Demuxer::find_stream_info() {
    // Frames say what they are, so a stream that is not understood by now may still decode.
    allow(2 * input_.timeout);
    if (const int status = framelane::find_stream_info(*format_); status < 0 && format_->nb_streams == 0)
        refuse(reason(status));
}

void Demuxer::warn_of_late_stream(AVStream& stream) const {
    if (std::exchange(stream.discard, AVDISCARD_ALL) == AVDISCARD_ALL) return;
    const AVMediaType type = stream.codecpar->codec_type;
    const bool is_side_stream = type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE;
    if (type == AVMEDIA_TYPE_VIDEO || (is_side_stream && input_.reads_side_streams))
        log_.warn(fmt::format("{}: a new {} track begins part of the way through, and is left out", name_,
                              type == AVMEDIA_TYPE_AUDIO ? "sound" : av_get_media_type_string(type)));
}

/// Reads the first frames at once, to learn the rate.
void Demuxer::time_by_arrival() {
    constexpr size_t most_frames = 8;
    video().time_base = {1, AV_TIME_BASE};
    const auto span = [&] { return read_ahead_.back()->pts - read_ahead_.front()->pts; };
    while (read_ahead_.size() < 3 || (read_ahead_.size() < most_frames && span() < AV_TIME_BASE / 2)) {
        AvPacket packet = read_from_source();
        if (!packet) break;
        read_ahead_.push_back(std::move(packet));
    }
    // The first frame is often one that the camera had ready, and comes too soon.
    if (read_ahead_.size() < 3) return;
    const auto seconds = static_cast<double>(read_ahead_.back()->pts - read_ahead_[1]->pts) / AV_TIME_BASE;
    video().avg_frame_rate =
        av_d2q(std::min(static_cast<double>(read_ahead_.size() - 2) / seconds, 120.0), 1000);
}

void Demuxer::catch_up() {
    const int64_t reached = endpoint_.repeats.last_dts();
    skips_repeats_ = bursty_ || reached != AV_NOPTS_VALUE;
    endpoint_.repeats.reconnect(!bursty_);
    // The playlist has ended, and may hold hours that need not be fetched again.
    if (reached != AV_NOPTS_VALUE && !bursty_)
        av_seek_frame(format_.get(), video().index, reached, AVSEEK_FLAG_BACKWARD);
}

bool Demuxer::is_format(std::initializer_list<std::string_view> names) const {
    return format_->iformat != nullptr && std::ranges::count(names, format_->iformat->name) > 0;
}

std::string Demuxer::still_name(int64_t index) const {
    if (kind_ == InputKind::sequence)
        return SequencePattern::parse(input_.name)
            .value_or(SequencePattern{})
            .file(first_number_ + index)
            .filename();
    const bool is_still =
        kind_ == InputKind::file &&
        (is_heif_ ||
         (is_named_like_a_still(input_.name) &&
          (is_format({"image2"}) || std::string_view(format_->iformat->name).ends_with("_pipe"))));
    return is_still ? std::filesystem::path(input_.name).filename() : "";
}

bool Demuxer::is_realtime_url() const {
    const std::string scheme = scheme_of(input_.name);
    return scheme.starts_with("rt") || scheme == "udp" || scheme == "srt";
}

bool Demuxer::is_endless() const {
    if (kind_ == InputKind::camera) return true;
    if (kind_ == InputKind::device) return !is_format({"lavfi"});
    if (kind_ != InputKind::network) return false;
    if (is_realtime_url() || is_format({"sdp"})) return true;
    // A playlist has a size of its own, but a duration only once it is complete.
    const bool sized = !is_format({"hls", "dash"}) && format_->pb != nullptr && avio_size(format_->pb) > 0;
    return lowercase(input_.name).starts_with("http") && !sized && !duration();
}

bool Demuxer::should_reconnect() const {
    return live_ && (kind_ == InputKind::network || is_endless());
}

void Demuxer::allow(std::chrono::milliseconds time) {
    // The next segment may be just too late for one look at the playlist, and the next look is half a segment
    // on.
    constexpr std::chrono::milliseconds long_segment = 10s;
    if (format_ && is_format({"hls", "dash"})) time += segment_length_.value_or(long_segment) * 3 / 2;
    if (kind_ == InputKind::network || kind_ == InputKind::camera) deadline_ = Clock::now() + time;
}

std::string Demuxer::reason(int status) {
    if (!refusal_.empty()) return refusal_;
    const std::string logged = warnings_.take();  // Left there, it would be taken for damage.
    if (camera_ && status == AVERROR(ENODEV)) return "the camera was unplugged";
    if (timed_out()) return "no answer in time";
    if (!format_ && status == AVERROR_INVALIDDATA && kind_ == InputKind::file && is_like_mp4(input_.name))
        return "the file has no index; its recording was cut off, or it is no video";
    const std::string text =
        status == AVERROR_INVALIDDATA ? "not a video or picture in a known format" : error_text(status);
    return logged.empty()
               ? text
               : without_secrets(fmt::format("{} ({})", text, logged.substr(0, logged.find('\n'))), input_);
}

AvPacket Demuxer::read() {
    if (read_ahead_.empty()) return failure_.empty() ? read_from_source() : nullptr;
    AvPacket packet = std::move(read_ahead_.front());
    read_ahead_.pop_front();
    return packet;
}

bool Demuxer::is_wanted(AVPacket& packet) {
    if (packet.pos >= 0) last_position_ = packet.pos;
    if (packet.stream_index >= known_streams_) warn_of_late_stream(*format_->streams[packet.stream_index]);
    if (packet.stream_index != video().index) return streams_.side_stream_of(packet).has_value();
    attach_orientation(packet, overlooked_orientation(packet, video().codecpar->codec_id));
    // Many servers count a transport stream's packets anew in each segment, which looks like a loss.
    damaged_ |= (packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && !is_format({"hls"});
    if (timed_by_arrival_) {
        packet.pts = packet.dts = Clock::now().time_since_epoch() / 1us;
        packet.duration = 0;
    }
    // Later frames may refer to it, so it is decoded all the same.
    if (skips_repeats_ && endpoint_.repeats.is_repeat(packet)) packet.flags |= AV_PKT_FLAG_DISCARD;
    if (live_ && input_.on_packet) input_.on_packet();
    return true;
}

AvPacket Demuxer::read_from_source() {
    LogCapture of_parsers;  // From FFmpeg 7 on, nothing else keeps them out of a host's log.
    AvPacket packet = make_packet();
    // A download has more to lose than a stream that can reconnect.
    if (!gave_up_) allow(live_ ? input_.timeout : 6 * input_.timeout);
    for (int bad_in_a_row = 0; !stop_.stop_requested();) {
        const int status =
            camera_ ? camera_->read(*format_, *packet) : av_read_frame(format_.get(), packet.get());
        gave_up_ = timed_out();  // libavformat then still hands out what its parser held back.
        if (status >= 0) {
            if (is_wanted(*packet)) return packet;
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
            if (io_status < 0 || timed_out() || !refusal_.empty() ||
                (status != AVERROR_EOF && kind_ != InputKind::file))
                failure_ = reason(io_status < 0 ? io_status : status);
            else
                damaged_ |= status != AVERROR_EOF || ends_in_mid_packet();
            if (!gap_.empty()) failure_ = gap_;
            break;
        }
    }
    return nullptr;
}

bool Demuxer::seek(const KeyPacket& key) {
    if (is_heif_) return false;
    // After a splice the same time comes again, so there only the position tells packets apart.
    if (has_splices())
        return key.position >= 0 &&
               av_seek_frame(format_.get(), video().index, key.position, AVSEEK_FLAG_BYTE) >= 0;
    const int64_t stamp = key.dts == AV_NOPTS_VALUE ? key.pts : std::min(key.pts, key.dts);
    return av_seek_frame(format_.get(), video().index, stamp, AVSEEK_FLAG_BACKWARD) >= 0;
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
    const bool complained = !warnings_.take().empty();
    return std::exchange(damaged_, false) || complained;
}

AVRational Demuxer::frame_rate() const {
    // The average is the better guess for a variable rate, and the other where there is no average. 1000
    // is the tick of a browser's recording, not a rate.
    for (const AVRational rate :
         {video().avg_frame_rate, av_guess_frame_rate(format_.get(), &video(), nullptr)})
        if (rate.num > 0 && rate.den > 0 && av_q2d(rate) < 1000) return rate;
    return {25, 1};
}

bool Demuxer::has_times() const {
    const bool is_bare =
        is_format({"h264", "hevc", "vvc", "obu", "av1", "rawvideo", "mjpeg", "mpjpeg", "jpeg_pipe"});
    // A file that is one JPEG is a still.
    const bool is_still = kind_ == InputKind::file && is_named_like_a_still(input_.name);
    return !is_bare || is_still || timed_by_arrival_ || input_.options.contains("framerate");
}

std::optional<ClockTime> Demuxer::creation_time() const {
    // A device whose clock was never set starts in 1970.
    constexpr std::chrono::sys_days earliest = std::chrono::year(1971) / 1 / 1;
    const std::optional<ClockTime> stated = parse_clock_time(tag_of(format_->metadata, "creation_time"));
    return stated >= earliest ? stated : std::nullopt;
}

std::optional<double> Demuxer::stated_length() const {
    if (kind_ != InputKind::file || format_->duration <= 0 ||
        format_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || has_splices())
        return std::nullopt;
    return static_cast<double>(format_->duration) / AV_TIME_BASE;
}

std::optional<double> Demuxer::start_time() const {
    if (format_->start_time == AV_NOPTS_VALUE) return std::nullopt;
    return static_cast<double>(format_->start_time) / AV_TIME_BASE;
}

std::optional<double> Demuxer::duration() const {
    if (streams_.video != nullptr && video().duration > 0)
        return seconds_of(video().duration, video().time_base);
    if (format_->duration > 0) return static_cast<double>(format_->duration) / AV_TIME_BASE;
    return std::nullopt;
}

}  // namespace framelane
