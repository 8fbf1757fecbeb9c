#include <fmt/format.h>

#include "app/commands.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/evaluation/metrics.hpp"
#include "pipeline/output/output_names.hpp"

namespace framelane::app {
namespace {

struct Figure {
    std::string_view key, name;
    std::string value;
};

std::vector<Figure> figures_of(const evaluation::Metrics& metrics) {
    const auto rounded = [](double value) { return fmt::format("{:.4f}", value); };
    std::vector<Figure> figures{
        {"frames", "Frames", std::to_string(metrics.frames)},
        {"gt_boxes", "Labels", std::to_string(metrics.labels)},
        {"detections", "Detections", std::to_string(metrics.detections)},
        {"ap50", "AP at IoU 0.5", rounded(metrics.average_precision)},
        {"log_avg_miss_rate", "Log-average miss rate", rounded(metrics.log_average_miss_rate)},
        {"max_recall", "Greatest recall", rounded(metrics.max_recall)}};
    if (const auto& best = metrics.best)
        figures.insert(figures.end(),
                       {{"best_threshold", "Best threshold", fmt::format("{}", best->threshold)},
                        {"best_f1", "  F1 there", rounded(best->f1())},
                        {"best_precision", "  Precision there", rounded(best->precision)},
                        {"best_recall", "  Recall there", rounded(best->recall)}});
    if (const auto& tracking = metrics.tracking)
        figures.insert(figures.end(),
                       {{"mota", "MOTA", rounded(tracking->mota)},
                        {"idf1", "IDF1", rounded(tracking->idf1)},
                        {"id_switches", "Id switches", std::to_string(tracking->id_switches)},
                        {"false_positives", "False positives", std::to_string(tracking->false_positives)},
                        {"misses", "Misses", std::to_string(tracking->misses)}});
    return figures;
}

}  // namespace

void evaluate(const EvalOptions& options, const Log& log) {
    if (options.detections.empty())
        throw UsageError("name two files, as in: framelane eval labels.txt results.txt");
    OutputFiles files(options.overwrite);
    files.inputs().add_file(options.labels);
    files.inputs().add_file(options.detections);
    files.refuse_input("-", false);
    if (!options.plot.empty()) {
        check_output_name(options.plot, log);
        if (lowercase(options.plot.extension().string()) != ".svg")
            throw UsageError("--plot writes SVG; end its name in .svg");
        files.claim(options.plot);
    }
    const labels::BoxFile labels = labels::read_boxes(options.labels, log);
    const evaluation::Metrics metrics =
        evaluation::evaluate(labels, labels::read_boxes(options.detections, log), !options.mot15);
    if (!options.plot.empty()) files.replace(options.plot, evaluation::curve_svg(metrics));

    std::string text;
    for (const auto& [key, name, value] : figures_of(metrics))
        text += options.json ? fmt::format("{}\"{}\": {}", text.empty() ? "{" : ", ", key, value)
                             : fmt::format("{:<23}{}\n", name, value);
    print_data(options.json ? text + "}\n" : text);
}

}  // namespace framelane::app
