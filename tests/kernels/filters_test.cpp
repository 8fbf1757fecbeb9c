#include <cmath>
#include <functional>
#include <random>

#include "kernels/error.hpp"
#include "kernels/ops/median.hpp"
#include "kernels/samples.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Filters);

struct Filter {
    std::string name;
    std::function<void(Backend&, ConstPixels, Pixels)> run;
    std::function<HostImage(const HostImage&)> expected;
    int tolerance = 0;
};

void check_filter(Backend& backend, const Filter& filter, const HostImage& input, int offset = 0) {
    const HostImage expected = filter.expected(input);
    const GuardedImage src(backend, input, offset),
        dst(backend, HostImage(expected.size, expected.channels, 77), offset);
    filter.run(backend, src.view(), dst.view());
    EXPECT_TRUE(images_near(dst.download(), expected, filter.tolerance))
        << filter.name << ", offset " << offset;
}

void check_at_ragged_sizes(Backend& backend, const Filter& filter) {
    for (const Size size : ragged_sizes)
        for (const int channels : {1, 4}) check_filter(backend, filter, noise(size, channels));
}

// Fixed point rounds twice, which can tip a result that lies near a half.
Filter gaussian_filter(double sigma, Border border = Border::reflect) {
    return {"gaussian " + std::to_string(sigma) + " border " + std::to_string(static_cast<int>(border)),
            [=](Backend& backend, ConstPixels src, Pixels dst) {
                backend.separable_filter(src, dst, SeparableFilter::gaussian(sigma), border);
            },
            [=](const HostImage& input) { return reference::gaussian(input, sigma, border); }, 1};
}

Filter edge_filter(EdgeFilter kind) {
    return {"edges " + std::to_string(static_cast<int>(kind)),
            [=](Backend& backend, ConstPixels src, Pixels dst) { backend.edge_filter(src, dst, kind); },
            [=](const HostImage& input) { return reference::edges(input, kind); }};
}

Filter median_filter(int radius) {
    return {"median " + std::to_string(radius),
            [=](Backend& backend, ConstPixels src, Pixels dst) { backend.median(src, dst, radius); },
            [=](const HostImage& input) { return reference::rank(input, radius, 0.5); }};
}

Filter morphology_filter(int radius, Extreme extreme) {
    const auto run = [=](Backend& backend, ConstPixels src, Pixels dst) {
        if (radius <= max_direct_morphology_radius) return backend.morphology(src, dst, radius, extreme);
        backend.copy(morphed(backend, src, radius, extreme), dst);
    };
    return {"morphology " + std::to_string(radius), run, [=](const HostImage& input) {
                return reference::rank(input, radius, extreme == Extreme::least ? 0 : 1);
            }};
}

// Weights have 12 bits.
Filter bilateral_filter(int radius) {
    return {"bilateral " + std::to_string(radius),
            [=](Backend& backend, ConstPixels src, Pixels dst) {
                backend.bilateral(src, dst, BilateralFilter::make(radius, 3, 60));
            },
            [=](const HostImage& input) { return reference::bilateral(input, radius, 3, 60); }, 1};
}

/// With the filter's own whole weights, whose products every backend has to round alike.
HostImage bilateral_in_integers(const HostImage& input, const BilateralFilter& filter) {
    return generate(input.size, input.channels, [&](int x, int y, int c) {
        double sum = 0, total = 0;
        for (const BilateralFilter::Tap& tap : filter.taps) {
            const auto near = [&](int k) { return reference::sample(input, x + tap.dx, y + tap.dy, k); };
            int unlike = 0;
            for (int k = 0; k < std::min(input.channels, 3); ++k)
                unlike += std::abs(static_cast<int>(near(k)) - input.at(x, y, k));
            const double weight =
                std::round(std::ldexp(tap.weight * filter.likeness[unlike], -BilateralFilter::weight_bits));
            sum += weight * near(c);
            total += weight;
        }
        return sum / total;
    });
}

Filter mean_filter(int radius, Border border) {
    return {"mean " + std::to_string(radius),
            [=](Backend& backend, ConstPixels src, Pixels dst) {
                backend.copy(window_means(backend, src, radius, border), dst);
            },
            [=](const HostImage& input) { return reference::box(input, radius, border); }};
}

Filter pyramid_filter() {
    return {"pyramid", [](Backend& backend, ConstPixels src, Pixels dst) { backend.pyramid_down(src, dst); },
            reference::pyramid_down};
}

// An exact half may round either way in floating point.
Filter resize_filter(Size size) {
    return {"resize", [](Backend& backend, ConstPixels src, Pixels dst) { backend.resize(src, dst); },
            [=](const HostImage& input) { return reference::resize(input, size); }, 1};
}

Filter absolute_difference_with_mirror() {
    const auto mirrored = [](const HostImage& input) {
        return generate(input.size, input.channels,
                        [&](int x, int y, int c) { return input.at(input.size.width - 1 - x, y, c); });
    };
    const auto run = [=](Backend& backend, ConstPixels src, Pixels dst) {
        backend.combine(AbsoluteDifference{}, src, upload(backend, mirrored(download(backend, src))), dst);
    };
    return {"difference", run, [=](const HostImage& input) {
                const HostImage other = mirrored(input);
                return generate(input.size, input.channels, [&](int x, int y, int c) {
                    return std::abs(input.at(x, y, c) - other.at(x, y, c));
                });
            }};
}

std::vector<Filter> one_of_each() {
    return {gaussian_filter(0.6),
            gaussian_filter(2.3),
            gaussian_filter(3),
            edge_filter(EdgeFilter::sobel_magnitude),
            median_filter(1),
            median_filter(2),
            median_filter(3),
            morphology_filter(2, Extreme::greatest),
            bilateral_filter(2),
            mean_filter(9, Border::reflect),
            pyramid_filter(),
            resize_filter({9, 5}),
            absolute_difference_with_mirror()};
}

TEST_P(Filters, GaussianMatchesReferenceWithEveryBorder) {
    for (const Border border : {Border::reflect, Border::replicate, Border::constant, Border::wrap})
        for (const double sigma : {0.1, 0.6, 1.3, 2.3, 2.7})
            check_at_ragged_sizes(backend(), gaussian_filter(sigma, border));
}

TEST_P(Filters, LongFiltersWorkEvenWhenWiderThanThePicture) {
    std::mt19937 random(3);
    const auto random_taps = [&](int count) {
        reference::Taps taps(count);
        for (double& tap : taps) tap = (static_cast<double>(random() % 1000) / 400 - 0.25) / count;
        return taps;
    };
    for (const auto& [across, down] : {std::pair{33, 33}, {101, 1}, {4, 101}, {255, 255}, {max_taps, 6}})
        for (const Border border : {Border::reflect, Border::constant, Border::wrap}) {
            const auto row = random_taps(across), column = random_taps(down);
            const Filter filter{
                "taps " + std::to_string(across),
                [&](Backend& on, ConstPixels src, Pixels dst) {
                    on.separable_filter(src, dst, SeparableFilter::make(row, column), border);
                },
                [&](const HostImage& input) { return reference::separable(input, row, column, border); }, 1};
            for (const HostImage& input :
                 {noise({1, 1}), noise({19, 11}, 4), noise({530, 9}), scene({140, 21}, 4)})
                check_filter(backend(), filter, input);
        }
}

TEST_P(Filters, FlatPicturesKeepTheirLevel) {
    for (const double sigma : {0.3, 2.0, 40.0, 80.0})
        for (const int level : {1, 128, 255}) {
            const HostImage flat({40, 9}, 1, static_cast<uint8_t>(level));
            EXPECT_TRUE(images_near(download(backend(), filtered(backend(), upload(backend(), flat),
                                                                 SeparableFilter::gaussian(sigma))),
                                    flat));
        }
}

TEST(SeparableTaps, AreRefusedBeyondWhatFixedPointHolds) {
    EXPECT_THROW(SeparableFilter::make(reference::Taps(max_taps + 1, 0.001), reference::Taps{1}), UsageError);
    EXPECT_THROW(SeparableFilter::make(reference::Taps{}, reference::Taps{1}), UsageError);
    EXPECT_THROW(SeparableFilter::make(reference::Taps{100}, reference::Taps{-100}), UsageError);
}

TEST_P(Filters, TapsOfExtremeMagnitudeStayRight) {
    const std::pair<reference::Taps, reference::Taps> cases[] = {
        {{0, 0, 0}, {1}},     {{1}, {0}},       {{1e5}, {1e-5}},      {{1e-5}, {1e5}},
        {{1e-300}, {1e-300}}, {{1e-9}, {1e-3}}, {{-16, 16}, {4, -4}}, {{1e5}, {0}}};
    for (const auto& taps : cases)
        check_filter(
            backend(),
            {"taps " + std::to_string(taps.first[0]),
             [&](Backend& on, ConstPixels src, Pixels dst) {
                 on.separable_filter(src, dst, SeparableFilter::make(taps.first, taps.second),
                                     Border::reflect);
             },
             [&](const HostImage& input) { return reference::separable(input, taps.first, taps.second); }, 1},
            scene({40, 20}));
}

TEST_P(Filters, DerivativesAreExact) {
    for (const EdgeFilter kind :
         {EdgeFilter::sobel_magnitude, EdgeFilter::sobel_x, EdgeFilter::sobel_y, EdgeFilter::laplacian}) {
        check_at_ragged_sizes(backend(), edge_filter(kind));
        check_filter(backend(), edge_filter(kind), scene({300, 70}));  // Noise saturates most of them.
    }
}

TEST_P(Filters, MedianIsExact) {
    for (const int radius : {1, 2, 3}) check_at_ragged_sizes(backend(), median_filter(radius));
    check_filter(backend(), median_filter(20), scene({30, 90}));
    check_filter(backend(), median_filter(max_median_radius), scene({5, 4}));
}

TEST_P(Filters, MorphologyIsExact) {
    for (const Extreme extreme : {Extreme::least, Extreme::greatest}) {
        for (const int radius : {1, 2, 3})
            check_at_ragged_sizes(backend(), morphology_filter(radius, extreme));
        for (const int radius : {7, 8, 23})
            check_filter(backend(), morphology_filter(radius, extreme), scene({70, 30}, radius == 8 ? 4 : 1));
    }
}

TEST_P(Filters, BilateralMatchesReference) {
    check_at_ragged_sizes(backend(), bilateral_filter(2));
    for (const int channels : {1, 4})
        check_filter(backend(), bilateral_filter(max_bilateral_radius), scene({67, 18}, channels));
}

TEST_P(Filters, BilateralRoundsEachWeightToTheNearestAndHalvesUp) {
    BilateralFilter halves = BilateralFilter::make(1, 1, 100);
    for (BilateralFilter::Tap& tap : halves.taps) tap.weight = 1 << (BilateralFilter::weight_bits - 1);
    for (const BilateralFilter& filter :
         {halves, BilateralFilter::make(4, 3, 30), BilateralFilter::make(9, 2, 200),
          BilateralFilter::make(max_bilateral_radius, 1000, 1000)}) {
        const Filter exact{"bilateral " + std::to_string(filter.radius),
                           [&](Backend& on, ConstPixels src, Pixels dst) { on.bilateral(src, dst, filter); },
                           [&](const HostImage& input) { return bilateral_in_integers(input, filter); }};
        for (const int channels : {1, 4}) check_filter(backend(), exact, noise({33, 17}, channels));
        check_filter(backend(), exact, HostImage({3, 3}, 1, 255));
    }
}

TEST_P(Filters, WindowMeansAreExactAtAnyRadius) {
    for (const Border border : {Border::reflect, Border::replicate}) {
        for (const int radius : {0, 1, 12}) check_at_ragged_sizes(backend(), mean_filter(radius, border));
        for (const Size size : {Size{1, 1}, {2, 2}, {23, 14}})
            check_filter(backend(), mean_filter(1000, border), noise(size));
    }
    check_filter(backend(), mean_filter(max_window_radius, Border::reflect), HostImage({9, 9}, 1, 255));
}

TEST_P(Filters, WindowMeansAreExactWhereTheMethodChanges) {
    const Size size{1100, 35};
    for (const int channels : {1, 4})
        for (const int radius : {7, 8, 44, 45, 127, 128})
            for (const HostImage& input : {noise(size, channels), HostImage({40, 9}, channels, 255)})
                check_filter(backend(), mean_filter(radius, Border::reflect), input);
}

TEST_P(Filters, WindowDeviationsMatchReference) {
    for (const Size size : ragged_sizes)
        for (const int radius : {0, 3, 40}) {
            const HostImage input = scene(size);
            EXPECT_TRUE(images_near(
                download(backend(), window_deviations(backend(), upload(backend(), input), radius)),
                reference::deviation(input, radius), 1));
        }
}

TEST_P(Filters, CannyIsExact) {
    for (const Size size : ragged_sizes)
        for (const HostImage& input : {scene(size), noise(size)})
            for (const auto& [low, high] : {std::pair{20, 160}, {300, 900}})
                EXPECT_TRUE(images_near(
                    download(backend(), canny_edges(backend(), upload(backend(), input), low, high)),
                    reference::canny(input, low, high)));
}

TEST_P(Filters, OneStrongPixelCarriesALongWindingEdge) {
    const Size size{301, 41};
    const auto on_path = [&](int x, int y) { return y % 2 == 0 || x == (y % 4 == 1 ? size.width - 1 : 0); };
    HostImage marks = generate(
        size, 1, [&](int x, int y, int /*c*/) { return on_path(x, y) && y != 31 ? weak_edge : no_edge; });
    marks.at(150, 30) = strong_edge;
    const GuardedImage image(backend(), marks);
    backend().trace_edges(image.view());
    EXPECT_TRUE(images_near(image.download(), generate(size, 1, [&](int x, int y, int /*c*/) {
                                return on_path(x, y) && y <= 30 ? 255 : 0;
                            })));
}

TEST_P(Filters, PyramidStepsAreExact) {
    check_at_ragged_sizes(backend(), pyramid_filter());
    for (const Size size : ragged_sizes)
        check_filter(backend(),
                     {"up",
                      [](Backend& on, ConstPixels src, Pixels dst) {
                          on.for_each_pixel(dst.size, PyramidUp{src, dst});
                      },
                      [=](const HostImage& input) { return reference::pyramid_up(input, size); }},
                     noise(half_size(size), 4));
}

TEST_P(Filters, ResizeAveragesAndInterpolates) {
    for (const Size size : {Size{1, 1}, {16, 16}, {100, 7}, {33, 90}})
        check_at_ragged_sizes(backend(), resize_filter(size));
}

TEST_P(Filters, EveryTurnAndMirrorOfPixelsAndOfPlanes) {
    for (int bits = 0; bits < 8; ++bits)
        for (const Size size : {Size{5, 3}, {16, 16}, {83, 37}, {301, 290}})
            for (const int channels : {1, 4}) {
                const Orientation turn{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0};
                const Size turned = turn.turn(size);
                const auto input = noise(size, channels, bits);
                const auto expected = generate(turned, channels, [&](int x, int y, int c) {
                    const int column = turn.flip_x ? turned.width - 1 - x : x,
                              row = turn.flip_y ? turned.height - 1 - y : y;
                    return turn.transpose ? input.at(row, column, c) : input.at(column, row, c);
                });
                const GuardedImage src(backend(), input), dst(backend(), noise(turned, channels, 9));
                if (channels == 1)
                    for_each_plane(backend(), 1, [&](int /*plane*/) {
                        return Reorient<uint8_t>{src.view(), dst.view(), turn};
                    });
                else
                    backend().for_each_pixel(
                        turned, Reorient<Rgba>{src.view().as<Rgba>(), dst.view().as<Rgba>(), turn});
                EXPECT_TRUE(images_near(dst.download(), expected)) << bits;
            }
}

TEST_P(Filters, EveryWidthUpTo130) {
    for (const Filter& filter : one_of_each())
        for (int width = 1; width <= 130; ++width)
            check_filter(backend(), filter, noise({width, 2}, width % 5 == 0 ? 4 : 1, width));
}

TEST_P(Filters, UnalignedViewsWithOddPitch) {
    for (const Filter& filter : one_of_each())
        for (int offset = 1; offset <= 9; ++offset)
            for (const int channels : {1, 4})
                check_filter(backend(), filter, noise({offset == 9 ? 290 : 37, 6}, channels, offset), offset);
}

TEST_P(Filters, MaskedTransformKeepsTheRest) {
    for (const int offset : {0, 3})
        for (const int channels : {1, 4})
            for (const bool empty : {false, true}) {
                const Size size{70, 9};
                const HostImage input = noise(size, channels), before = noise(size, channels, 2);
                const HostImage chosen = generate(
                    size, 1, [&](int x, int y, int /*c*/) { return !empty && (x * y) % 3 == 1 ? x : 0; });
                const GuardedImage src(backend(), input, offset), dst(backend(), before, offset),
                    mask(backend(), chosen, offset);
                copy_masked(backend(), src.view(), dst.view(), mask.view());
                const auto expected = [&](int x, int y, int c) {
                    return (chosen.at(x, y) != 0 ? input : before).at(x, y, c);
                };
                EXPECT_TRUE(images_near(dst.download(), generate(size, channels, expected)));
            }
}

}  // namespace
}  // namespace framelane::test
