#pragma once

#include <list>
#include <mutex>

#include "pipeline/detection/neural/lanes.hpp"

namespace framelane::neural {

/// A model with its lanes. Any thread may use it, and every stage that names its file shares it.
class Network {
public:
    /// A run, and the lanes that must stay while it is under way.
    struct Run {
        std::shared_ptr<Lanes> lanes;
        std::shared_ptr<const Inference> inference;
    };

    /// Throws `Error` that names the file.
    explicit Network(const std::filesystem::path& file) : model_(file) {}

    const Family& family() const { return model_.family(); }

    /// As `Lanes::submit`. Throws `Error` if the network cannot run at that size.
    Run start(Backend& backend, const Picture& picture, const Placement& placement, float threshold) const;
    /// The same, but for as long as the picture lives, asking again with no lower threshold costs nothing.
    Run start_once(Backend& backend, const Picture& picture, const Placement& placement,
                   float threshold) const;

    /// Why it runs on the CPU for a backend that has a GPU. Empty if it does not.
    std::string fallback_reason() const;

private:
    struct OpenLanes {
        int device, threads;
        Size size;
        std::shared_ptr<Lanes> lanes;
    };

    struct KeptRun {
        std::weak_ptr<void> picture_memory;
        ConstPixels picture;
        Placement placement;
        float threshold;
        Run run;
    };

    std::shared_ptr<Lanes> lanes_for(const Backend& backend, Size size) const;
    std::unique_ptr<Lanes> open_lanes(const Backend& backend, Size size) const;

    Model model_;
    mutable std::mutex lanes_mutex_, mutex_;
    mutable std::list<OpenLanes> open_;  // The one used last comes first.
    mutable std::vector<KeptRun> kept_;
    mutable std::string fallback_reason_;
};

}  // namespace framelane::neural
