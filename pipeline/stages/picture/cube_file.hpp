// Colour tables in the .cube format, as Adobe specifies it and as DaVinci Resolve extends it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/ops/color_cube.hpp"

namespace framelane::stages {

/// As `CubeLookup` takes it.
struct ColorCube {
    int side = 0;
    /// For that many levels. A file's curves, and the range that its cube covers, are folded into them.
    std::function<std::vector<CubePlace>(int)> places_for;
    std::vector<CubeNode> nodes;
};

/// Throws `Error` that names the file and the line.
ColorCube parse_cube(std::string_view text, const std::string& file_name);

}  // namespace framelane::stages
