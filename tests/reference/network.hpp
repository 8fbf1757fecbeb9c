// A planned network, run in the plainest way and in single precision.
#pragma once

#include <span>

#include "kernels/net/program.hpp"

namespace framelane::reference {

/// A frame's memory. Halves and floats are kept apart, at the offsets that the program gives them.
struct Workspace {
    std::vector<float> halves, floats;

    explicit Workspace(const net::Program& program)
        : halves(program.workspace_bytes / 2), floats(program.workspace_bytes / 4) {}

    /// Writes the first map from three planes.
    void put_picture(const net::Program& program, std::span<const float> planes);
    void run(const net::Program& program);
};

}  // namespace framelane::reference
