#pragma once

#include <deque>
#include <stop_token>

#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/input/camera/camera_input.hpp"
#include "pipeline/input/demux/certificates.hpp"
#include "pipeline/input/demux/repeat_filter.hpp"
#include "pipeline/input/demux/stream_choice.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/seek_points.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// An input, with what each connection to it leaves for the next.
struct Endpoint {
    /// `input` outlives it. Throws `Error` if the name stands for nothing.
    Endpoint(const InputSettings& input, const Log& log)
        : settings(input), kind(classify(input)), certificates(input, log) {}

    const InputSettings& settings;
    InputKind kind;
    CameraFinder camera;
    Certificates certificates;
    RepeatFilter repeats;
};

/// One connection to an input, which gives the packets of its video and, if asked, of its other side streams.
class Demuxer {
public:
    /// Throws `Error` that names the input. Whatever waits gives up once `stop` is requested.
    Demuxer(Endpoint& endpoint, std::stop_token stop, Log log);
    Demuxer(const Demuxer&) = delete;
    Demuxer& operator=(const Demuxer&) = delete;

    /// Null at the end, after a failure and after a stop.
    AvPacket read();
    /// Goes to a packet that was read before, or to some place ahead of it. Returns false if it cannot.
    bool seek(const KeyPacket& key);
    /// Why the input ended early: a fault of the connection or the disk. Empty if it did not.
    const std::string& failure() const { return failure_; }
    /// Whether it met damaged data since the last call.
    bool take_damage();

    const InputSettings& settings() const { return input_; }
    InputKind kind() const { return kind_; }
    /// Whether it goes on without us, so that frames are dropped when we are slow.
    bool is_live() const { return live_; }
    /// Whether it is a playlist that grows, so that frames come in bursts with long pauses between.
    bool is_bursty() const { return bursty_; }
    /// Whether its end is an outage to wait out.
    bool should_reconnect() const;

    /// The name of the file that is that frame, without its folder. Empty for a video.
    std::string still_name(int64_t index) const;

    AVStream& video() const { return *streams_.video; }
    const StreamChoice& streams() const { return streams_; }
    AVRational frame_rate() const;
    /// Whether the container or the user gives the frames their times. Otherwise only the coded video can.
    bool has_times() const;
    std::optional<double> duration() const;
    /// How long a player says that it is, if the container states that and it is no guess.
    std::optional<double> stated_length() const;
    /// The timestamp in seconds at which a player shows 0.
    std::optional<double> start_time() const;
    /// When the recording says that it began.
    std::optional<ClockTime> creation_time() const;
    /// In such formats a jump in time is a splice, not a pause.
    bool has_splices() const {
        return format_->iformat != nullptr && (format_->iformat->flags & AVFMT_TS_DISCONT) != 0;
    }

private:
    using Clock = std::chrono::steady_clock;

    /// What a format context's `opaque` points to.
    struct Listener : LibavWarnings {
        Demuxer* demuxer = nullptr;
    };

    static void free_io(AVIOContext* io);
    static int read_pipe(void* self, uint8_t* buffer, int size);
    static int open_url(AVFormatContext* format, AVIOContext** io, const char* url, int flags,
                        AVDictionary** options);

    std::string prepare(AVFormatContext& format, AvOptions& options, std::string& format_name);
    std::string prepare_file(AvOptions& options, std::string& format_name) const;
    std::string prepare_network(AVFormatContext& format, AvOptions& options, std::string& format_name);
    void open();
    void read_photo();
    void find_stream_info();
    [[noreturn]] void refuse(const std::string& reason) const;
    void warn_of_late_stream(AVStream& stream) const;
    void time_by_arrival();
    void catch_up();
    AvPacket read_from_source();
    bool is_wanted(AVPacket& packet);
    bool is_format(std::initializer_list<std::string_view> names) const;
    bool is_realtime_url() const;
    bool is_endless() const;
    bool ends_in_mid_packet() const;
    void allow(std::chrono::milliseconds time);
    bool timed_out() const { return Clock::now() > deadline_; }
    std::string reason(int status);

    Endpoint& endpoint_;
    const InputSettings& input_;
    std::string name_;
    InputKind kind_;
    Log log_;
    std::stop_token stop_;
    Clock::time_point deadline_ = Clock::time_point::max();
    std::optional<std::chrono::milliseconds> segment_length_;
    Listener warnings_;

    std::string refusal_;  ///< Of a certificate.
    FileDescriptor pipe_;
    Owned<AVIOContext, free_io> pipe_io_;
    std::optional<CameraInput> camera_;
    AvInput format_;
    StreamChoice streams_;
    int known_streams_ = 0;
    std::deque<AvPacket> read_ahead_;
    bool live_ = false, bursty_ = false, skips_repeats_ = false, timed_by_arrival_ = false;
    bool damaged_ = false, gave_up_ = false, is_heif_ = false;
    int64_t last_position_ = 0;
    int64_t first_number_ = 0;  ///< Of a sequence.
    std::string gap_;           ///< Names the first file that a sequence lacks.
    std::string failure_;
};

}  // namespace framelane
