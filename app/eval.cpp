#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/json_text.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/evaluation/metrics.hpp"
#include "pipeline/evaluation/pairing.hpp"
#include "pipeline/labels/label_classes.hpp"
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

std::string classes_json(const evaluation::Metrics& metrics) {
    if (metrics.classes.empty()) return "";
    std::vector<std::string> entries;
    entries.reserve(metrics.classes.size());
    for (const auto& each : metrics.classes)
        entries.push_back(fmt::format(R"({}: {{"ap50": {:.4f}, "gt_boxes": {}, "detections": {}}})",
                                      json_string(each.name), each.average_precision, each.labels,
                                      each.detections));
    return fmt::format(R"(, "classes": {{{}}})", fmt::join(entries, ", "));
}

std::string classes_text(const evaluation::Metrics& metrics) {
    if (metrics.classes.size() < 2) return "";
    std::string text = fmt::format("\n{:<23}{:<8}{:<8}{}\n", "Class", "AP", "Labels", "Detections");
    for (const auto& each : metrics.classes)
        text += fmt::format("{:<22} {:<8.4f}{:<8}{}\n", each.name, each.average_precision, each.labels,
                            each.detections);
    return text;
}

evaluation::Paired read_pair(const EvalOptions& options, InputFiles& inputs, const Log& log) {
    const std::optional<labels::Dataset> dataset = labels::read_dataset(options.labels);
    if (!dataset)
        return {labels::read_boxes(options.labels, log,
                                   labels::mot_marks_for(options.labels, options.least_visibility)),
                labels::read_boxes(options.detections, log)};
    for (const std::filesystem::path& file : dataset->files) inputs.add_file(file);
    return evaluation::pair_by_name(*dataset, labels::read_boxes(options.detections, log), options.detections,
                                    log);
}

void keep_class(const std::string& wanted, evaluation::Paired& paired) {
    labels::require_class(wanted, labels::classes_in(paired.labels));
    for (labels::BoxFile* file : {&paired.labels, &paired.detections})
        for (auto& [frame, boxes] : file->frames) labels::keep_class(wanted, boxes);
}

void warn_of_classes(const evaluation::Paired& paired, const evaluation::Metrics& metrics, const Log& log) {
    const std::vector<std::string> found = labels::classes_in(paired.detections);
    if (metrics.curve.empty() && !metrics.classes.empty() && !found.empty())
        log.warn(fmt::format("no detection is of a class that the labels have: those are {}, and these {}",
                             fmt::join(labels::classes_in(paired.labels), ", "), fmt::join(found, ", ")));
    if (metrics.classes.empty() && found.size() > 1)
        log.note("the labels have no classes, so detections of every class count; --class picks one");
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
    }
    evaluation::Paired paired = read_pair(options, files.inputs(), log);
    if (!options.plot.empty()) files.claim(options.plot);
    if (!options.only_class.empty()) keep_class(options.only_class, paired);
    const evaluation::Metrics metrics =
        evaluation::evaluate(paired.labels, paired.detections, !options.mot15);
    warn_of_classes(paired, metrics, log);
    if (!options.plot.empty()) files.replace(options.plot, evaluation::curve_svg(metrics));

    std::string text;
    for (const auto& [key, name, value] : figures_of(metrics))
        text += options.json ? fmt::format("{}\"{}\": {}", text.empty() ? "{" : ", ", key, value)
                             : fmt::format("{:<23}{}\n", name, value);
    print_data(options.json ? text + classes_json(metrics) + "}\n" : text + classes_text(metrics));
}

}  // namespace framelane::app
