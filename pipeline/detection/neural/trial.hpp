// Shapes do not identify a family, so a file's first run has to show that it behaves like one.
#pragma once

#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {

/// Says what is wrong with the candidates of all `rows` of a run on any picture, or returns nothing.
std::string misbehaviour(const Family& family, std::span<const Candidate> candidates, size_t rows,
                         Size input);

}  // namespace framelane::neural
