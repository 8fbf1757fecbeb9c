// Where finished pictures go: a video, a still or a numbered sequence.
#pragma once

#include <memory>
#include <stop_token>

#include "pipeline/frame/frame.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/output/output_files.hpp"

namespace framelane {

enum class Quality : uint8_t { low, medium, high, best, lossless };

struct PictureSettings {
    std::filesystem::path path;
    bool overlay = true;
    std::string codec;  ///< Of a video; empty for the container's usual one.
    Quality quality = Quality::high;
};

enum class SinkKind : uint8_t { video, still, sequence };

/// By the name. Throws `UsageError` if its extension is unknown, or does not go with the codec or quality.
SinkKind sink_kind(const PictureSettings& settings);

/// Has the input give what such an output needs. A chain that `redacts` lets only the main sound by.
void suit_input_to(const PictureSettings& output, bool redacts, InputSettings& input);

class PictureSink {
public:
    virtual ~PictureSink() = default;
    /// The first call makes the file.
    virtual void write(Frame& frame) = 0;
    /// Once `hurry` is requested, it only makes the file whole and skips what would take long.
    virtual void finish(const std::stop_token& hurry) = 0;
};

/// What every sink works with. All of it outlives the sink, and `backend` is the sink's alone.
struct SinkContext {
    const PictureSettings& settings;
    const InputInfo& input;
    Backend& backend;
    OutputFiles& files;
    const Log& log;
};

std::unique_ptr<PictureSink> make_picture_sink(const SinkContext& context);

}  // namespace framelane
