#pragma once

#include <linux/videodev2.h>

#include <vector>

#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Reads a camera that pads its rows or its frames. libavdevice takes every such frame for a spoilt one.
class PaddedCapture {
public:
    static bool is_needed(const v4l2_pix_format& pixels, const AVCodecParameters& codec);

    /// Starts the device, which nobody else is reading, in that layout. Throws `Error`.
    PaddedCapture(FileDescriptor device, v4l2_format layout, const AVStream& stream);

    /// As `av_read_frame`, with the padding left out and times in microseconds.
    int read(AVPacket& packet);

private:
    int ask(unsigned long request, void* argument) const;
    int unpad(const uint8_t* frame, size_t size, AVPacket& packet) const;

    FileDescriptor device_;
    v4l2_pix_format pixels_;
    AVPixelFormat format_;
    std::vector<std::shared_ptr<uint8_t>> buffers_;
};

}  // namespace framelane
