#pragma once

#include "pipeline/libav/libav.hpp"
#include "pipeline/output/sink.hpp"
#include "pipeline/output/video/frame_exporter.hpp"
#include "pipeline/output/video/video_settings.hpp"

namespace framelane {

/// The bytes of a picture's file. It opens an encoder each time, because each picture may have another size.
/// Throws `Error` that gives `name`.
AvPacket encode_still(AVFrame& picture, AVCodecID format, Quality quality, const std::string& name);

/// For a snapshot or a browser, where it has to be quick and small.
std::string jpeg_of(Frame& frame, Size size, FrameExporter& exporter);

}  // namespace framelane
