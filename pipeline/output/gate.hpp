#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/input/passthrough/video_packets.hpp"
#include "pipeline/review/mute.hpp"

namespace framelane {

/// All that the sinks get of an input passes here, so no sink has to know what is hidden.
///
/// A redacted frame loses its source and its packets. While frames are redacted, or if anything is muted,
/// only the main sound goes on: further sound, subtitles, titles and chapters may name people, and nobody
/// would look there.
class Gate {
public:
    /// It is made before the input's first frame. `log` outlives it.
    Gate(const InputInfo& input, std::vector<review::Mute> mutes, const Log& log);

    /// The input as the sinks may know it. Its side streams hold only what has passed.
    const InputInfo& input() const { return passed_; }

    /// Call it for each frame before any sink gets that.
    void pass(Frame& frame);
    /// Call it after the last frame, for the sound that outlasts it.
    void finish();

    /// The input's own packets that came with the last frame, if a sink has asked for them.
    std::span<const VideoPacket> video_packets() const { return packets_of_frame_; }

    /// Whether the last frame was redacted.
    bool is_hiding() const { return is_hiding_; }
    /// Whether any frame so far was redacted.
    bool has_hidden() const { return has_hidden_; }

private:
    void begin(const SourceFrame& first);
    void withhold_extras();
    void pass_packets_before(double time);

    InputInfo passed_;
    std::shared_ptr<Passthrough> source_;
    std::shared_ptr<VideoPackets> video_;
    std::vector<VideoPacket> packets_of_frame_;
    size_t reader_ = 0;
    std::vector<review::Mute> mutes_;
    const Log& log_;
    bool has_begun_ = false, is_hiding_ = false, has_hidden_ = false, is_closed_ = false;
    double last_time_ = 0, last_duration_ = 0;
    /// Packets come late at times, so those before this time stay back even once the gate is open again.
    double closed_until_ = -std::numeric_limits<double>::infinity();
};

}  // namespace framelane
