#pragma once

#include "pipeline/output/video/video_formats.hpp"

namespace framelane {

/// Writes a video with the input's timestamps and audio. The first frame sets its size, and later ones are
/// scaled to that. The file can be played at any moment, less about its last second.
std::unique_ptr<PictureSink> make_video_writer(const SinkContext& context, const Container& container);

}  // namespace framelane
