// How a `Demuxer` gets from each kind of input to an open container.
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cstring>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/demux/demuxer.hpp"
#include "pipeline/input/demux/photos.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/libav/log_phrases.hpp"
#include "pipeline/libav/protocols.hpp"

namespace framelane {
namespace {

// A local playlist cannot reach the network, and a remote one cannot read local files.
constexpr const char* local_protocols = "file,crypto,data";
constexpr const char* network_protocols =
    "http,https,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,ftp,httpproxy,crypto,data";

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

/// Does what libavformat's own `io_open` does, but that one also logs the URL with its tokens.
int open_allowed(AVFormatContext& format, AVIOContext** io, const char* url, int flags,
                 AVDictionary** options) {
    av_dict_set(options, "protocol_whitelist", format.protocol_whitelist, 0);
    av_dict_set(options, "protocol_blacklist", format.protocol_blacklist, 0);
    return avio_open2(io, url, flags, &format.interrupt_callback, options);
}

}  // namespace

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
    if (is_realtime_url() || is_session_description(input_)) options.set("analyzeduration", "500000");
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

}  // namespace framelane
