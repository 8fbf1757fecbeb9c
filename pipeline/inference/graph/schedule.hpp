// From layers of one step each to few launches and little memory. `kept` are the maps that are read after the
// last layer.
#pragma once

#include <span>

#include "kernels/net/program.hpp"

namespace framelane::inference {

/// Joins each layer to the one that alone reads it, where a kernel does both.
void fuse_layers(net::Program& program, std::span<const int> kept);

/// Gives each map an offset, so that those in use at one time do not overlap. Returns how many halves they
/// span. Throws `Unsupported` if an offset cannot say so many.
size_t place_maps(net::Program& program, std::span<const int> kept);

}  // namespace framelane::inference
