// Colour tables in the .cube format, as Adobe specifies it and as DaVinci Resolve extends it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/ops/color_cube.hpp"

namespace framelane::stages {

/// As `ApplyCube` takes it. A file's curves, and the range that its cube covers, are folded into the places.
struct ColorCube {
    int side = 0;
    std::vector<CubePlace> places;
    std::vector<CubeNode> nodes;
};

/// Throws `Error` that names the file and the line.
ColorCube parse_cube(std::string_view text, const std::string& file_name);

}  // namespace framelane::stages
