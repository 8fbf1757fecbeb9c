#include "pipeline/input/demux/demuxer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cstring>
#include <thread>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/demux/heif.hpp"
#include "pipeline/input/demux/photos.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/libav/log_phrases.hpp"
#include "pipeline/libav/protocols.hpp"
#include "pipeline/libav/tiled_picture.hpp"

namespace framelane {
namespace {

using namespace std::chrono_literals;

// A local playlist cannot reach the network, and a remote one cannot read local files.
constexpr const char* local_protocols = "file,crypto,data";
constexpr const char* network_protocols =
    "http,https,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,ftp,httpproxy,crypto,data";

bool is_realtime_url(const std::string& url) {
    const std::string scheme = scheme_of(url);
    return scheme.starts_with("rt") || scheme == "udp" || scheme == "srt";
}

/// Sets `gap` to the reason why the sequence ends before its last file, if it does.
std::string prepare_sequence(const std::string& name, AvOptions& options, std::string& gap) {
    const SequencePattern pattern = SequencePattern::parse(name).value_or(SequencePattern{});
    const std::vector<int64_t> numbers = pattern.existing();
    if (numbers.empty()) throw Error(name + ": no file matches this pattern");
    if (numbers.back() - numbers.front() >= std::ssize(numbers)) {
        const auto before_gap =
            std::ranges::adjacent_find(numbers, [](int64_t a, int64_t b) { return b != a + 1; });
        gap = fmt::format(
            "{} is missing; read the whole folder with --sequence, or stop there with --frames {}",
            pattern.file(*before_gap + 1).string(), before_gap - numbers.begin() + 1);
    }
    options.set("start_number", std::to_string(numbers.front()));
    options.set("pattern_type", "sequence");
    return "file:" + pattern.libav_pattern();
}

/// The first bytes of what has just been opened. Nothing is consumed.
std::string_view peek(AVIOContext& io) {
    if (avio_r8(&io) == 0 && avio_feof(&io) != 0) return "";
    avio_seek(&io, -1, SEEK_CUR);
    return {reinterpret_cast<const char*>(io.buf_ptr), static_cast<size_t>(io.buf_end - io.buf_ptr)};
}

/// What an HLS playlist says of its segments, which libavformat keeps to itself.
std::optional<std::chrono::milliseconds> segment_length_in(std::string_view text) {
    constexpr std::string_view tag = "#EXT-X-TARGETDURATION:";
    const size_t found = text.starts_with("#EXTM3U") ? text.find(tag) : std::string_view::npos;
    if (found == std::string_view::npos) return std::nullopt;
    const std::string_view rest = text.substr(found + tag.size());
    const std::optional<double> seconds = parse_number(rest.substr(0, rest.find('\n')));
    if (!seconds) return std::nullopt;
    return std::chrono::milliseconds(std::lround(1000 * std::clamp(*seconds, 0.0, 3600.0)));
}

/// It asks before the demuxer reads its header, which fetches segments. Nothing is consumed.
bool is_dash(AVIOContext& io, const char* url, const AVInputFormat* format) {
    if (format == nullptr) av_probe_input_buffer(&io, &format, url, nullptr, 0, 0);
    return format != nullptr && format == av_find_input_format("dash");
}

bool is_like_mp4(const std::string& path) {
    AVIOContext* io = nullptr;
    const AVInputFormat* format = nullptr;
    if (avio_open(&io, ("file:" + path).c_str(), AVIO_FLAG_READ) < 0) return false;
    av_probe_input_buffer(io, &format, path.c_str(), nullptr, 0, 0);
    avio_closep(&io);
    return format == av_find_input_format("mov");
}

/// Does what libavformat's own `io_open` does, but that one also logs the URL with its tokens.
int open_allowed(AVFormatContext& format, AVIOContext** io, const char* url, int flags,
                 AVDictionary** options) {
    av_dict_set(options, "protocol_whitelist", format.protocol_whitelist, 0);
    av_dict_set(options, "protocol_blacklist", format.protocol_blacklist, 0);
    return avio_open2(io, url, flags, &format.interrupt_callback, options);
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

/// Stands between libavformat and each URL that it opens, a playlist's segments too.
int Demuxer::open_url(AVFormatContext* format, AVIOContext** io, const char* url, int flags,
                      AVDictionary** options) {
    Demuxer& self = *static_cast<Listener*>(static_cast<LibavWarnings*>(format->opaque))->demuxer;
    AvOptions none, again;  // Opening takes out the options that it knows.
    if (options == nullptr) options = none.get();
    av_dict_copy(again.get(), *options, 0);
    const auto open = [&](const char* address, AVDictionary** given) {
        return self.endpoint_.certificates.open_checked(
            address, given, format->interrupt_callback,
            [&](AVDictionary** checked) { return open_allowed(*format, io, address, flags, checked); },
            self.refusal_);
    };
    int status = open(url, options);
    // A server may take one connection at a time, so this one ends before the check.
    if (const auto location =
            status >= 0 ? self.endpoint_.certificates.unchecked_location(url, **io) : std::nullopt) {
        avio_closep(io);
        status = open(location->c_str(), again.get());
    }
    if (status >= 0 && io == &format->pb && self.endpoint_.certificates.needs_checked_segments() &&
        is_dash(**io, url, format->iformat)) {
        avio_closep(io);
        self.refusal_ =
            "before version 9, FFmpeg checks no certificate for the segments of a DASH stream, and would "
            "send them your password or token; use the stream's HLS address, or add --no-strict-tls";
        return AVERROR(EACCES);
    }
    if (status >= 0 && !self.segment_length_ && lowercase(url).starts_with("http"))
        self.segment_length_ = segment_length_in(peek(**io));
    return status;
}

std::string Demuxer::prepare_network(AVFormatContext& format, AvOptions& options, std::string& format_name) {
    const std::string& url = input_.name;
    if (is_realtime_url(url) || is_session_description(input_)) options.set("analyzeduration", "500000");
    if (is_session_description(input_)) {
        format_name = "sdp";  // Or a playlist of that name could reach the network.
        options.set("protocol_whitelist", "file,udp,rtp,srtp");
        return "file:" + url;
    }
    require_protocol(url, name_);
    options.set("rtsp_flags", "prefer_tcp");  // Over UDP, a busy moment loses packets.
    options.set("overrun_nonfatal", "1");
    format.io_open = open_url;
    if (scheme_of(url) != "rtsps") return url;
    const int status =
        endpoint_.certificates.check_ahead(url, options.get(), format.interrupt_callback, refusal_);
    if (status < 0) refuse(reason(status));
    return url;
}

std::string Demuxer::prepare_file(AvOptions& options, std::string& format_name) const {
    const std::string& path = input_.name;
    if (std::filesystem::file_size(path) == 0) throw Error(name_ + ": the file is empty");
    options.set("pattern_type", "none");
    const std::optional<size_t> film = format_name.empty() ? film_in(path) : std::nullopt;
    if (!film) return "file:" + path;
    log_.note(fmt::format("{}: this is a motion photo, and its {} is read", name_,
                          input_.prefers_embedded_video ? "film" : "still"));
    if (!input_.prefers_embedded_video) return "file:" + path;
    format_name = "mov";
    options.set("protocol_whitelist", "subfile,file");
    return fmt::format("subfile,,start,{},end,0,,:file:{}", *film, path);
}

/// Returns the URL to open.
std::string Demuxer::prepare(AVFormatContext& format, AvOptions& options, std::string& format_name) {
    const std::string& url = input_.name;
    options.set("protocol_whitelist", kind_ == InputKind::network ? network_protocols : local_protocols);
    switch (kind_) {
        case InputKind::file: return prepare_file(options, format_name);
        case InputKind::sequence: format_name = "image2"; return prepare_sequence(url, options, gap_);
        case InputKind::camera:
            format_name = "v4l2";
            format.flags |= AVFMT_FLAG_NONBLOCK;  // Or a hung camera would hang us.
            return camera_.emplace(input_, endpoint_.camera, options).path();
        case InputKind::pipe: {
            pipe_ = FileDescriptor(url == "-" ? dup(STDIN_FILENO)
                                              : ::open(url.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
            if (!pipe_) throw Error(name_ + ": " + std::strerror(errno));
            constexpr int size = 1 << 16;
            auto* buffer = static_cast<uint8_t*>(allocated(av_malloc(size)));
            pipe_io_.reset(allocated(avio_alloc_context(buffer, size, 0, this, read_pipe, nullptr, nullptr)));
            format.pb = pipe_io_.get();
            return "";
        }
        case InputKind::network: return prepare_network(format, options, format_name);
        case InputKind::device: break;
    }
    return url;
}

void Demuxer::refuse(const std::string& reason) const {
    const std::string picture = kind_ == InputKind::file ? unsupported_picture(input_.name) : "";
    throw Error(fmt::format("{}: {}", name_, picture.empty() ? reason : picture));
}

void Demuxer::open() {
    Owned<AVFormatContext, avformat_free_context> unopened(allocated(avformat_alloc_context()));
    warnings_.demuxer = this;
    unopened->opaque = static_cast<LibavWarnings*>(&warnings_);
    unopened->interrupt_callback = {
        [](void* self) {
            const auto& demuxer = *static_cast<Demuxer*>(self);
            return demuxer.stop_.stop_requested() || demuxer.timed_out() || !demuxer.refusal_.empty() ? 1 : 0;
        },
        this};
    AvOptions options;
    std::string format_name = input_.format;
    allow(2 * input_.timeout);
    const std::string url = prepare(*unopened, options, format_name);
    // After a splice, a transport stream may carry on with the same side streams under other numbers.
    options.set("merge_pmt_versions", "1");
    // A certificate's check has already made of these what they are to be.
    for (const auto& [key, value] : input_.options)
        if (!Certificates::takes(key) || !options.has(key)) options.set(key, value);
    const AVInputFormat* forced = format_name.empty() ? nullptr : av_find_input_format(format_name.c_str());
    if (!format_name.empty() && forced == nullptr)
        throw UsageError(
            fmt::format("unknown input format '{}'; 'ffmpeg -demuxers' lists them", format_name));

    AVFormatContext* format = unopened.release();  // Opening frees it on failure.
    LogCapture of_protocols;
    if (const int status = avformat_open_input(&format, url.c_str(), forced, options.get()); status < 0)
        refuse(says(Phrase::protocol_forbidden, of_protocols.take())
                   ? "a playlist may not mix local files and the network"
                   : reason(status));
    format_.reset(format);
    if (kind_ == InputKind::sequence)
        av_opt_get_int(format, "start_number", AV_OPT_SEARCH_CHILDREN, &first_number_);
    for (const auto& [key, value] : input_.options)
        if (options.has(key) && (kind_ != InputKind::network || !Certificates::takes(key)))
            log_.warn(fmt::format("{}: this kind of input has no option '{}'", name_, key));
    if (camera_) camera_->take_over(format_, log_);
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

bool Demuxer::is_endless() const {
    if (kind_ == InputKind::camera) return true;
    if (kind_ == InputKind::device) return !is_format({"lavfi"});
    if (kind_ != InputKind::network) return false;
    if (is_realtime_url(input_.name) || is_format({"sdp"})) return true;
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
