#pragma once

#include "pipeline/chain/registry.hpp"

namespace framelane::stages {

struct Kernel;

/// It has only the parameter `file`. Settings exchange it at once for the type of that file's code.
template <>
const StageType& type_of<Kernel>();

}  // namespace framelane::stages
