#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>

namespace framelane {

class Passthrough;
class VideoPackets;

/// What is known of an input once it is open.
struct InputInfo {
    std::string name;  ///< Safe to show.
    bool live = false;
    bool bursty = false;      ///< It is live, and comes a segment at a time.
    bool repeatable = false;  ///< Opening it again gives the same frames.
    double frame_rate = 0;
    std::optional<double> duration;  ///< Of the whole input, as its container states it.
    /// How long a player says that it is, if the container states that and it is no guess.
    std::optional<double> stated_length;
    bool even_rate = false;  ///< Each frame is known to lie on a grid of that rate.
    /// No two frames are more seconds apart.
    double longest_step = std::numeric_limits<double>::infinity();
    std::shared_ptr<Passthrough> passthrough;     ///< If anything was to be carried.
    std::shared_ptr<VideoPackets> video_packets;  ///< Likewise.
    std::string codec;  ///< Of the video. It is empty if the packets alone would not show it upright.

    bool is_seekable() const { return repeatable && !live; }
};

}  // namespace framelane
