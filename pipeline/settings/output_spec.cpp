#include "pipeline/settings/output_spec.hpp"

#include <unistd.h>

#include "kernels/error.hpp"
#include "pipeline/base/value_forms.hpp"
#include "pipeline/output/video/video_settings.hpp"

namespace framelane {
namespace {

std::string masked_target(const std::string& target) {
    return is_address(target) ? SinkSettings{target}.name() : target;
}

/// Kinds of sinks may share their settings, and each option is listed once.
SinkOptions options_of_all_sinks() {
    SinkOptions all;
    for (const SinkType* type : sink_types())
        std::ranges::copy_if(type->options, std::back_inserter(all), [&](const OptionInfo& option) {
            return std::ranges::count(all, option.name, &OptionInfo::name) == 0;
        });
    return all;
}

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

bool is_named_for_segments(const SinkSettings& sink) {
    return is_video(sink) && names_segments(sink.path);
}

bool is_playlist(const SinkSettings& sink) {
    return !segments_of_playlist(sink).empty();
}

bool is_clips(const SinkSettings& sink) {
    return sink.content == Content::clips;
}

bool has_files_to_delete(const SinkSettings& sink) {
    return sink.is_evidence() || (is_video(sink) && sink.is_segmented());
}

bool is_database(const SinkSettings& sink) {
    return find_sink_type(sink.path, sink.content) == find_sink_type("a.sqlite", Content::events);
}

void refuse_idle_options(const SinkValues& values, std::span<const SinkSettings> sinks) {
    const auto any = [&](bool (*is_it)(const SinkSettings&)) { return std::ranges::any_of(sinks, is_it); };
    const auto video = values.get<VideoSettings>();
    if (video.segment && !any(is_named_for_segments) && !any(is_playlist))
        throw IdleOption(
            "segment",
            "needs a video whose file name has {segment} or {time}, as in -o 'part-{segment}.mp4'");
    if (!video.format.empty() && !any(is_video_on_standard_output))
        throw IdleOption("output_format", "is for -o -; a file's format follows from its extension");
    if (any(is_still) && !any(is_video) && !any(is_clips) && !video.codec.empty())
        throw IdleOption("codec", "is for videos; a picture's format follows from its extension");
    if (any(is_still) && !any(is_video) && !any(is_clips) && video.bit_rate)
        throw IdleOption("bitrate", "is for videos; a JPEG takes --quality");
    const auto keep = values.get<KeepSettings>();
    if ((keep.bytes || (keep.seconds && !any(is_database))) && !any(has_files_to_delete))
        throw IdleOption(keep.bytes ? "keep_size" : "keep",
                         "is for clips, snapshots, and videos with --segment");
}

}  // namespace

void OutputSpec::declare(Options<OutputSpec>& options) {
    constexpr unsigned python = frontend::reader | frontend::writer;
    options.begin_group("Output", python);
    options.add(&OutputSpec::pictures, forms::file(),
                {.name = "output",
                 .placeholder = "TARGET",
                 .help = "A video, a still, a numbered sequence, .m3u8, - for standard output, or rtsp://, "
                         "rtmp://, srt:// or udp://",
                 .letter = 'o',
                 .mask = masked_target,
                 .frontends = frontend::view | frontend::reader});
    options.add(&OutputSpec::results, forms::file(),
                {.name = "results",
                 .placeholder = "FILE",
                 .help = ".jsonl, .csv, .txt for MOT, or - for JSON Lines on standard output",
                 .mask = masked_target});
    options.add(&OutputSpec::summary, forms::file(),
                {.name = "summary",
                 .placeholder = "FILE.json",
                 .help = "Totals, timings and the whole preset",
                 .frontends = frontend::reader});
    options.add_flag(
        &OutputSpec::overwrite,
        {.name = "overwrite", .help = "Replaces existing files, but never an input", .letter = 'y'});

    options.begin_group("Lines and zones", python);
    options.add(
        &OutputSpec::events, forms::file(),
        {.name = "events",
         .placeholder = "TARGET",
         .help = ".jsonl, .csv, .sqlite, -, mqtt(s)://HOST/TOPIC, or an http(s):// address to post to",
         .mask = masked_target});
    options.add(&OutputSpec::totals, forms::file(),
                {.name = "totals",
                 .placeholder = "FILE.csv",
                 .help = "A row for each period, stage and label",
                 .mask = masked_target});
    options.add(&OutputSpec::report, forms::file(),
                {.name = "report",
                 .placeholder = "FILE.html",
                 .help = "One page with totals, charts, a heat map and paths",
                 .mask = masked_target});
    options.begin_group("Evidence", frontend::reader);
    options.add(&OutputSpec::clips, forms::file(),
                {.name = "clips",
                 .placeholder = "NAME",
                 .help = "A video around each event, such as clips/{time}.mp4",
                 .mask = masked_target});
    options.add(&OutputSpec::snapshots, forms::file(),
                {.name = "snapshots",
                 .placeholder = "NAME",
                 .help = "A picture of each event, such as clips/{time}.jpg",
                 .mask = masked_target});
    options.include(&OutputSpec::values, options_of_all_sinks());
}

std::vector<SinkSettings> OutputSpec::sinks(std::chrono::milliseconds timeout) const {
    std::vector<SinkSettings> all;
    const auto add = [&](const std::string& name, Content content) {
        if (!name.empty()) all.push_back({name, content, values, {}, timeout});
    };
    for (const std::string& name : pictures) add(name, Content::pictures);
    for (const std::string& name : results) add(name, Content::results);
    for (const std::string& name : events) add(name, Content::events);
    if (totals) add(*totals, Content::totals);
    if (report) add(*report, Content::report);
    if (clips) add(*clips, Content::clips);
    if (snapshots) add(*snapshots, Content::snapshots);

    refuse_idle_options(values, all);
    // Beside files of ten minutes, a playlist keeps its short segments.
    const auto takes_segment =
        std::ranges::any_of(all, is_named_for_segments) ? is_named_for_segments : is_playlist;
    for (SinkSettings& sink : all)
        if (!takes_segment(sink)) sink.values.erase("segment");
    return all;
}

OutputSettings OutputSpec::make(std::chrono::milliseconds timeout) const {
    OutputSettings output{sinks(timeout), summary, overwrite};
    if (std::ranges::any_of(output.sinks, is_video_on_standard_output) && isatty(STDOUT_FILENO) != 0)
        throw UsageError("-o - would write a video to the terminal; pipe it into a program");
    if (const std::string authority = values.get<NetworkSettings>().ca_file;
        !authority.empty() && access(authority.c_str(), R_OK) != 0)
        throw UsageError("--ca-file: cannot read " + authority);
    return output;
}

}  // namespace framelane
