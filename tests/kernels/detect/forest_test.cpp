#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/detect/hog_descriptor.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Peaks);

std::vector<uint8_t> patch_of(const HostImage& image, int64_t left, int64_t top, Size window, Size cells,
                              int64_t scale = 1 << 16) {
    patch::Workspace work;
    patch::describe(image.view(), {left * scale, window.width * scale}, {top * scale, window.height * scale},
                    cells, work);
    return {work.values, work.values + patch::channels * cells.area() + 1};
}

Forest random_forest(Size cells, int trees) {
    std::mt19937 random(3);
    Forest forest{cells, 0.5F, 1, 0.25F};
    const auto value = [&] { return static_cast<uint16_t>(random() % (patch::channels * cells.area() + 1)); };
    for (int i = 0; i < trees * Forest::tests_per_tree; ++i)
        forest.tests.push_back({value(), value(), static_cast<int>(random() % 41) - 20});
    for (int i = 0; i < trees * Forest::leaves_per_tree; ++i)
        forest.leaves.push_back(static_cast<int16_t>(random() % 2001 - 1000));
    return forest;
}

int leaf_sum(const Forest& forest, const std::vector<uint8_t>& values) {
    int sum = 0;
    for (int tree = 0; tree < forest.trees(); ++tree) {
        int node = 0;
        while (node < Forest::tests_per_tree) {
            const TreeTest test = forest.tests[tree * Forest::tests_per_tree + node];
            node = values[test.value] - values[test.other] > test.margin ? 2 * node + 2 : 2 * node + 1;
        }
        sum += forest.leaves[tree * Forest::leaves_per_tree + node - Forest::tests_per_tree];
    }
    return sum;
}

std::vector<HogHit> judged(Backend& backend, const HostImage& image, const HogPyramid& pyramid, Size window,
                           const Forest& forest, const std::vector<float>& scores) {
    HogScan scan{0, backend.upload<float>(scores), {}, backend.array<int>(1, Memory::host)};
    const PeakJudge judge(backend, pyramid, window, forest);
    const GuardedImage gray(backend, image, 3);
    judge.judge(backend, gray.view(), -1e9F, scan);
    backend.finish();
    return collect_hits(backend, scan);
}

TEST_P(Peaks, EachPeakIsJudgedAsItsPatchIsOnTheHost) {
    const HostImage image = scene({200, 160});
    for (const auto& [window, cells] : {std::pair<Size, Size>{{64, 128}, {16, 32}},
                                        {{104, 24}, {25, 3}},
                                        {{16, 16}, {1, 1}},
                                        {{256, 32}, {64, 8}}}) {
        const Forest forest = random_forest(cells, 300);
        const HogPyramid pyramid = HogPyramid::make(image.size, window, std::vector{0.5, 1.0, 2.0}, 32);
        std::vector<float> scores(pyramid.windows);
        std::vector<int> peaks;
        for (const HogLevel& level : pyramid.levels)
            for (int y = 0; y < level.windows.height; y += 5)
                for (int x = level.windows.width - 1; x >= 1; x -= 7) {
                    peaks.push_back(level.first_window + y * level.windows.width + x);
                    scores[peaks.back()] = 2;
                    scores[peaks.back() - 1] = 1;
                }
        std::ranges::sort(peaks);

        const std::vector<HogHit> hits = judged(backend(), image, pyramid, window, forest, scores);
        ASSERT_EQ(hits.size(), peaks.size());
        for (size_t i = 0; i < hits.size(); ++i) {
            const HogWindow place = pyramid.locate(peaks[i]);
            const int64_t scale = (image.size.width << 16) / pyramid.levels[place.level].size.width;
            ASSERT_EQ(hits[i].window, peaks[i]);
            ASSERT_EQ(hits[i].score,
                      1.5F + Forest::leaf_unit *
                                 leaf_sum(forest, patch_of(image, place.x, place.y, window, cells, scale)));
        }
    }
}

TEST_P(Peaks, TheDensestPeaksAllFitAndAPlateauHasOne) {
    const HostImage image = scene({400, 304});
    const HogPyramid pyramid = HogPyramid::make(image.size, {16, 16}, std::vector{1.0}, 0);
    const Size size = pyramid.levels[0].windows;
    std::vector<float> scores(pyramid.windows, 1);
    EXPECT_EQ(judged(backend(), image, pyramid, {16, 16}, random_forest({4, 4}, 1), scores).size(), 1U);
    for (int i = 0; i < pyramid.windows; ++i)
        scores[i] = i % size.width % 2 == 0 && i / size.width % 2 == 0 ? 2 : 1;
    EXPECT_EQ(std::ssize(judged(backend(), image, pyramid, {16, 16}, random_forest({4, 4}, 1), scores)),
              half_size(size).area());
}

TEST(Patch, ChannelsFollowAnEdgesDirectionAndTheBrightness) {
    const Size cells{8, 8};
    const auto at_edge = [&](const HostImage& image, int channel) {
        return patch_of(image, 0, 0, {32, 32}, cells)[channel * 64 + 3 * 8 + 3];
    };
    const HostImage upright =
        generate({32, 32}, 1, [](int x, int /*y*/, int /*c*/) { return x < 16 ? 40 : 200; });
    const HostImage level =
        generate({32, 32}, 1, [](int /*x*/, int y, int /*c*/) { return y < 16 ? 40 : 200; });
    for (int direction = 0; direction < patch::directions; ++direction) {
        EXPECT_EQ(at_edge(upright, direction) > 100, direction == 0);
        EXPECT_EQ(at_edge(level, direction) > 100, direction == 3);
    }
    EXPECT_EQ(at_edge(HostImage({32, 32}, 1, 100), patch::brightness), 160);  // 16 times its root.
    EXPECT_EQ(at_edge(HostImage({32, 32}, 1, 100), patch::gradients), 0);
}

TEST_P(Peaks, TrainingDescribesAWindowAsTheScannerScoresIt) {
    const HostImage image = scene({96, 112});
    HogTemplate model{{48, 64}};
    for (int i = 0; i < hog::blocks_in(model.window).area() * hog::block_features; ++i)
        model.weights.push_back(static_cast<float>(i * 37 % 101 - 50) / 500);
    const HogPyramid pyramid = HogPyramid::make(image.size, model.window, std::vector{1.0}, 0);
    const auto scanner = backend().make_hog_scanner(pyramid, model);
    const HogScan scan = start_hog_scan(backend(), *scanner, pyramid, upload(backend(), image), -1e9F);
    backend().finish();
    const std::vector<float> features = hog::describe(image.view().crop({15, 23, 50, 66}));
    EXPECT_NEAR(collect_hits(backend(), scan).at(3 * pyramid.levels[0].windows.width + 2).score,
                std::inner_product(features.begin(), features.end(), model.weights.begin(), 0.0), 0.01);
}

}  // namespace
}  // namespace framelane::test
