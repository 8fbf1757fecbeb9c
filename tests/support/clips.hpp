// Reading clips that tests have made.
#pragma once

#include <array>

#include "pipeline/input/input_settings.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {

struct Decoded {
    int64_t index;
    double time;
    HostImage picture;
};

struct Clip {
    std::vector<Decoded> frames;
    std::vector<std::string> warnings;
};

Clip read_clip(Backend& backend, const InputSettings& input);
/// On the CPU.
Clip read_clip(const std::filesystem::path& path);

/// A YUV4MPEG2 file in 4:4:4 whose frames each have one colour, given as samples of `depth` bits.
std::string flat_frames(Size size, int depth, const std::vector<std::array<int, 3>>& colors);

/// The mean absolute difference of the colours.
double mean_error(const HostImage& a, const HostImage& b);

}  // namespace framelane::test
