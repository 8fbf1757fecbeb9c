// The two passes of denoising against plain formulas, pixel by pixel and in doubles.
#include <numbers>
#include <numeric>

#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Denoising);

using Plane = std::function<double(int, int)>;
constexpr double unit = 1 << denoise_bits;
constexpr Size ragged{75, 41}, whole_tiles{96, 64};

Plane repeating_edges(const HostImage& image) {
    return [&](int x, int y) {
        return image.at(std::clamp(x, 0, image.size.width - 1), std::clamp(y, 0, image.size.height - 1));
    };
}

HostImage noisy_scene(Size size, int shift, unsigned seed) {
    const HostImage clean = scene({size.width + 8, size.height}), grain = noise(size, 1, seed);
    return generate(size, 1, [&](int x, int y, int /*channel*/) {
        return clean.at(x + shift, y) + (grain.at(x, y) - 127.5) / 8;
    });
}

/// With room for whole tiles.
template <class T>
Image<T> plane_of(Backend& backend, Size size, const Plane& values) {
    Image<T> plane = backend.image<T>(whole_tiles, 1, Memory::host);
    plane.size = size;
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x) plane(x, y) = static_cast<T>(values(x, y));
    return plane;
}

Plane zero() {
    return [](int /*x*/, int /*y*/) { return 0; };
}

double weight_of_match(const Plane& own, const Plane& other, int x, int y, double deviation) {
    double squares = 0, change = 0;
    for (int dy = -2; dy <= 2; ++dy)
        for (int dx = -2; dx <= 2; ++dx) {
            const double difference = own(x + dx, y + dy) - other(x + dx, y + dy);
            squares += difference * difference;
            change += difference;
        }
    const double ratio = (squares + change * change / 8) / (50 * deviation * deviation * 9 / 8);
    return std::clamp(std::floor(16 * (2.7 - ratio) / 1.5) / 16, 0.0, 1.0);
}

TEST_P(Denoising, FusingMatchesReference) {
    constexpr int deviation = 9, shift = 3;
    const HostImage now = noisy_scene(ragged, shift, 1), before = noisy_scene(ragged, 0, 2),
                    cut = noise(ragged);
    const Picture own = upload(backend(), now), matched = upload(backend(), before),
                  unrelated = upload(backend(), cut);
    const Size grid{ceil_div(ragged.width, match_side), ceil_div(ragged.height, match_side)};
    std::vector<BlockMatch> shifts(2 * grid.area());
    for (BlockMatch& match : shifts) match.x = shift;
    const auto matches = backend().upload<BlockMatch>(shifts);
    const auto level = backend().upload<NoiseLevel>(std::array{NoiseLevel{deviation * 16, deviation * 16}});
    const auto full = plane_of<int16_t>(backend(), ragged, zero()),
               small = plane_of<int16_t>(backend(), ragged, zero());
    const auto left = plane_of<uint8_t>(backend(), ragged, zero()),
               small_left = plane_of<uint8_t>(backend(), ragged, zero());
    backend().for_each_tile(grid, FuseFrames{{own, 1, 0},
                                             {{matched, 1, 0}, {unrelated, 1, 0}},
                                             2,
                                             {matches.data(), grid},
                                             level.data(),
                                             {{full, 1, 0}, left},
                                             {{small, 1, 0}, small_left}});
    backend().finish();

    double all_weights = 0;
    for (int y = 0; y < ragged.height; ++y)
        for (int x = 0; x < ragged.width; ++x) {
            double sum = now.at(x, y), weights = 1, squared_weights = 1;
            for (const HostImage* image : {&before, &cut}) {
                const Plane other = [plain = repeating_edges(*image)](int column, int row) {
                    return plain(column + shift, row);
                };
                const double weight = weight_of_match(repeating_edges(now), other, x, y, deviation);
                sum += weight * other(x, y);
                weights += weight;
                squared_weights += weight * weight;
            }
            all_weights += weights;
            // A weight may fall on the other side of a sixteenth.
            ASSERT_NEAR(full(x, y) / unit, sum / weights, 1) << x << ' ' << y;
            ASSERT_NEAR(left(x, y) / 255.0, squared_weights / (weights * weights), 0.12) << x << ' ' << y;
        }
    EXPECT_NEAR(all_weights / ragged.area(), 1.9, 0.1);
}

double cosine(int frequency, int position) {
    return std::cos(frequency * (position + 0.5) * std::numbers::pi / 8) *
           (frequency == 0 ? std::sqrt(0.125) : 0.5);
}

/// What the block at that corner takes for noise, at one of its pixels.
double noise_in_block(const Plane& pixels, int left, int top, int x, int y, double fine, double coarse) {
    double sum = 0;
    for (int v = 0; v < 8; ++v) {
        std::array<double, 8> coefficients{}, sizes{};
        for (int u = v == 0 ? 1 : 0; u < 8; ++u) {
            for (int i = 0; i < 64; ++i)
                coefficients.at(u) += pixels(left + i % 8, top + i / 8) * cosine(u, i % 8) * cosine(v, i / 8);
            sizes.at(u) = std::min(
                std::floor(16 * std::abs(coefficients.at(u)) / (u < 4 && v < 4 ? coarse : fine)) / 16, 9.0);
        }
        for (int u = 0; u < 8; ++u) {
            const double evidence = 16 * sizes.at(u) +
                                    5 * (sizes.at(std::abs(u - 1)) + sizes.at(u == 7 ? 6 : u + 1)) +
                                    2 * std::accumulate(sizes.begin(), sizes.end(), 0.0);
            sum += coefficients.at(u) * std::clamp((120 - evidence) / 64, 0.0, 1.0) * cosine(u, x - left) *
                   cosine(v, y - top);
        }
    }
    return sum;
}

TEST_P(Denoising, ShrinkingMatchesReference) {
    constexpr double fine = 12, coarse = 13, share_left = 0.5, blotch = 2;
    const HostImage noisy = noisy_scene(ragged, 0, 1);
    const Plane pixels = repeating_edges(noisy);
    const auto src = plane_of<int16_t>(backend(), ragged, [&](int x, int y) { return pixels(x, y) * unit; });
    const auto shares =
        plane_of<uint8_t>(backend(), ragged, [&](int /*x*/, int /*y*/) { return 256 * share_left; });
    const auto blotches =
        plane_of<int16_t>(backend(), {19, 11}, [&](int /*x*/, int /*y*/) { return blotch * unit; });
    const auto dst = plane_of<int16_t>(backend(), ragged, zero());
    const auto level = backend().upload<NoiseLevel>(
        std::array{NoiseLevel{static_cast<int>(fine * unit), static_cast<int>(coarse * unit)}});
    backend().for_each_tile({3, 2},
                            ShrinkNoise{{{src, 1, 0}, shares}, level.data(), {blotches, 1, 0}, {dst, 1, 0}});
    backend().finish();

    const auto fade = [](int position) { return (2 * std::min(position, 7 - position) + 1) / 8.0; };
    double most_removed = 0;
    for (int i = 0; i < ragged.area(); i += 13) {
        const int x = i % ragged.width, y = i / ragged.width;
        double removed = 0;
        for (const int top : {y / 4 * 4 - 4, y / 4 * 4})
            for (const int left : {x / 4 * 4 - 4, x / 4 * 4})
                removed += fade(x - left) * fade(y - top) *
                           noise_in_block(pixels, left, top, x, y, fine * std::sqrt(share_left),
                                          coarse * std::sqrt(share_left));
        ASSERT_NEAR(dst(x, y) / unit, pixels(x, y) - blotch - removed, 0.5) << x << ' ' << y;
        most_removed = std::max(most_removed, std::abs(removed));
    }
    EXPECT_GT(most_removed, 8);
}

}  // namespace
}  // namespace framelane::test
