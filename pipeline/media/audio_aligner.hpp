#pragma once

#include <utility>
#include <vector>

#include "pipeline/media/audio_feed.hpp"
#include "pipeline/media/timeline.hpp"

namespace framelane::media {

/// Puts audio packets on the video's timeline, and passes on those that are wanted.
class AudioAligner {
public:
    /// What the video says of time just now.
    struct VideoClock {
        std::optional<double> offset;  ///< From stamps to the timeline; unknown until a frame has set it.
        double time = 0;
        bool has_splices = false;
    };

    AudioAligner(std::shared_ptr<AudioFeed> feed, double start) : feed_(std::move(feed)), start_(start) {}

    void take(AvPacket packet, const AVStream& stream, const VideoClock& video);
    /// Those that came before the offset was known.
    std::vector<AvPacket> take_early() { return std::exchange(early_, {}); }
    /// Of the last packet.
    double end() const { return end_; }

private:
    std::shared_ptr<AudioFeed> feed_;
    double start_, end_ = 0;
    std::vector<AvPacket> early_;
};

}  // namespace framelane::media
