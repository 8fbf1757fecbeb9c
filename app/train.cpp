#include <fmt/format.h>

#include <utility>

#include "app/commands.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/dataset.hpp"
#include "pipeline/output/output_names.hpp"
#include "pipeline/training/linear_svm.hpp"

namespace framelane::app {
namespace {

void check_sources(const TrainOptions& options) {
    const training::Settings& settings = options.settings;
    const bool has_frames = !settings.input.empty();
    if ((has_frames ? settings.labels.path.empty()
                    : settings.positives.empty() || settings.negatives.empty()) ||
        options.output.empty())
        throw UsageError(
            "write 'framelane train video.mp4 labels.txt -o model.json', or 'framelane train --positives "
            "FOLDER --negatives FOLDER -o model.json'");
}

OutputFiles claim_model(const TrainOptions& options, const Log& log) {
    const training::Settings& settings = options.settings;
    check_output_name(options.output, log);
    OutputFiles files(options.overwrite);
    SequenceIndex sequences;
    for (const std::string& source :
         {settings.input, settings.positives.string(), settings.negatives.string()})
        files.inputs().add_input({.name = source}, sequences);
    files.inputs().add_file(settings.labels.path);
    if (const auto dataset = labels::read_dataset(settings.labels.path))
        for (const std::filesystem::path& file : dataset->files) files.inputs().add_file(file);
    files.claim(options.output);
    return files;
}

/// Names only, because a model may be passed on.
std::string origin_of(const training::Settings& settings) {
    std::string names;
    for (const std::filesystem::path& source : {std::filesystem::path(display_name(settings.input)),
                                                settings.labels.path, settings.positives, settings.negatives})
        if (!source.empty())
            names += (names.empty() ? "" : ", ") +
                     (source.has_filename() ? source : source.parent_path()).filename().string();
    return names;
}

}  // namespace

void train(TrainOptions options, Console& console, const std::stop_token& stop) {
    check_sources(options);
    const OutputFiles files = claim_model(options, console.log());
    training::require_solver();
    training::Settings& settings = options.settings;
    settings.origin =
        fmt::format("{}; made by framelane train with seed {}",
                    settings.origin.empty() ? origin_of(settings) : settings.origin, settings.seed);
    const auto began = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
        return clock_text(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    };
    std::string_view last_step;
    settings.on_progress = [&](std::string_view step, double fraction) {
        if (std::exchange(last_step, step) != step) console.say(fmt::format("{} {}", elapsed(), step));
        console.show_status(fraction > 0 ? fmt::format("{} {:.0f}%", elapsed(), 100 * fraction) : "");
    };

    const auto [model, objects, validation] = training::train_detector(settings, console.log(), stop);
    files.replace(options.output, hog_model_text(model));
    console.clear_progress();
    console.say(fmt::format("{} Learnt from {} objects, with a window of {}x{}. Use it with: -p hog=model={}",
                            elapsed(), objects, model.classifier.window.width, model.classifier.window.height,
                            options.output.string()));
    if (!validation) return console.say("No object was held out, so there is no validation score.");
    const std::string best = validation->best
                                 ? fmt::format("; best F1 {:.3f} at threshold {:.2f}", validation->best->f1(),
                                               validation->best->threshold)
                                 : "";
    console.say(fmt::format("Validation on {} held-out objects: AP {:.3f}{}", validation->labels,
                            validation->average_precision, best));
}

}  // namespace framelane::app
