#pragma once

#include <future>

#include "pipeline/output/disk_wait.hpp"
#include "pipeline/output/ownership.hpp"
#include "pipeline/output/video/interleaver.hpp"
#include "pipeline/output/video/video_sink.hpp"

namespace framelane {

/// A video as a row of files, each of which starts with a key frame and plays alone. One is whole before the
/// next is made. Together they hold each packet once.
class SegmentWriter : public VideoSink {
public:
    /// `pattern` has `{segment}` or `{time}`. Each period of `keys` is a segment.
    SegmentWriter(const SinkContext& context, std::filesystem::path pattern, Container container,
                  KeyFrames keys);

    void write(Frame& frame) final;

protected:
    struct Segment {
        std::filesystem::path path;
        double start = 0, end = 0;  ///< In seconds after the first frame.
    };

    /// Its file has just been closed. The last segment has no `next_start`.
    virtual void completed(const Segment& /*segment*/, std::optional<double> /*next_start*/) {}

private:
    void begin(const SourceFrame& first) final;
    void take(AVPacket& packet, const AVStream& stream, AVRational time_base) final;
    void end_format() final;
    void end(const std::stop_token& abort_token) final;

    void pass_on(bool has_ended);
    void take_in_order(AVPacket& packet);
    /// A full disk ends the segment where it is.
    void attempt(const std::function<void()>& work);
    void open_segment(double start);
    RecordFile create_file(double start);
    void close_segment(std::optional<double> next_start);
    void mark(const std::filesystem::path& file, Ownership state) const;

    std::filesystem::path pattern_;
    bool is_numbered_, is_marked_;
    double seconds_;
    std::optional<Interleaver> interleaver_;
    /// Each segment has its own, but one transport stream runs through all of them.
    std::unique_ptr<Muxer> current_;
    bool is_open_ = false, is_between_formats_ = false;
    Segment segment_;
    int64_t number_ = 0, last_second_ = INT64_MIN;
    double origin_ = 0;  // In the input's time.
    std::optional<ClockTime> origin_clock_;
    DiskWait disk_{context_};
    std::future<void> defragmenting_;
};

}  // namespace framelane
