#include "pipeline/output/report/page.hpp"

#include "pipeline/base/text.hpp"
#include "pipeline/output/report/bar_chart.hpp"
#include "pipeline/output/report/markup.hpp"

namespace framelane::report {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="framelane-report-version" content="1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Framelane report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 960px; margin: 2em auto; padding: 0 1em; }
h1, h2, h3, td { overflow-wrap: anywhere; }
h2 { margin: 1.6em 0 0; padding-top: .8em; border-top: 1px solid #d5dae1; }
h3 { margin: 1.8em 0 0; }
p { margin: .2em 0 1em; color: #566070; }
table { border-collapse: collapse; margin: 1em 0; min-width: 50%; }
th, td { padding: .25em .8em; border-bottom: 1px solid #e4e7ec; text-align: right; font-variant-numeric: tabular-nums; }
th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left; }
.sum { font-weight: 600; }
figure { margin: 1em 0; break-inside: avoid; }
figcaption span { margin-left: 1.2em; color: #566070; font-size: 13px; }
figcaption i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; print-color-adjust: exact; }
svg { display: block; width: 100%; }
.chart text { font-size: 12px; fill: #566070; }
.rule { stroke: #e4e7ec; }
.tick { stroke: #98a1af; }
.series0 { fill: #2a6fbb; background: #2a6fbb; }
.series1 { fill: #ee8a2b; background: #ee8a2b; }
.gap { fill: #8883; background: #8883; }
.maps { display: flex; flex-wrap: wrap; gap: 0 1em; }
.maps figure { flex: 1 1 400px; }
.map { background: #000; }
.map text { font-size: 28px; fill: #fff; stroke: #000; stroke-width: 5; paint-order: stroke; }
.heat { opacity: .62; filter: blur(5px); }
.path { fill: currentColor; opacity: .85; }
.path polyline { fill: none; stroke: currentColor; stroke-width: 2.5; stroke-linejoin: round; }
.outline { fill: none; stroke: #fff; stroke-width: 4; filter: drop-shadow(0 0 2px #000); }
</style>
</head>
<body>
<h1>Framelane report</h1>
)";

std::string table_row(const StageTotals& stage, const std::string& label, const Counts& figures,
                      bool is_sum) {
    std::string row = fmt::format("<tr{}><td>{}<td>{}", is_sum ? R"( class="sum")" : "",
                                  escaped(stage.stage_id), escaped(label));
    if (!stage.is_zone)
        return row + fmt::format("<td>{}<td>{}\n", count_text(figures.forward), count_text(figures.backward));
    const std::optional<double> mean = figures.mean_seconds();
    return row + fmt::format("<td>{}<td>{}<td>{}\n", count_text(figures.entered), count_text(figures.peak),
                             mean ? duration_text(*mean) : "");
}

std::string tables_html(const Totals& totals) {
    std::string lines, zones;
    for (const StageTotals& stage : totals.stages()) {
        std::string& rows = stage.is_zone ? zones : lines;
        for (const auto& [label, figures] : stage.by_label) rows += table_row(stage, label, figures, false);
        if (stage.by_label.size() != 1) rows += table_row(stage, "all", stage.all, true);
    }
    if (!lines.empty())
        lines = "<table><tr><th>Line<th>Label<th>Forward<th>Backward\n" + lines + "</table>\n";
    if (!zones.empty())
        zones =
            "<table><tr><th>Zone<th>Label<th>Entered<th>Most at once<th>Mean stay\n" + zones + "</table>\n";
    return lines + zones;
}

std::string span_html(const History& history) {
    const auto moment = [&](double seconds) {
        return history.has_clock ? local_text(seconds, "%F %T") : clock_text(seconds);
    };
    std::string text =
        fmt::format("<p>From {} to {}{}, in {} frames.", moment(history.first), moment(history.last),
                    history.has_clock ? " local time" : "", count_text(history.frames));
    if (history.outages > 0)
        text += fmt::format(" The camera or the program was offline {}, for {} in all.",
                            history.outages == 1 ? "once" : count_text(history.outages) + " times",
                            duration_text(history.seconds_offline));
    return text + "</p>\n";
}

std::string period_label(const History& history, int64_t number) {
    const double start = history.start_of(number);
    if (!history.has_clock) return clock_text(start);
    if (history.period() >= 86400) return local_text(start, "%a %e %b");
    const char* time_of_day = history.period() < 60 ? "%T" : "%H:%M";
    return local_text(start, history.last - history.first > 86400 ? "%e %b %H:%M" : time_of_day) +
           (history.is_repeated(number) ? " again" : "");
}

/// Something to chart for a line or a zone.
struct Measure {
    std::string_view title;
    std::vector<std::string_view> series;
    std::vector<double> (*values)(const StageTotals&);

    BarChart::Group group(std::string label, const Totals& totals, const std::string& stage_id) const {
        const StageTotals* stage = totals.find(stage_id);
        return {std::move(label), stage != nullptr ? values(*stage) : std::vector<double>()};
    }
};

std::vector<double> crossings_of(const StageTotals& stage) {
    return {static_cast<double>(stage.all.forward), static_cast<double>(stage.all.backward)};
}

std::vector<double> entries_of(const StageTotals& stage) {
    return {static_cast<double>(stage.all.entered)};
}

std::vector<double> occupancy_of(const StageTotals& stage) {
    return {static_cast<double>(stage.all.peak), static_cast<double>(stage.occupancy_sum) /
                                                     static_cast<double>(std::max<int64_t>(stage.frames, 1))};
}

std::string charts_html(const History& history, const std::string& stage_id, const Measure& measure) {
    BarChart over_time{fmt::format("{}, every {}", measure.title, duration_text(history.period())),
                       measure.series};
    const auto& periods = history.periods();
    for (int64_t number = periods.begin()->first; number <= periods.rbegin()->first; ++number)
        over_time.groups.push_back(measure.group(period_label(history, number),
                                                 periods.contains(number) ? periods.at(number) : Totals(),
                                                 stage_id));
    if (!history.has_clock || history.period() <= 3600) return over_time.html();

    BarChart by_hour{fmt::format("{}, by the hour of the day", measure.title), measure.series};
    for (const Totals& hour : history.hours_of_day())
        by_hour.groups.push_back(
            measure.group(fmt::format("{:02}:00", by_hour.groups.size()), hour, stage_id));
    return over_time.html() + by_hour.html();
}

std::string dwell_html(const History::Dwell& dwell) {
    BarChart chart{"Dwell", {"stays"}};
    const size_t end =
        dwell.rend() - std::find_if(dwell.rbegin(), dwell.rend(), [](int64_t stays) { return stays > 0; });
    for (size_t i = 0; i < end; ++i) {
        const std::string from = i == 0 ? "0" : duration_text(History::dwell_limits.at(i - 1));
        const std::string to = i + 1 == dwell.size() ? "+" : "-" + duration_text(History::dwell_limits.at(i));
        // The unit stands once if both ends have it.
        const bool is_one_unit = to.ends_with(from.substr(from.find(' ') + 1));
        chart.groups.push_back(
            {(is_one_unit ? from.substr(0, from.find(' ')) : from) + to, {static_cast<double>(dwell.at(i))}});
    }
    return chart.html();
}

std::string stage_html(const History& history, const StageTotals& stage) {
    const std::string& id = stage.stage_id;
    const std::string name = id == "zone" || id == "count" ? "" : " " + escaped(id);
    std::string html = fmt::format("<h3>{}{}</h3>\n", stage.is_zone ? "Zone" : "Line", name);
    if (!stage.is_zone)
        return html + charts_html(history, id, {"Crossings", {"forward", "backward"}, crossings_of});
    if (stage.crowded + stage.loitering > 0)
        html += fmt::format("<p>Alerts: {} for crowding, and {} for loitering.</p>\n",
                            count_text(stage.crowded), count_text(stage.loitering));
    html += charts_html(history, id, {"Occupancy", {"most at once", "mean"}, occupancy_of});
    if (stage.all.entered > 0) html += charts_html(history, id, {"Entries", {"entered"}, entries_of});
    return history.dwell().contains(id) ? html + dwell_html(history.dwell().at(id)) : html;
}

}  // namespace

Section section_for(const std::string& input, const History& history, const std::string& scene) {
    std::string html =
        "<h2>" + escaped(input) + "</h2>\n" + span_html(history) + tables_html(history.whole()) + scene;
    for (const StageTotals& stage : history.whole().stages()) html += stage_html(history, stage);
    return {std::move(html), history.whole()};
}

std::string page_html(const std::map<size_t, Section>& sections) {
    Totals all;
    std::string body;
    for (const auto& [number, section] : sections) {
        all.add(section.totals);
        body += section.html;
    }
    const std::string overview =
        sections.size() > 1 ? fmt::format("<h2>All {} inputs</h2>\n{}", sections.size(), tables_html(all))
                            : "";
    return std::string(page_head) + overview + body + "</body>\n</html>\n";
}

}  // namespace framelane::report
