// What goes into a network, and what is picked from its outputs.
#include <cmath>
#include <random>
#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(NetworkEnds);

/// The weight of each source pixel along one axis, by the textbook's triangle.
std::vector<double> triangle_weights(int at, int length, int scaled, bool is_antialiased) {
    const double step = 1.0 * length / scaled;
    const double centre =
        is_antialiased ? (at + 0.5) * step : std::clamp((at + 0.5) * step, 0.5, length - 0.5);
    const double reach = is_antialiased ? std::max(step, 1.0) : 1;
    std::vector<double> weights(length);
    for (int i = 0; i < length; ++i) weights[i] = std::max(1 - std::abs(i + 0.5 - centre) / reach, 0.0);
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight /= total;
    return weights;
}

double scaled_level(const HostImage& image, Size scaled, int x, int y, int channel, bool is_antialiased) {
    const auto across = triangle_weights(x, image.size.width, scaled.width, is_antialiased);
    const auto down = triangle_weights(y, image.size.height, scaled.height, is_antialiased);
    double level = 0;
    for (int row = 0; row < image.size.height; ++row)
        for (int column = 0; down[row] > 0 && column < image.size.width; ++column)
            level += down[row] * across[column] * image.at(column, row, image.channels == 1 ? 0 : channel);
    return level;
}

TEST_P(NetworkEnds, ALetterboxScalesPadsAndCodes) {
    constexpr Size input{24, 16};
    constexpr Rect content{3, 2, 19, 11};
    for (const Size size : {Size{1, 1}, Size{7, 5}, Size{19, 11}, Size{64, 45}})
        for (const int channels : {1, 4})
            for (const bool is_antialiased : {false, true}) {
                const HostImage image = noise(size, channels);
                const PixelCoding coding{!is_antialiased, {1, 2, 4}, {0, 10, 20}, 114, is_antialiased};
                const Picture picture = upload(backend(), image);
                const auto planes = backend().array<float>(3 * input.area(), Memory::host);
                backend().for_each_pixel(input, FillPlanes{{picture, coding, content}, planes.data(), input});
                backend().finish();
                for (int i = 0; i < 3 * input.area(); ++i) {
                    const int plane = i / static_cast<int>(input.area());
                    const int x = i % input.width - content.x;
                    const int y = i / input.width % input.height - content.y;
                    const bool is_inside = x >= 0 && y >= 0 && x < content.width && y < content.height;
                    const int channel = coding.is_bgr ? 2 - plane : plane;
                    ASSERT_NEAR(
                        (planes[i] - coding.offset[plane]) / coding.scale[plane],
                        is_inside ? scaled_level(image, content.size(), x, y, channel, is_antialiased) : 114,
                        1.01)
                        << size << " at " << x << "," << y;
                }
            }
}

TEST_P(NetworkEnds, ALetterboxTurnsAPictureAsIfThatWereDoneBeforehand) {
    constexpr Size input{24, 16};
    const auto planes_of = [&](const Letterbox& letterbox) {
        const auto planes = backend().array<float>(3 * input.area(), Memory::host);
        backend().for_each_pixel(input, FillPlanes{letterbox, planes.data(), input});
        backend().finish();
        return std::vector(planes.begin(), planes.end());
    };
    for (const int channels : {1, 4})
        for (const Rect content : {Rect{3, 2, 19, 11}, Rect{0, 0, 7, 13}, Rect{1, 1, 4, 3}})
            for (int quarters = 1; quarters < 4; ++quarters) {
                const Orientation turn = Orientation::of_quarters(quarters);
                const Picture picture = upload(backend(), noise({13, 7}, channels));
                const Picture turned = reoriented(backend(), picture, turn);
                EXPECT_EQ(planes_of({picture, {}, content, turn}), planes_of({turned, {}, content}))
                    << quarters;
            }
}

TEST_P(NetworkEnds, EachScoringPicksItsClassAndScore) {
    // A box, the objectness, three classes with "no object", and a label.
    const std::vector<float> row{1, 2, 3, 4, 0.5F, 0.125F, 0.5F, 0.25F, 0.75F, 2};
    const auto values = backend().upload<float>(row);
    const float softmax =
        std::exp(0.5F) / (std::exp(0.125F) + std::exp(0.5F) + std::exp(0.25F) + std::exp(0.75F));
    for (const auto& [scoring, label, score] : {std::tuple{Scoring::best, 1, 0.5F},
                                                {Scoring::product, 1, 0.25F},
                                                {Scoring::geometric_mean, 1, 0.5F},
                                                {Scoring::softmax, 1, softmax},
                                                {Scoring::each_sigmoid, 1, 1 / (1 + std::exp(-0.5F))},
                                                {Scoring::labelled, 2, 0.125F}}) {
        const Predictions predictions{
            {{scoring, 1, 3, {&values[0]}, {&values[5]}, {&values[4]}, {}, {&values[9]}}}};
        const auto found = backend().array<Candidate>(3, Memory::host);
        const auto count = backend().array<int>(1, Memory::host);
        backend().list_candidates(predictions, score - 1e-4F, found.data(), count.data());
        backend().finish();
        ASSERT_EQ(count[0], 1);
        EXPECT_EQ(found[0].label, label);
        EXPECT_NEAR(found[0].score, score, 1e-6);
        EXPECT_EQ(found[0].box[3], 4);
        backend().list_candidates(predictions, score + 1e-4F, found.data(), count.data());
        backend().finish();
        EXPECT_EQ(count[0], 0);
    }
}

TEST_P(NetworkEnds, EveryRowAboveTheThresholdIsListedOnce) {
    constexpr int rows = 3001, first_rows = 77;
    std::mt19937 random(1);
    std::vector<float> scores(rows + 3);
    for (float& score : scores) score = random() % 50 == 0 ? NAN : static_cast<float>(random() % 100);
    const auto values = backend().upload<float>(scores);
    const auto table = [&](int first, int count) {
        return PredictionTable{.rows = count, .boxes = {&values[first], 1}, .scores = {&values[first], 1}};
    };
    for (const float threshold : {0.0F, 90.0F, 100.0F}) {
        const auto found = backend().array<Candidate>(rows, Memory::host);
        const auto count = backend().array<int>(1, Memory::host);
        backend().list_candidates({{table(0, first_rows), table(first_rows, rows - first_rows)}}, threshold,
                                  found.data(), count.data());
        backend().finish();
        std::vector<int> listed(rows), wanted(rows);
        for (const Candidate& candidate : found.first(count[0]))
            ++listed.at(candidate.table * first_rows + candidate.row);
        for (int row = 0; row < rows; ++row) wanted[row] = scores[row] >= threshold ? 1 : 0;
        EXPECT_EQ(listed, wanted);
    }
}

}  // namespace
}  // namespace framelane::test
