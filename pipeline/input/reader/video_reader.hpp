#pragma once

#include <stop_token>

#include "pipeline/base/log.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/reader/frame_reader.hpp"

namespace framelane {

/// Gives the frames of an input within `--start`, `--end` and `--frames`, numbered and timed. It waits out
/// the outages of a live one.
class VideoReader {
public:
    /// Throws `Error` that names the input. Frames are in the memory of `backend`, which is the reader's
    /// alone.
    VideoReader(const InputSettings& input, Backend& backend, Log log, std::stop_token stop);
    ~VideoReader();

    const InputInfo& info() const;

    /// Null at the end and after a stop. Throws `Error` if the input broke off or held no frame. Once `pause`
    /// is requested it gives up passing over frames, and returns null too.
    SourcePointer next(const std::stop_token& pause = {});

    /// How many have been at work side by side.
    int decoders() const;
    /// May be asked from any thread.
    bool met_damage() const;

    /// For a seekable input that carries nothing: `next` goes on there, or with the last frame if that comes
    /// first.
    void seek(SeekTarget target);

private:
    class Loop;
    std::unique_ptr<FrameReader> reader_;
};

/// "nvdec" or "software".
inline std::string_view decoder_name(const SourceFrame& frame) {
    return frame.decoded_on_gpu ? "nvdec" : "software";
}

}  // namespace framelane
