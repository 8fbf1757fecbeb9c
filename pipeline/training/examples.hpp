// Windows to learn from, and their features.
#pragma once

#include "pipeline/detection/hog_model.hpp"
#include "pipeline/frame/mapping.hpp"
#include "pipeline/training/random.hpp"
#include "pipeline/training/scenes.hpp"

namespace framelane::training {

struct Example {
    Picture gray;
    Box window;
};

std::vector<float> hog_features(const Example& example, Size window);
std::vector<uint8_t> patch_features(const Example& example, Size cells);

/// How far a window may be from the ideal one: in its own pixels, and as the logarithm of its size.
struct Jitter {
    double x = 0, y = 0, size = 0;
};

/// Makes many different examples of few objects: mirrored, leaning, partly hidden, cut off by the frame,
/// darker or lighter, and blurred as distant objects are.
class ExampleMaker {
public:
    /// The model's window and object are set. `scenes` has at least one label and some background.
    ExampleMaker(Backend& backend, const HogModel& model, std::span<const Scene> scenes);

    size_t objects() const { return cutouts_.size(); }
    Example positive(size_t object, Jitter jitter, Random& random) const;
    /// A window that shows only a part of an object, which is not to be found.
    Example part(size_t object, Random& random) const;
    /// Any window of the background; without a picture if none was found.
    Example background(Random& random) const;
    /// Whether a window of a complete scene is clear of its objects.
    bool is_background(const Scene& scene, const Box& window) const;

private:
    Picture altered(size_t object, Random& random) const;
    void hide_part(Pixels cutout, Random& random) const;

    Backend& backend_;
    Size window_;
    Box object_;
    std::vector<Picture> cutouts_;  // Each object at the model's size, with a margin around its window.
    std::vector<const Scene*> backgrounds_;
};

}  // namespace framelane::training
