#pragma once

#include "kernels/backend.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/media/libav.hpp"

namespace framelane::media {

/// Decodes one video stream, with NVDEC where that takes it and in software otherwise.
class Decoder {
public:
    /// With a `gpu`, NVDEC is tried, and its frames are made on that stream. Throws `Error` if the codec is
    /// not supported at all. It shares the cores with `side_by_side` decoders in all.
    Decoder(const AVStream& stream, const std::optional<CudaHandles>& gpu, bool low_delay,
            int side_by_side = 1);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    /// Call when `receive` has nothing. Null asks for the frames that are still held back.
    void send(const AVPacket* packet);
    /// Null if it needs another packet, or has ended.
    AvFrame receive();
    bool ended() const { return ended_; }
    /// Forgets all frames, to go on at another key frame. Those shown before that may then come out damaged.
    void flush();

    /// Whether it met damaged data since the last call.
    bool take_damage();
    bool has_damage() const { return damaged_; }

private:
    bool open(const AVCodec& codec, const AVStream& stream, AVBufferRef* device, bool low_delay);

    int side_by_side_;
    Complaints complaints_;
    AvCodec context_;
    bool ended_ = false, draining_ = false, damaged_ = false;
};

}  // namespace framelane::media
