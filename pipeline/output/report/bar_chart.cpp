#include "pipeline/output/report/bar_chart.hpp"

#include <cmath>

#include "pipeline/output/report/markup.hpp"

namespace framelane::report {
namespace {

constexpr double plot_left = 52, plot_width = 820, plot_top = 10, plot_height = 160;
constexpr double plot_bottom = plot_top + plot_height;

/// 1, 2 or 5 times a power of ten, so that at most five such steps reach `highest`.
double round_step(double highest) {
    const double power = std::pow(10, std::floor(std::log10(std::max(highest / 5, 1.0))));
    for (const double factor : {1, 2, 5})
        if (5 * factor * power >= highest) return factor * power;
    return 10 * power;
}

}  // namespace

std::string BarChart::html() const {
    double highest = 1;
    size_t longest_label = 1;
    for (const Group& group : groups) {
        for (const double value : group.values) highest = std::max(highest, value);
        longest_label = std::max(longest_label, group.label.size());
    }
    const double step = round_step(highest);
    const int steps = static_cast<int>(std::ceil(highest / step));
    const auto y_of = [&](double value) { return plot_bottom - plot_height * value / (steps * step); };

    std::string svg;
    for (int i = 0; i <= steps; ++i)
        svg += fmt::format(
            R"(<path class="rule" d="M{} {:.1f}h{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
            plot_left, y_of(i * step), plot_width, plot_left - 6, y_of(i * step) + 4,
            count_text(std::llround(i * step)));

    constexpr double letter_width = 7, widest_bar = 48;
    const double pitch = plot_width / static_cast<double>(groups.size());
    const double bar = std::min(0.8 * pitch / static_cast<double>(series.size()), widest_bar);
    const auto labelled =
        static_cast<size_t>(std::ceil(static_cast<double>(longest_label + 2) * letter_width / pitch));
    bool has_gaps = false;
    for (size_t i = 0; i < groups.size(); ++i) {
        const auto& [label, values] = groups[i];
        const double middle = plot_left + (static_cast<double>(i) + 0.5) * pitch;
        has_gaps |= values.empty();
        if (values.empty())
            svg += fmt::format(R"(<rect class="gap" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)",
                               middle - pitch / 2, plot_top, pitch, plot_height);
        for (size_t j = 0; j < values.size(); ++j)
            svg += fmt::format(
                R"(<rect class="series{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}, {}: {:.10g}</title></rect>)",
                j, middle + (static_cast<double>(j) - static_cast<double>(values.size()) / 2) * bar,
                y_of(values[j]), bar, plot_bottom - y_of(values[j]), escaped(label), series[j],
                std::round(100 * values[j]) / 100);
        if (i % labelled == 0)
            svg += fmt::format(
                R"(<path class="tick" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                middle, plot_bottom, plot_bottom + 18, escaped(label));
        svg += '\n';
    }

    std::string legend;
    for (size_t j = 0; j < series.size(); ++j)
        legend += fmt::format(R"(<span><i class="series{}"></i>{}</span>)", j, series[j]);
    if (has_gaps) legend += R"(<span><i class="gap"></i>no video</span>)";
    return fmt::format(
        R"(<figure><figcaption>{0}{1}</figcaption><svg class="chart" viewBox="0 0 910 196" role="img" aria-label="{0}">{2}</svg></figure>)"
        "\n",
        escaped(title), legend, svg);
}

}  // namespace framelane::report
