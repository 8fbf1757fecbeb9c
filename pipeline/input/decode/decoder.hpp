#pragma once

#include "kernels/backend.hpp"
#include "kernels/capture_gate.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Decodes one video stream, with NVDEC where that takes it and in software otherwise.
class Decoder {
public:
    enum class Use : uint8_t { file, live, segments };

    /// With a `gpu`, NVDEC is tried, and its frames are made on that stream. Throws `Error` if the codec is
    /// not supported at all.
    Decoder(const AVStream& stream, const std::optional<CudaHandles>& gpu, Use use);
    ~Decoder();
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    /// Call when `receive` has nothing. Null asks for the frames that are still held back.
    void send(const AVPacket* packet);
    /// Null if it needs another packet, or has ended.
    AvFrame receive();
    /// Whether the coded video has stated a rate, as far as it has been decoded.
    bool knows_rate() const { return context_->framerate.num > 0; }
    bool ended() const { return ended_; }
    bool tries_gpu() const { return context_->hw_device_ctx != nullptr; }
    /// Forgets all frames, to go on at another key frame. Those shown before that may then come out damaged.
    void flush();
    /// For `Use::segments`, at first and once it has ended. Where it can, it does without `flush`, after
    /// which libavcodec sets NVDEC up anew for H.264; that holds up all decoders for many frames' time.
    void begin_segment(const AVPacket& first);

    /// Whether it met damaged data since the last call.
    bool take_damage();
    bool has_damage() const { return damaged_; }
    /// Why it refused undamaged data, if it ever did: the picture is too large, or of a kind that it lacks.
    const std::string& refusal() const { return refusal_; }

private:
    AvFrame take_frame();
    bool push_out_more();
    void note_failure(int status);
    bool open(const AVCodec& codec, const AVStream& stream, AVBufferRef* device);

    Use use_;
    AvPacket last_idr_;  // Of this segment.
    int64_t frames_inside_ = 0;
    int fillers_left_ = 0;
    bool needs_flush_ = false;
    LibavWarnings warnings_;
    std::string refusal_;
    /// It is held for as long as libavcodec may be setting NVDEC up or taking it down.
    CaptureGate::Pass setup_pass_;
    int64_t setup_pts_ = 0;  // Of the packet that may cause that.
    bool has_decoded_ = false;
    AvCodec context_;
    bool ended_ = false, draining_ = false, damaged_ = false;
};

}  // namespace framelane
