#pragma once

#include <span>

#include "pipeline/libav/libav.hpp"
#include "pipeline/output/sink.hpp"

namespace framelane {

struct StillFormat {
    std::string_view extension;
    AVCodecID codec;
    AVPixelFormat color, gray;
};

std::span<const StillFormat> still_formats();

/// Writes each frame of a sequence, or the first frame as a single still.
std::unique_ptr<PictureSink> make_still_writer(const SinkContext& context, const StillFormat& format);

}  // namespace framelane
