#include "pipeline/detection/neural/network.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/error.hpp"

namespace framelane::neural {
namespace {

std::unique_ptr<Family> family_of(const Signature& signature, const std::filesystem::path& file) {
    try {
        return recognize(signature);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot use {}: {}", file.string(), error.what()));
    }
}

Tensors outputs_read_by(const Family& family, Tensors outputs) {
    std::erase_if(outputs, [&](const Tensor& output) { return !family.reads(output); });
    return outputs;
}

}  // namespace

Network::Network(const std::filesystem::path& file)
    : model_(file),
      family_(family_of(model_.signature(), file)),
      pools_(model_, outputs_read_by(*family_, model_.signature().outputs)) {}

Network::Listing Network::start(Backend& backend, const Picture& picture, const Placement& placement,
                                float threshold, Inference choice, const EventPtr& ready) const {
    Listing listing{pools_.pool_for(backend, placement.input, choice)};
    inference::Pool& pool = *listing.pool->pool;
    listing.found = backend.array<Candidate>(family_->predictions(pool.outputs()).items(), Memory::host);
    listing.count = backend.array<int>(1, Memory::host);
    const auto list = [this, threshold, found = listing.found, count = listing.count](
                          Backend& queue, const Tensors& outputs) {
        queue.list_candidates(family_->predictions(outputs), threshold, found.data(), count.data());
    };
    listing.run = pool.submit(backend, {picture, family_->traits.coding, placement.content, list,
                                        Orientation::of_quarters(placement.turn), ready});
    return listing;
}

Network::Listing Network::start_once(Backend& backend, const Picture& picture, const Placement& placement,
                                     float threshold) const {
    // A picture is never written again, so its place in memory stands for its content.
    const auto answers = [&](const KeptListing& kept) {
        return kept.picture.data == picture.data && kept.picture.size == picture.size &&
               kept.placement == placement && kept.threshold <= threshold;
    };
    {
        const std::lock_guard lock(mutex_);
        std::erase_if(kept_, [](const KeptListing& kept) { return kept.picture_memory.expired(); });
        if (const auto kept = std::ranges::find_if(kept_, answers); kept != kept_.end()) return kept->listing;
    }
    Listing listing = start(backend, picture, placement, threshold, backend.inference);
    const std::lock_guard lock(mutex_);
    kept_.push_back({picture.owner, picture, placement, threshold, listing});
    return listing;
}

}  // namespace framelane::neural
