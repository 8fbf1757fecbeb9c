#pragma once

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Tells where a decoder that has seen nothing else gives exactly the frames that it would in a plain read. A
/// key frame is not enough: it may be whole only some frames later, or rely on parameters sent long before.
class EntryPoints {
public:
    explicit EntryPoints(const AVCodecParameters& codec);

    /// Give it every packet of the stream. It sets `Mark::entry_point` and `Mark::h264_idr`.
    void mark(AVPacket& packet);

private:
    bool opens_cleanly(AVPacket& packet);

    AVCodecID codec_;
    std::string extradata_;
    size_t length_bytes_;
    bool parameters_changed_ = false, extradata_changed_ = false;
};

/// Packet flags of our own. `Mark::after_damage` is for packets that are read long before they are decoded.
enum class Mark : uint32_t { entry_point = 1 << 28, h264_idr = 1 << 29, after_damage = 1 << 30 };

inline void set_mark(AVPacket& packet, Mark mark) {
    packet.flags |= static_cast<int>(mark);
}
inline bool has_mark(const AVPacket& packet, Mark mark) {
    return (packet.flags & static_cast<int>(mark)) != 0;
}

/// Whether it becomes a frame.
inline bool is_shown(const AVPacket& packet) {
    return packet.size > 0 && (packet.flags & AV_PKT_FLAG_DISCARD) == 0;
}

}  // namespace framelane
