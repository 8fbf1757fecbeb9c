#include "pipeline/run/headless/run_totals.hpp"

namespace framelane {

void RunTotals::add(const Frame& frame, const Chain& chain) {
    reported_.clear();
    for (const StageSettings& stage : chain) {
        const auto report = std::ranges::find(frame.reports, stage.id, &Report::stage_id);
        if (!stage.type->reports_totals || report == frame.reports.end()) continue;
        std::erase_if(reported_.emplace_back(*report).fields,
                      [](const Field& field) { return !std::holds_alternative<int64_t>(field.value); });
    }
    totals_.add(frame.counter_states);
    for (const SceneEvent& event : frame.events) totals_.add(event);
    closing_events_ = closing_events_of(frame.counter_states);
}

std::vector<Report> RunTotals::reports() const {
    std::vector<Report> all = reported_;
    Totals closed = totals_;
    for (const SceneEvent& event : closing_events_) closed.add(event);
    for (const StageTotals& zone : closed.stages()) {
        if (!zone.is_zone) continue;
        Record& fields = all.emplace_back(Report{zone.stage_id}).fields;
        const auto add = [&](std::string_view name, auto value) {
            fields.emplace_back(Field{name}).value = value;
        };
        // Without tracks, some are inside though nobody enters.
        if (zone.all.entered > 0 || zone.all.peak == 0) add("entered", zone.all.entered);
        add("peak", zone.all.peak);
        if (const auto mean = zone.all.mean_seconds()) add("mean_seconds", std::round(*mean * 1000) / 1000);
    }
    return all;
}

}  // namespace framelane
