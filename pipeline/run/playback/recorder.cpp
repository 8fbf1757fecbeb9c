#include "pipeline/run/playback/recorder.hpp"

#include "pipeline/output/video/video_settings.hpp"

namespace framelane {
namespace {

/// The player keeps the pace, and must not wait for a receiver.
InputInfo as_written(InputInfo input, const OutputSettings& output) {
    input.live |= is_address(output.sinks.at(0).path);
    return input;
}

}  // namespace

OutputSettings single_output(const std::filesystem::path& path, bool shows_boxes) {
    const bool is_results = find_sink_type(path, Content::results) != nullptr && path != "-";
    SinkSettings sink{path, is_results ? Content::results : Content::pictures};
    if (!shows_boxes) sink.values.put(PictureSettings{.overlay = false});
    sink_type_for(sink);
    return {.sinks = {sink}, .overwrite = true};
}

Recorder::Recorder(const OutputSettings& output, OutputFiles files, const InputInfo& input,
                   const Backend& backend, const Log& log)
    : files_(std::move(files)),
      is_input_live_(input.live),
      writer_(output, as_written(input, output), backend, files_, log, {}) {}

bool Recorder::add(const Frame& frame) {
    const SourceFrame& source = frame.source();
    // Frames that a stream dropped leave their gap.
    const bool follows = is_input_live_ ? source.index >= next_index_ : source.index == next_index_;
    if (!follows) shift_ = end_ - source.time;
    next_index_ = source.index + 1;
    end_ = source.time + shift_ + source.duration;
    ++frames_;
    return writer_.write(writer_.settings().has_pictures() ? frame.restamped(source.time + shift_) : frame);
}

void Recorder::finish() {
    writer_.finish();
    files_.mark_complete();
}

}  // namespace framelane
