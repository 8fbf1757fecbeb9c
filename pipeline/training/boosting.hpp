#pragma once

#include <functional>

#include "kernels/detect/forest.hpp"
#include "pipeline/training/random.hpp"

namespace framelane::training {

/// The patches of all examples, value by value, so that trying a test reads two rows.
class PatchTable {
public:
    PatchTable(Size cells, size_t positives, size_t negatives);

    /// Positives come first. Different examples may be set at once.
    void set(size_t example, std::span<const uint8_t> values);
    const uint8_t* row(size_t value) const { return &bytes_[value * examples]; }

    const Size cells;
    const size_t positives, examples;

private:
    std::vector<uint8_t> bytes_;
};

/// Gradient boosting of the logistic loss. The leaves of the forest add up to the log odds times `scale`.
/// `on_tree` gets the number of trees so far, and may throw.
Forest grow_forest(const PatchTable& table, int trees, double scale, Random& random,
                   const std::function<void(int)>& on_tree);

}  // namespace framelane::training
