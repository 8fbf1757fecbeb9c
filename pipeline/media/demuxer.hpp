#pragma once

#include <stop_token>

#include "pipeline/file_descriptor.hpp"
#include "pipeline/log.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/media/landmarks.hpp"
#include "pipeline/media/libav.hpp"

namespace framelane::media {

/// One connection to an input, which gives the packets of its video and, if asked, its audio.
class Demuxer {
public:
    /// Throws `Error` that names the input. Whatever waits gives up once `stop` is requested.
    Demuxer(const InputSettings& input, std::stop_token stop, const Log& log);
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

    InputKind kind() const { return kind_; }
    /// Whether it goes on without us, so that frames are dropped when we are slow.
    bool is_live() const { return live_; }
    /// Whether its end is an outage to wait out.
    bool should_reconnect() const;

    AVStream& video() const { return *video_; }
    const AVStream* audio() const { return audio_; }
    AVRational frame_rate() const;
    std::optional<double> duration() const;
    /// In such formats a jump in time is a splice, not a pause.
    bool has_splices() const { return (format_->iformat->flags & AVFMT_TS_DISCONT) != 0; }

private:
    static void free_io(AVIOContext* io);
    static int read_pipe(void* self, uint8_t* buffer, int size);

    std::string prepare(const InputSettings& input, AVFormatContext& format, Options& options,
                        std::string& format_name, const Log& log);
    void open(const InputSettings& input, const Log& log);
    void choose_streams(const InputSettings& input);
    bool is_endless() const;
    bool ends_in_mid_packet() const;
    void allow(std::chrono::milliseconds time);
    bool timed_out() const { return std::chrono::steady_clock::now() > deadline_; }
    std::string reason(int status);

    std::string url_, name_;
    InputKind kind_;
    std::stop_token stop_;
    std::chrono::milliseconds timeout_;
    std::function<void()> on_packet_;
    std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::time_point::max();
    Complaints complaints_;
    FileDescriptor pipe_;
    Owned<AVIOContext, free_io> pipe_io_;
    AvInput format_;
    AVStream *video_ = nullptr, *audio_ = nullptr;
    bool live_ = false, damaged_ = false, gave_up_ = false;
    int64_t last_position_ = 0;
    std::string failure_;
};

}  // namespace framelane::media
