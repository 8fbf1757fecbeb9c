// Pictures in ordinary memory, for tests to make and compare.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <vector>

#include "kernels/algorithms.hpp"

namespace framelane {

inline std::ostream& operator<<(std::ostream& out, Size size) {
    return out << size.width << "x" << size.height;
}

namespace test {

struct HostImage {
    Size size;
    int channels = 1;
    std::vector<uint8_t> bytes;

    explicit HostImage(Size image_size = {}, int channel_count = 1, uint8_t level = 0)
        : size(image_size), channels(channel_count), bytes(size.area() * channels, level) {}

    uint8_t& at(int x, int y, int channel = 0) {
        return bytes[(static_cast<size_t>(y) * size.width + x) * channels + channel];
    }
    uint8_t at(int x, int y, int channel = 0) const { return view()(x, y, channel); }
    Pixels view() { return {bytes.data(), size, ptrdiff_t{size.width} * channels, channels}; }
    ConstPixels view() const { return {bytes.data(), size, ptrdiff_t{size.width} * channels, channels}; }
};

/// Each byte is `value(x, y, channel)`, rounded and saturated.
HostImage generate(Size size, int channels, const std::function<double(int, int, int)>& value);

HostImage noise(Size size, int channels = 1, unsigned seed = 1);
/// Waves, blocks and a little noise, so that there are edges of every direction and strength.
HostImage scene(Size size, int channels = 1, unsigned seed = 1);

/// Smaller than any filter, either side of a warp and of a tile, and several ragged tiles.
inline constexpr Size ragged_sizes[] = {{1, 1},   {2, 3},   {7, 1},    {1, 9},   {31, 5},
                                        {33, 17}, {64, 32}, {257, 67}, {532, 12}};

Picture upload(Backend& backend, const HostImage& image);
HostImage download(Backend& backend, ConstPixels pixels);

/// A failure names the worst pixel. The fourth byte of a colour pixel is not compared.
testing::AssertionResult images_near(const HostImage& actual, const HostImage& expected, int tolerance = 0);

/// A picture in a backend's memory with a known pattern all around it. With an `offset`, it starts that many
/// pixels into its row, and a gray one has an odd pitch.
class GuardedImage {
public:
    GuardedImage(Backend& backend, const HostImage& content, int offset = 0);

    Pixels view() const { return view_; }
    /// Also fails the test if anything around the picture has changed.
    HostImage download() const;

private:
    Backend& backend_;
    Array<uint8_t> memory_;
    Pixels view_;
};

}  // namespace test
}  // namespace framelane
