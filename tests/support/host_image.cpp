#include "tests/support/host_image.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace framelane::test {
namespace {

constexpr uint8_t guard_level = 0xa5;

}  // namespace

HostImage generate(Size size, int channels, const std::function<double(int, int, int)>& value) {
    HostImage image(size, channels);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            for (int c = 0; c < channels; ++c)
                image.at(x, y, c) =
                    static_cast<uint8_t>(std::floor(std::clamp(value(x, y, c), 0.0, 255.0) + 0.5));
    return image;
}

HostImage noise(Size size, int channels, unsigned seed) {
    std::mt19937 random(seed);
    HostImage image(size, channels);
    for (uint8_t& byte : image.bytes) byte = static_cast<uint8_t>(random());
    return image;
}

HostImage scene(Size size, int channels, unsigned seed) {
    std::mt19937 random(seed);
    return generate(size, channels, [&](int x, int y, int c) {
        const double wave =
            45 * std::sin(0.21 * x + 3 * std::cos(0.07 * y + seed) + c) * std::sin(0.013 * (x + 9 * y));
        const int block = (x / 23 + y / 13 + c) % 3 * 40;
        return 80 + wave + block + static_cast<double>(random() % 9);
    });
}

Picture upload(Backend& backend, const HostImage& image) {
    return copied(backend, image.view());
}

HostImage download(Backend& backend, ConstPixels pixels) {
    HostImage image(pixels.size, pixels.channels);
    backend.copy(pixels, image.view());
    backend.finish();
    return image;
}

testing::AssertionResult images_near(const HostImage& actual, const HostImage& expected, int tolerance) {
    if (actual.size != expected.size || actual.channels != expected.channels)
        return testing::AssertionFailure() << "got " << actual.size << "x" << actual.channels << ", expected "
                                           << expected.size << "x" << expected.channels;
    const auto error = [&](size_t i) {
        return i % actual.channels == 3 ? 0 : std::abs(actual.bytes[i] - expected.bytes[i]);
    };
    size_t worst = 0;
    for (size_t i = 0; i < actual.bytes.size(); ++i)
        if (error(i) > error(worst)) worst = i;
    if (error(worst) <= tolerance) return testing::AssertionSuccess();
    const size_t pixel = worst / actual.channels;
    return testing::AssertionFailure()
           << "at (" << pixel % actual.size.width << ", " << pixel / actual.size.width << ") channel "
           << worst % actual.channels << " of " << actual.size << "x" << actual.channels << ": got "
           << +actual.bytes[worst] << ", expected " << +expected.bytes[worst];
}

GuardedImage::GuardedImage(Backend& backend, const HostImage& content, int offset) : backend_(backend) {
    const int row_bytes = content.size.width * content.channels;
    const int pitch = offset == 0 ? round_up(row_bytes + 1, 512)
                                  : ((content.size.width + offset + 2) | 1) * content.channels;
    const std::vector<uint8_t> pattern(static_cast<size_t>(pitch) * (content.size.height + 2), guard_level);
    memory_ = backend.upload<uint8_t>(pattern);
    view_ = {&memory_[pitch + offset * content.channels], content.size, pitch, content.channels};
    backend.copy(content.view(), view_);
}

HostImage GuardedImage::download() const {
    const auto all = backend_.download(memory_);
    backend_.finish();
    const Pixels inside{&all[view_.data - memory_.data()], view_.size, view_.pitch, view_.channels};
    HostImage image(view_.size, view_.channels);
    for (int y = 0; y < image.size.height; ++y) {
        std::copy_n(inside.row(y), inside.row_length(), image.view().row(y));
        std::fill_n(inside.row(y), inside.row_length(), guard_level);
    }
    EXPECT_EQ(std::ranges::count(all, guard_level), std::ssize(all))
        << "bytes outside a " << view_.size << " picture were written";
    return image;
}

}  // namespace framelane::test
