#include <unistd.h>

#include "app/options.hpp"
#include "kernels/error.hpp"

namespace framelane::app {
namespace {

bool is_still(const SinkSettings& sink) {
    const SinkType* type = find_sink_type(sink.path, sink.content);
    return type != nullptr && type->numbers_files;
}

bool is_video(const SinkSettings& sink) {
    return sink.content == Content::pictures && !is_still(sink);
}

bool is_video_on_standard_output(const SinkSettings& sink) {
    return is_video(sink) && sink.path == "-";
}

bool is_segmented(const SinkSettings& sink) {
    return is_video(sink) && names_segments(sink.path);
}

bool is_playlist(const SinkSettings& sink) {
    return !segments_of_playlist(sink).empty();
}

bool has_periods(const SinkSettings& sink) {
    return sink.content == Content::totals || sink.content == Content::report;
}

}  // namespace

void OutputOptions::apply_to(std::vector<SinkSettings>& sinks, const InputSettings& input) const {
    const auto any = [&](bool (*is_it)(const SinkSettings&)) { return std::ranges::any_of(sinks, is_it); };
    if (common.segment && !any(is_segmented) && !any(is_playlist))
        throw UsageError(
            "--segment needs a video whose file name has {segment} or {time}, as in -o 'part-{segment}.mp4'");
    if (!common.format.empty() && !any(is_video_on_standard_output))
        throw UsageError("--output-format is for -o -; a file's format follows from its extension");
    if (common.every && !any(has_periods)) throw UsageError("--every needs --totals or --report");
    if (any(is_video_on_standard_output) && isatty(STDOUT_FILENO) != 0)
        throw UsageError("-o - would write a video to the terminal; pipe it into a program");
    if (!common.ca_file.empty() && access(common.ca_file.c_str(), R_OK) != 0)
        throw UsageError("--ca-file: cannot read " + common.ca_file.string());

    for (SinkSettings& sink : sinks) {
        SinkSettings whole = common;
        whole.path = sink.path;
        whole.content = sink.content;
        whole.sound = !no_audio;
        whole.timeout = input.timeout;
        if (is_still(sink) && any(is_video)) {
            whole.codec.clear();
            whole.bit_rate.reset();
        }
        // Beside files of ten minutes, a playlist keeps its short segments.
        if (!is_segmented(sink) && (!is_playlist(sink) || any(is_segmented))) whole.segment.reset();
        sink = std::move(whole);
    }
}

}  // namespace framelane::app
