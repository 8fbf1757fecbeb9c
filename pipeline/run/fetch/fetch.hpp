// Getting what a chain's networks need, before the chain is set up. No stage downloads anything itself.
#pragma once

#include "kernels/backend.hpp"
#include "pipeline/chain/chain.hpp"
#include "pipeline/run/fetch/transfer.hpp"

namespace framelane::fetch {

/// Stands beside the names of the published models.
constexpr std::string_view runtime_name = "onnxruntime";

/// The names or files of the models that the chain's enabled stages use.
std::vector<std::string> models_of(const Chain& chain);
/// The published ones among them that are not here, and the runtime if they need it on this backend. For a
/// backend on a GPU, only a runtime that can use it counts.
std::vector<std::string> missing_for(const Chain& chain, const Backend& backend);

/// Gets one thing unless it is here and sound, and returns where it is. Throws `Error` that says what to put
/// where by hand, or `Interrupted`.
std::filesystem::path get(std::string_view name, const Backend& backend, const Context& context);

/// Gets the models that the chain needs. The runtime is large, and comes unasked only if
/// `FRAMELANE_FETCH_RUNTIME` is set, as ./run does. Throws as `get` does.
void provide(const Chain& chain, const Backend& backend, const Context& context);

}  // namespace framelane::fetch
