#include "pipeline/run/batch/output_checks.hpp"

#include <fmt/format.h>

namespace framelane::batch {
namespace {

/// The last enabled one, or null.
const StageSettings* last_stage_that(const Chain& chain, bool (*is_it)(const StageType&)) {
    const StageSettings* found = nullptr;
    for (const StageSettings& stage : chain)
        if (stage.enabled && is_it(*stage.type)) found = &stage;
    return found;
}

bool has_results_like(const SinkSettings& sink, const char* name) {
    return sink.content == Content::results &&
           find_sink_type(sink.path, sink.content) == find_sink_type(name, sink.content);
}

bool is_json_lines(const SinkSettings& sink) {
    return has_results_like(sink, "a.jsonl");
}

bool holds_only_boxes(const SinkSettings& sink) {
    return has_results_like(sink, "a.csv") || has_results_like(sink, "a.txt");
}

}  // namespace

void warn_of_idle_outputs(const OutputSettings& output, const Chain& chain, const Log& log) {
    const StageSettings* counter =
        last_stage_that(chain, [](const StageType& type) { return type.emits_events; });
    const auto tracker = std::ranges::find_if(
        chain, [](const StageSettings& stage) { return stage.enabled && stage.type->tracks; });
    if (output.has(Content::events) || output.has(Content::totals) || output.has(Content::report) ||
        std::ranges::any_of(output.sinks, &SinkSettings::is_evidence)) {
        if (counter == nullptr)
            log.warn(
                "the chain has no line or zone, so there is nothing to count; add count or zone after track, "
                "or use --preset traffic");
        else if (tracker != chain.end() && counter < &*tracker)
            log.warn(fmt::format(
                "{0} cannot tell who enters or leaves, because it comes before {1}; put it after {1}",
                counter->id, tracker->id));
        return;
    }

    const auto boxes = std::ranges::find_if(output.sinks, holds_only_boxes);
    if (boxes == output.sinks.end() || std::ranges::any_of(output.sinks, is_json_lines)) return;
    const StageSettings* reporter =
        last_stage_that(chain, [](const StageType& type) { return !type.reports.empty() && !type.tracks; });
    if (reporter != nullptr)
        log.note(fmt::format("{} holds only boxes; for what {} reports, add {}--results FILE.jsonl",
                             boxes->name(), (counter != nullptr ? counter : reporter)->id,
                             counter != nullptr ? "--totals FILE.csv, --events FILE.csv or " : ""));
}

}  // namespace framelane::batch
