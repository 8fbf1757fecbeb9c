#include "pipeline/evaluation/pairing.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"

namespace framelane::evaluation {

Paired pair_by_name(const labels::Dataset& dataset, const labels::BoxFile& results,
                    const std::string& results_name, const Log& log) {
    if (results.stills.empty())
        throw Error(
            fmt::format("{} binds to pictures by name, and {} names none; write the results with "
                        "'framelane process FOLDER --sequence --results FILE.jsonl'",
                        dataset.name, results_name));
    std::vector<std::string> files;
    files.reserve(results.stills.size());
    for (const auto& [frame, still] : results.stills) files.push_back(still.file);
    const labels::Binding binding = labels::bind(dataset, files, {}, log);

    Paired paired;
    auto next = binding.pictures.begin();
    bool has_warned_of_size = false;
    for (const auto& [frame, still] : results.stills) {
        const labels::LabelledPicture* picture = *next++;
        if (picture == nullptr) continue;
        if (still.size.area() <= 0 && picture->has_fractions)
            throw Error(fmt::format("{} does not give the size of {}", results_name, still.file));
        if (const std::string misfit = picture->misfit_for(still);
            !misfit.empty() && !std::exchange(has_warned_of_size, true))
            log.warn(misfit);
        const int64_t number = std::ssize(paired.labels.frames);
        paired.labels.frames[number] = picture->boxes_for(still.size);
        if (!results.at(frame).empty()) paired.detections.frames[number] = results.at(frame);
    }
    for (const labels::LabelledPicture* picture : binding.unbound)
        paired.labels.frames.emplace(std::ssize(paired.labels.frames), picture->boxes);
    if (!binding.unbound.empty())
        log.warn(
            fmt::format("{} lacks {} of the labelled pictures, such as {}; their objects count as missed",
                        results_name, binding.unbound.size(), binding.unbound.front()->name));
    return paired;
}

}  // namespace framelane::evaluation
