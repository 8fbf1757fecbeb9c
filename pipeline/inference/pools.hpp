#pragma once

#include <list>
#include <mutex>

#include "pipeline/inference/model.hpp"
#include "pipeline/inference/pool.hpp"

namespace framelane::inference {

/// A pool, and what it came to.
struct OpenPool {
    std::unique_ptr<Pool> pool;
    Inference inference = Inference::builtin;
    /// Why it is not on our kernels, and why it is not on the GPU, if it was meant to be.
    std::string unsupported, gpu_failure;
};

/// A model's pools, by device and size of input. Any thread may use it.
class Pools {
public:
    /// `model` outlives it and its pools. Our kernels give only the outputs that are `wanted`.
    Pools(const Model& model, Tensors wanted) : model_(model), wanted_(std::move(wanted)) {}

    /// Throws `Error` if what the backend asks for cannot run the model at all.
    void check(const Backend& backend) const;
    [[noreturn]] void refuse_builtin(const std::string& reason) const;
    /// Opening one holds up only those who want the same. Throws `Error` if the model cannot run at that
    /// size.
    std::shared_ptr<const OpenPool> pool_for(const Backend& backend, Size size, Inference choice) const;

private:
    struct Key {
        int device, threads;
        Size size;
        Inference choice;

        bool operator==(const Key&) const = default;
    };

    struct Entry {
        explicit Entry(const Key& own) : key(own) {}

        Key key;
        std::mutex opening;
        OpenPool open;
    };

    OpenPool open(const Backend& backend, Size size, Inference choice) const;

    const Model& model_;
    Tensors wanted_;
    mutable std::mutex mutex_;
    mutable std::list<std::shared_ptr<Entry>> entries_;  // The one used last comes first.
};

}  // namespace framelane::inference
