// Running chains on pictures made in memory.
#pragma once

#include "pipeline/engine/engine.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/output/sink.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {

/// At 25 frames per second.
SourcePointer make_source(Backend& backend, const HostImage& image, int64_t index = 0);

std::vector<Frame> run_sources(Backend& backend, const Chain& chain, std::span<const SourcePointer> sources);
std::vector<Frame> run_frames(Backend& backend, const Chain& chain, const std::vector<HostImage>& images);
Frame run_chain(Backend& backend, std::string_view chain, const HostImage& image);
HostImage picture_after(Backend& backend, std::string_view chain, const HostImage& image);

/// A stage that a test defines on the spot. Its type lives as long as the test program.
StageSettings scripted_stage(const std::string& id, Needs needs, std::function<void(Step&)> run);
/// Stands in for a detector, and then has `rest`. It finds one box, on the host, in the frames named.
Chain after_detector(const std::vector<int64_t>& frames, std::string_view rest);

/// What a results sink writes for these frames, into a file of that name.
std::string written_by(const SinkType& type, const std::string& file_name, std::vector<Frame> frames);

/// As they are decoded, before any conversion.
std::vector<SourcePointer> read_sources(Backend& backend, const InputSettings& input);
/// Frames of the sample clip.
std::vector<SourcePointer> sample_frames(Backend& backend, int64_t count, double start = 0);
HostImage sample_luma(Backend& backend, double time);

/// Throws if the stage did not report it.
template <class T>
T field(const Frame& frame, std::string_view stage_id, std::string_view name) {
    for (const Report& report : frame.reports)
        for (const Field& candidate : report.fields)
            if (report.stage_id == stage_id && candidate.name == name) return std::get<T>(candidate.value);
    throw std::out_of_range("no such field: " + std::string(name));
}

/// The message of the `Error` that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

}  // namespace framelane::test
