#include <fmt/core.h>

#include "app/commands.hpp"

namespace framelane::app {

void process(const PipelineOptions& options, OutputSettings output, Console& console,
             const std::stop_token& stop) {
    RunSettings settings{options.input, options.make_chain(), std::move(output), options.make_watcher(),
                         [&](const Progress& progress) { console.show_progress(progress); }};
    // Plain mistakes are reported before the GPU is woken, which takes a moment.
    classify(settings.input);
    claim_outputs(settings);

    const Log log = console.log();
    const auto backend = options.open_backend(log);
    const OutputSettings written = settings.output;
    const results::Summary summary = run_headless(std::move(settings), *backend, log, stop);

    console.clear_progress();
    if (summary.frames == 0) return;
    const std::string dropped = summary.dropped > 0 ? fmt::format(", {} dropped", summary.dropped) : "";
    console.say(fmt::format("{} frame{}{}, {} detections in {:.1f} s: {:.0f} fps on {} ({}), {} decoder{}",
                            summary.frames, summary.frames == 1 ? "" : "s", dropped, summary.detections,
                            summary.seconds, summary.frames_per_second(), summary.backend, summary.device,
                            summary.decoder,
                            summary.decoders > 1 ? fmt::format(" x{}", summary.decoders) : ""));
    for (const Report& report : summary.totals) {
        std::string line = report.stage_id + ":";
        for (const Field& field : report.fields)
            line += fmt::format(" {} {}", results::json_value(field), field.name);
        console.say(line);
    }
    if (!written.pictures && written.results.empty() && written.summary.empty())
        console.say("Nothing was written. Add -o for the annotated video, or --results for the numbers.");
}

}  // namespace framelane::app
