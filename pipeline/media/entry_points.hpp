#pragma once

#include "pipeline/media/libav.hpp"

namespace framelane::media {

/// Tells where a decoder that has seen nothing else gives exactly the frames that it would in a plain read. A
/// key frame is not enough: it may be whole only some frames later, or rely on parameters sent long before.
class EntryPoints {
public:
    explicit EntryPoints(const AVCodecParameters& codec);

    /// Give it every packet of the stream. It marks the ones for `is_entry_point`.
    void mark(AVPacket& packet);

private:
    bool opens_cleanly(const AVPacket& packet);

    AVCodecID codec_;
    std::string extradata_;
    size_t length_bytes_ = 0;  // Before each unit, or 0 with start codes.
    bool parameters_changed_ = false, extradata_changed_ = false;
};

inline bool is_entry_point(const AVPacket& packet) {
    return packet.opaque != nullptr;
}

/// Whether it becomes a frame.
inline bool is_shown(const AVPacket& packet) {
    return packet.size > 0 && (packet.flags & AV_PKT_FLAG_DISCARD) == 0;
}

}  // namespace framelane::media
