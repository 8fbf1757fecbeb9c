#include <fmt/format.h>

#include "pipeline/evaluation/metrics.hpp"

namespace framelane::evaluation {

std::string curve_svg(const Metrics& metrics) {
    constexpr double left = 60, top = 40, side = 400;
    const auto x = [](double recall) { return left + side * recall; };
    const auto y = [](double precision) { return top + side * (1 - precision); };
    std::string svg =
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 490 495" font-family="sans-serif" font-size="13" text-anchor="middle">)"
        "\n"
        R"(<rect width="490" height="495" fill="white"/>)"
        "\n";
    const auto label = [&](double at_x, double at_y, const std::string& words, int turn = 0) {
        svg += fmt::format("<text transform=\"translate({:.1f} {:.1f}) rotate({})\">{}</text>\n", at_x, at_y,
                           turn, words);
    };
    for (int fifth = 0; fifth <= 5; ++fifth) {
        const double value = fifth / 5.0;
        svg += fmt::format("<path d=\"M{} {}v{}M{} {}h{}\" stroke=\"#ddd\"/>\n", x(value), top, side, left,
                           y(value), side);
        label(x(value), y(0) + 18, fmt::format("{:.1f}", value));
        label(left - 16, y(value) + 4, fmt::format("{:.1f}", value));
    }
    label(x(0.5), y(0) + 42, "Recall");
    label(18, y(0.5), "Precision", -90);

    std::string title = fmt::format("AP {:.3f}", metrics.average_precision), points, last;
    for (const OperatingPoint& point : metrics.curve)
        if (const std::string next = fmt::format("{:.1f},{:.1f} ", x(point.recall), y(point.precision));
            next != last)
            points += last = next;
    svg += fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"#2a6fbb\" stroke-width=\"2\"/>\n",
                       points);
    if (const auto& best = metrics.best) {
        svg += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"4\" fill=\"#d9480f\"/>\n",
                           x(best->recall), y(best->precision));
        title += fmt::format("; best F1 {:.3f} at threshold {:.4g}", best->f1(), best->threshold);
    }
    label(x(0.5), top - 16, title);
    return svg + "</svg>\n";
}

}  // namespace framelane::evaluation
