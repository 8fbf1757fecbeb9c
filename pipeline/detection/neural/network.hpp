#pragma once

#include <atomic>

#include "pipeline/detection/neural/family.hpp"
#include "pipeline/inference/pools.hpp"

namespace framelane::neural {

/// A model that is recognised as a detector. Any thread may use it, and every stage that names its file
/// shares it.
class Network {
public:
    /// A run that lists candidates, and the pool that must stay while it is under way.
    struct Listing {
        std::shared_ptr<const inference::OpenPool> pool;
        std::shared_ptr<const inference::ForwardPass> run;
        Array<Candidate> found;
        Array<int> count;

        /// Once the run is done; in no order.
        std::span<const Candidate> candidates() const { return found.first(count[0]); }
    };

    /// Throws `Error` that names the file.
    explicit Network(const std::filesystem::path& file);

    const Family& family() const { return *family_; }
    const inference::Model& model() const { return model_; }
    const inference::Pools& pools() const { return pools_; }

    /// As `Pool::submit`. Throws `Error` if the network cannot run at that size.
    Listing start(Backend& backend, const Picture& picture, const Placement& placement, float threshold,
                  Inference choice, const EventPtr& ready = nullptr) const;
    /// The same as the backend chooses. For as long as the picture lives, asking again with no lower
    /// threshold costs nothing.
    Listing start_once(Backend& backend, const Picture& picture, const Placement& placement,
                       float threshold) const;

    /// A run has shown that it behaves like its family.
    mutable std::atomic<bool> has_passed_trial = false;

private:
    struct KeptListing {
        std::weak_ptr<void> picture_memory;
        ConstPixels picture;
        Placement placement;
        float threshold;
        Listing listing;
    };

    inference::Model model_;
    std::unique_ptr<Family> family_;
    inference::Pools pools_;
    mutable std::mutex mutex_;
    mutable std::vector<KeptListing> kept_;
};

}  // namespace framelane::neural
