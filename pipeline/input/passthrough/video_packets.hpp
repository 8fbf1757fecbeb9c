#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// One of the input's own packets of video.
struct VideoPacket {
    static constexpr AVRational time_base{1, 120000};

    AvPacket data;  ///< Its times count as `SourceFrame::time` does.
    /// It is the same object for as long as the format stays. Another one begins with a key frame.
    std::shared_ptr<const AVCodecParameters> format;
    int64_t frame = 0;  ///< The first one that needs it.
};

/// Carries the video, still compressed, from the decode thread to the writer's. A frame that a live input
/// drops keeps its packet, since later ones refer to it.
class VideoPackets {
public:
    // These are for the decode thread.

    void add(AvPacket packet);
    /// Only a decoded frame gets a place on the timeline, so its packet and the earlier ones wait for this.
    void note_frame(const AVFrame& frame, const AVStream& stream, int64_t index, double time,
                    double duration);
    /// The packets that follow are from a new connection.
    void restart();

    /// Returns those that are needed up to that frame, in the order of decoding.
    std::vector<VideoPacket> take_up_to(int64_t frame);

private:
    void note_format(const AVFrame& frame, const AVStream& stream, const AVPacket& key);

    std::deque<AvPacket> undecoded_;
    std::shared_ptr<const AVCodecParameters> format_;
    std::optional<int64_t> last_dts_;
    bool has_key_ = false, is_new_connection_ = true;

    std::mutex mutex_;
    std::deque<VideoPacket> placed_;
};

}  // namespace framelane
