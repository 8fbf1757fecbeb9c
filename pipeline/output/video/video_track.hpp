#pragma once

#include "pipeline/output/video/encoding.hpp"

namespace framelane {

/// Where one output gets its packets of video: from an encoder, or as the input had them.
class VideoTrack {
public:
    virtual ~VideoTrack() = default;

    /// Call it for each frame. Returns whether the track can be described by now. Times count from the first
    /// frame for which it can.
    virtual bool add(Frame& frame) = 0;
    virtual void finish() = 0;
    /// Those that are ready, as far as they fit the last description. They have their `time_base` set.
    virtual std::vector<AvPacket> take_packets() = 0;
    virtual void describe(AVStream& stream) = 0;
    /// Whether the next packet needs a new description, because the camera was set up anew.
    virtual bool has_new_format() const { return false; }
    /// As in `VideoEncoder`.
    virtual bool lags() const { return false; }
};

/// Whether the user has asked for the input's own packets.
bool must_copy(const SinkSettings& settings);

/// Throws `UsageError` if the container and the settings of the codec do not go together.
void check_codec(const Container& container, const SinkSettings& settings);

/// Throws `Error` if it must copy what the container does not take.
std::unique_ptr<VideoTrack> make_video_track(const SinkContext& context, const Container& container,
                                             bool wants_global_header, std::optional<KeyFrames> keys);

}  // namespace framelane
