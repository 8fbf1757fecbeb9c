#include "app/reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "pipeline/base/json_text.hpp"
#include "pipeline/output/results/value_text.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane::app {
namespace {

using Kind = batch::Outcome::Kind;

constexpr std::array<std::string_view, 5> kind_names{"not started", "done", "skipped", "failed",
                                                     "interrupted"};

std::string totals_text(int64_t frames, int64_t dropped, int64_t detections, double seconds) {
    return fmt::format("{} frame{}{}, {} detections in {:.1f} s: {:.0f} fps", frames, frames == 1 ? "" : "s",
                       dropped > 0 ? fmt::format(", {} dropped", dropped) : "", detections, seconds,
                       static_cast<double>(frames) / seconds);
}

std::string remark_on(const batch::Outcome& outcome) {
    if (outcome.damaged) return " (damaged)";
    if (outcome.warnings == 0) return "";
    return fmt::format(" ({} warning{})", outcome.warnings, outcome.warnings == 1 ? "" : "s");
}

std::string table_row(const batch::Entry& entry, const batch::Outcome& outcome) {
    const std::string_view kind = kind_names.at(static_cast<size_t>(outcome.kind));
    if (outcome.frames == 0)
        return fmt::format("{:<48}  {}", kind,
                           outcome.kind == Kind::failed ? outcome.reason : display_name(entry.input));
    return fmt::format("{:<11} {:>8} {:>7} {:>10} {:>8.1f}  {}{}", kind, outcome.frames, outcome.dropped,
                       outcome.detections, outcome.seconds, display_name(entry.input), remark_on(outcome));
}

}  // namespace

void list_plan(std::span<const batch::Entry> entries, const OutputSettings& patterns) {
    for (size_t i = 0; i < entries.size(); ++i) {
        const batch::Entry& entry = entries[i];
        const OutputSettings all = outputs_for(patterns, entry.input, i + 1);
        std::vector<std::string> names;
        for (const std::filesystem::path& path : all.paths()) names.push_back(json_string(path));
        std::string line =
            fmt::format(R"("input":{},"outputs":[{}],"complete":{})", json_string(display_name(entry.input)),
                        fmt::join(names, ","), entry.is_complete);
        if (!all.summary.empty()) line += R"(,"summary":)" + json_string(all.summary);
        if (std::ranges::any_of(entry.output.sinks, [](const SinkSettings& sink) {
                return sink.member && !is_address(sink.path);
            }))
            line += R"(,"shared":true)";
        if (entry.is_outdated) line += R"(,"outdated":true)";
        if (entry.failure) line += R"(,"error":)" + json_string(entry.describe(entry.failure));
        print_data("{" + line + "}\n");
    }
}

void report_run(Console& console, const results::Summary& summary) {
    console.say(fmt::format("{} on {} ({}), {} decoder{}{}",
                            totals_text(summary.frames, summary.dropped, summary.detections, summary.seconds),
                            summary.backend, summary.device, summary.decoder,
                            summary.decoders > 1 ? fmt::format(" x{}", summary.decoders) : "",
                            summary.damaged ? "; the input is damaged" : ""));
    for (const Report& report : summary.totals) {
        std::string line = report.stage_id + ":";
        for (const Field& field : report.fields)
            line += fmt::format(" {} {}", results::json_value(field), field.name);
        console.say(line);
    }
}

void report_batch(Console& console, std::span<const batch::Entry> entries,
                  std::span<const batch::Outcome> outcomes, std::span<const std::unique_ptr<Backend>> devices,
                  double seconds) {
    constexpr size_t most_rows = 50;  // Among more, the failures would be lost.
    batch::Outcome total;
    std::vector<std::string> rows;
    for (size_t i = 0; i < entries.size(); ++i) {
        const batch::Outcome& outcome = outcomes[i];
        total.frames += outcome.frames;
        total.dropped += outcome.dropped;
        total.detections += outcome.detections;
        if (entries.size() <= most_rows || outcome.kind == Kind::failed ||
            outcome.kind == Kind::interrupted || outcome.warnings > 0)
            rows.push_back(table_row(entries[i], outcome));
    }
    if (!rows.empty()) console.say("Outcome       Frames Dropped Detections  Seconds  Input");
    for (const std::string& row : rows) console.say(row);

    std::vector<std::string> counts, names;
    for (const Kind kind : {Kind::done, Kind::skipped, Kind::failed, Kind::interrupted, Kind::not_started})
        if (const auto count = std::ranges::count(outcomes, kind, &batch::Outcome::kind); count > 0)
            counts.push_back(fmt::format("{} {}", count, kind_names.at(static_cast<size_t>(kind))));
    const auto damaged = std::ranges::count(outcomes, true, &batch::Outcome::damaged);
    console.say(fmt::format("{} inputs: {}{}", entries.size(), fmt::join(counts, ", "),
                            damaged > 0 ? fmt::format("; {} of them damaged", damaged) : ""));
    for (const auto& device : devices) names.push_back(device->description());
    if (total.frames > 0)
        console.say(fmt::format("{} on {} ({})",
                                totals_text(total.frames, total.dropped, total.detections, seconds),
                                devices.front()->name(), fmt::join(names, ", ")));
}

}  // namespace framelane::app
