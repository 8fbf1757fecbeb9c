// Reading the pictures that a detector learns from. Each function throws `Error` if they cannot be used.
#pragma once

#include <filesystem>
#include <stop_token>

#include "kernels/algorithms.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/frame/box.hpp"

namespace framelane::training {

struct Scene {
    Picture gray;
    /// Those with a score of 0 are neither learnt nor taken for background.
    std::vector<Detection> labels;
    /// Whether everything that has no label is background.
    bool is_complete = true;
};

struct LabelSource {
    std::filesystem::path path;
    std::string only_class;  ///< Objects of other classes are background. Empty for all.
    /// Someone who is mostly hidden would teach the look of what hides them.
    double least_visibility = 0.5;
};

/// `backend` is the CPU's.
struct SceneReader {
    Backend& backend;
    const Log& log;
    std::stop_token stop;

    /// The frames of a video, or the pictures of a folder, that have labels. If they would take too much
    /// memory, only every so many.
    std::vector<Scene> labelled(const std::string& input, const LabelSource& source) const;
    /// Each picture shows one object: at `object`, or filling it.
    std::vector<Scene> positives(const std::filesystem::path& folder, const std::optional<Box>& object) const;
    std::vector<Scene> negatives(const std::filesystem::path& folder) const;
};

}  // namespace framelane::training
