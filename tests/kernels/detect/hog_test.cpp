#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Hog);

/// Its weights are about as large as those of OpenCV's people detector.
HogTemplate random_template(Size window, unsigned seed = 1) {
    std::mt19937 random(seed);
    HogTemplate model{window, std::vector<float>(hog::blocks_in(window).area() * hog::block_features), -0.5F};
    for (float& weight : model.weights) weight = static_cast<float>(random() % 2001) / 10000 - 0.1F;
    return model;
}

std::vector<HogHit> scan(Backend& backend, ConstPixels gray, const HogPyramid& pyramid,
                         const HogTemplate& model, float threshold = -1e9F) {
    const auto scanner = backend.make_hog_scanner(pyramid, model);
    const HogScan started = start_hog_scan(backend, *scanner, pyramid, gray, threshold);
    backend.finish();
    return collect_hits(backend, started);
}

std::vector<float> scores_of(const std::vector<HogHit>& hits) {
    std::vector<float> scores(hits.size());
    std::ranges::transform(hits, scores.begin(), &HogHit::score);
    return scores;
}

void expect_reference_scores(Backend& backend, const HostImage& image, Size window,
                             const std::vector<double>& scales, int padding, double tolerance,
                             int offset = 0) {
    SCOPED_TRACE(testing::Message() << image.size << ", window " << window << ", padding " << padding);
    const HogTemplate model = random_template(window);
    const HogPyramid pyramid = HogPyramid::make(image.size, window, scales, padding);
    std::vector<double> expected;
    for (const HogLevel& level : pyramid.levels)
        std::ranges::copy(reference::hog_scores(image, level.size, padding, model),
                          std::back_inserter(expected));
    const auto hits = scan(backend, GuardedImage(backend, image, offset).view(), pyramid, model);
    ASSERT_FALSE(hits.empty());
    ASSERT_EQ(hits.size(), expected.size());
    for (size_t i = 0; i < hits.size(); ++i)
        ASSERT_NEAR(hits[i].score, expected[i], tolerance) << "window " << i;
}

TEST_P(Hog, ScoresMatchReferenceAtEveryWindowSize) {
    for (const Size window : {Size{64, 128}, {64, 64}, {48, 96}, {96, 48}, {16, 16}, {136, 272}})
        expect_reference_scores(backend(), scene({window.width + 147, window.height + 29}), window, {1}, 0,
                                0.01);
}

TEST_P(Hog, TallPicturesSpanSeveralStripsAndTiles) {
    expect_reference_scores(backend(), scene({72, 700}), {64, 128}, {1}, 0, 0.01);
}

TEST_P(Hog, SmallPicturesAreReflectedIntoThePadding) {
    expect_reference_scores(backend(), scene({77, 101}), {64, 128}, {1}, 16, 0.01);
    expect_reference_scores(backend(), scene({77, 101}), {64, 128}, {1}, 16, 0.01, 3);
    expect_reference_scores(backend(), scene({1, 1}), {64, 128}, {1}, 64, 0.01);
    expect_reference_scores(backend(), noise({9, 20}), {64, 128}, {1}, 64, 0.01);
    EXPECT_TRUE(HogPyramid::make({1, 1}, {64, 128}, std::vector{1.0}, 0).levels.empty());
}

// Levels are interpolated with 8-bit weights, and the reference's exactly.
TEST_P(Hog, ScaledLevelsMatchReferenceDownToTheLast) {
    expect_reference_scores(backend(), scene({100, 150}), {48, 96}, {0.5, 0.83, 1.05, 1.5625, 1.7, 5}, 8,
                            0.03);
}

TEST_P(Hog, AnyNumberOfLevels) {
    std::vector<double> scales(150);
    for (size_t i = 0; i < scales.size(); ++i) scales[i] = std::pow(1.005, i);
    expect_reference_scores(backend(), scene({40, 36}), {16, 16}, scales, 0, 0.03);
}

TEST_P(Hog, NoHitIsLostWhenEveryWindowHits) {
    const Picture picture = upload(backend(), scene({1000, 800}));
    const HogTemplate model = random_template({32, 32});
    const HogPyramid pyramid = HogPyramid::make(picture.size, model.window, std::vector{0.6, 1.0}, 0);
    const auto all = scan(backend(), picture, pyramid, model);
    ASSERT_GT(pyramid.windows, 40000);
    ASSERT_EQ(std::ssize(all), pyramid.windows);

    std::vector<float> sorted = scores_of(all);
    std::ranges::sort(sorted);
    const float threshold = sorted[sorted.size() - 500];
    std::vector<HogHit> best;
    std::ranges::copy_if(all, std::back_inserter(best), [&](HogHit hit) { return hit.score >= threshold; });
    const auto few = scan(backend(), picture, pyramid, model, threshold);
    EXPECT_TRUE(std::ranges::equal(
        few, best, [](HogHit a, HogHit b) { return a.window == b.window && a.score == b.score; }));
}

TEST_P(Hog, TwoScannersAtOnceDoNotDisturbEachOther) {
    const HostImage image = scene({320, 240});
    const auto run = [&](Backend& on, Size window) {
        return scores_of(scan(on, upload(on, image),
                              HogPyramid::make(image.size, window, std::vector{1.0, 1.3}, 8),
                              random_template(window, window.width)));
    };
    std::vector<std::jthread> threads;
    for (const Size window : {Size{64, 128}, {48, 48}})
        threads.emplace_back([&, window, alone = run(backend(), window), own = backend().fork()] {
            for (int i = 0; i < 5; ++i) EXPECT_EQ(run(*own, window), alone);
        });
}

TEST(HogOnCpu, ThreadCountDoesNotShow) {
    const HostImage image = scene({200, 900});
    const HogTemplate model = random_template({64, 128});
    const HogPyramid pyramid = HogPyramid::make(image.size, model.window, std::vector{1.0, 1.2}, 0);
    EXPECT_EQ(scores_of(scan(*open_cpu_backend(1), image.view(), pyramid, model)),
              scores_of(scan(*open_cpu_backend(), image.view(), pyramid, model)));
}

TEST(HogPyramid, StandardJobHasTheStatedSize) {
    std::vector<double> scales(64);
    for (size_t i = 0; i < scales.size(); ++i) scales[i] = std::pow(1.05, i);
    const HogPyramid pyramid = HogPyramid::make({1920, 1080}, {64, 128}, scales, 0);
    EXPECT_EQ(pyramid.levels.size(), 44);
    EXPECT_EQ(pyramid.windows, 261558);
    EXPECT_THROW(HogPyramid::make({3840, 2160}, {64, 128}, std::vector{0.001}, 0), Error);
}

}  // namespace
}  // namespace framelane::test
