#pragma once

#include <stop_token>

#include "pipeline/base/log.hpp"
#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/seek_points.hpp"

namespace framelane::media {

class Bypass;

struct InputInfo {
    std::string name;  ///< Safe to show.
    bool live = false;
    bool bursty = false;      ///< It is live, and comes a segment at a time.
    bool repeatable = false;  ///< Opening it again gives the same frames.
    double frame_rate = 0;
    std::optional<double> duration;  ///< Of the whole input, as its container states it.
    bool even_rate = false;          ///< Each frame is known to lie on a grid of that rate.
    std::shared_ptr<Bypass> bypass;  ///< If anything was to be carried.

    bool is_seekable() const { return repeatable && !live; }
};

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
    class State;
    std::unique_ptr<State> state_;
};

/// "nvdec" or "software".
inline std::string_view decoder_name(const SourceFrame& frame) {
    return frame.decoded_on_gpu ? "nvdec" : "software";
}

}  // namespace framelane::media
