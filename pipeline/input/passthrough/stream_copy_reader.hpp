#pragma once

#include "pipeline/input/demux/stream_choice.hpp"
#include "pipeline/input/passthrough/sound_aligner.hpp"

namespace framelane {

/// The decode thread's end of a passthrough. It lasts through all connections to an input.
class StreamCopyReader {
public:
    /// What ends before `start` is not passed on.
    StreamCopyReader(const StreamChoice& streams, bool has_splices, double start);
    StreamCopyReader(const StreamCopyReader&) = delete;
    StreamCopyReader& operator=(const StreamCopyReader&) = delete;

    const std::shared_ptr<Passthrough>& passthrough() const { return passthrough_; }

    /// `streams` are those of the connection that gave the packet.
    void add(AvPacket packet, const StreamChoice& streams);
    /// Call for each frame. `offset` leads from timestamps to the timeline, once a frame has had one.
    void note_frame(double time, std::optional<double> offset);
    /// Whether all sound up to that time has been read.
    bool has_reached(double time) const;
    /// As `Passthrough::set_end`. Returns the names of the sound tracks that belong to no frame at all.
    std::vector<std::string> finish(double last_frame, double end);

private:
    void pass_on_subtitle(StreamFeed& feed, TimedPacket stamped) const;

    std::shared_ptr<Passthrough> passthrough_ = std::make_shared<Passthrough>();
    double start_;
    VideoClock video_;
    std::deque<SoundAligner> aligners_;  // For the first side streams, which are the sound.
    // These wait for the first frame, with the input's own timestamps.
    std::vector<std::pair<StreamFeed*, TimedPacket>> early_subtitles_;
    std::vector<Chapter> chapters_;
};

}  // namespace framelane
