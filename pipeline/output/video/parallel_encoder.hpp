#pragma once

#include <thread>

#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/output/video/video_formats.hpp"

namespace framelane {

/// Deals a video out to several encoders, a segment to each in turn, and gives their packets back in order.
///
/// An encoder stays open from one of its segments to the next, as if they followed each other after a cut.
/// x264 gives its very first key frame less quality, so a new one first prerolls the pictures just before
/// its segment.
class ParallelEncoder {
public:
    /// The others are opened like `first` as they are needed. It outlives this.
    ParallelEncoder(AVCodecContext& first, EncoderRequest request, Log log);
    ~ParallelEncoder();

    /// As `encode_with`, but packets come up to `2 * encoders + 1` segments late.
    void send(const AVFrame* picture, const PacketSink& sink);

private:
    struct Lane {
        Lane(AVCodecContext& encoder, AvCodec owner, size_t most_waiting);
        ~Lane() { pictures.close(); }
        void work();

        AVCodecContext& codec;
        AvCodec own_codec;
        BoundedQueue<AvFrame> pictures;
        BoundedQueue<AvPacket> packets{SIZE_MAX};
        int64_t next_pts = 0;
        std::exception_ptr failure;  ///< It is set before the queues are closed.
        std::jthread thread;
    };

    struct Segment {
        Lane* lane;
        int64_t pts_offset;  ///< From the lane's times to the video's.
        bool is_preroll;
        int pictures = 0, packets = 0;
    };

    Lane& next_lane();
    int length_for_round() const;
    void begin_segment(const AVFrame& first);
    void deal(const AVFrame& picture);
    void pass_on(const PacketSink& sink, bool waits);

    AVCodecContext& first_;
    EncoderRequest request_;
    Log log_;
    int full_length_, segment_length_ = 0;
    int64_t pictures_ = 0;
    std::deque<Lane> lanes_;
    size_t turn_ = 0;
    std::deque<Segment> segments_;
    std::deque<AvFrame> latest_;  // To be prerolled.
};

}  // namespace framelane
