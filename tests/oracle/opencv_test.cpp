// Each stage beside OpenCV's function of the same job.
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "pipeline/detection/grouping.hpp"
#include "pipeline/detection/hog_model.hpp"
#include "tests/oracle/mats.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(LikeOpenCv);

using Peer = std::function<void(const cv::Mat&, cv::Mat&)>;

void compare(Backend& backend, const std::string& chain, int tolerance, bool also_color, const Peer& peer) {
    std::vector<HostImage> inputs{sample_luma(backend, 0), HostImage({50, 30}, 1, 99)};
    for (const Size size : ragged_sizes) {
        inputs.push_back(noise(size));
        inputs.push_back(scene(size));
        if (also_color) inputs.push_back(scene(size, 4));
    }
    for (const HostImage& input : inputs) {
        cv::Mat expected;
        peer(as_mat(input), expected);
        EXPECT_TRUE(images_near(picture_after(backend, chain, input), from_mat(expected), tolerance))
            << chain;
    }
}

TEST_P(LikeOpenCv, LinearFilters) {
    for (const double sigma : {0.5, 1.0, 2.0, 5.5})
        compare(backend(), fmt::format("gaussian=sigma={}", sigma), 2, true,
                [=](const cv::Mat& in, cv::Mat& out) {
                    // For bytes, OpenCV's taps have 8 bits. Folded onto a picture smaller than they are, that
                    // is 3 levels off.
                    const bool folds = std::max(in.cols, in.rows) < 3 * sigma;
                    in.convertTo(out, folds ? CV_32F : CV_8U);
                    cv::GaussianBlur(out.clone(), out, {}, sigma);

                    out.convertTo(out, CV_8U);
                });
    for (const int radius : {1, 7, 8, 60})
        compare(backend(), fmt::format("box=radius={}", radius), 1, true,
                [=](auto& in, auto& out) { cv::blur(in, out, {2 * radius + 1, 2 * radius + 1}); });
    compare(backend(), "convolve=row=-1 0 2 0.5:column=1 2 0:normalize=false:offset=9:border=replicate", 1,
            true, [](auto& in, auto& out) {
                cv::sepFilter2D(in, out, -1, std::vector<float>{-1, 0, 2, 0.5}, std::vector<float>{1, 2, 0},
                                {-1, -1}, 9, cv::BORDER_REPLICATE);
            });
    compare(backend(), "sobel=direction=x", 0, true, [](auto& in, auto& out) {
        cv::Sobel(in, out, CV_16S, 1, 0);
        cv::convertScaleAbs(out, out);
    });
    compare(backend(), "laplacian", 0, true, [](auto& in, auto& out) {
        cv::Laplacian(in, out, CV_16S);
        cv::convertScaleAbs(out, out);
    });
}

TEST_P(LikeOpenCv, RankAndBilateralFilters) {
    for (const int radius : {1, 2, 4}) {
        const cv::Mat square = cv::Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U);
        compare(backend(), fmt::format("median=radius={}", radius), 0, true,
                [=](auto& in, auto& out) { cv::medianBlur(in, out, 2 * radius + 1); });
        compare(backend(), fmt::format("erode=radius={}", radius), 0, true,
                [=](auto& in, auto& out) { cv::erode(in, out, square); });
        compare(backend(), fmt::format("dilate=radius={}", radius), 0, true,
                [=](auto& in, auto& out) { cv::dilate(in, out, square); });
    }
    compare(backend(), "bilateral", 1, true, [](const cv::Mat& in, cv::Mat& out) {
        if (in.channels() == 1) return cv::bilateralFilter(in, out, 9, 30, 3);
        cv::Mat rgb, smooth;
        cv::cvtColor(in, rgb, cv::COLOR_RGBA2RGB);
        cv::bilateralFilter(rgb, smooth, 9, 30, 3);

        cv::cvtColor(smooth, out, cv::COLOR_RGB2RGBA);
    });
}

TEST_P(LikeOpenCv, EdgesAndThresholds) {
    compare(backend(), "canny", 0, false, [](auto& in, auto& out) { cv::Canny(in, out, 50, 150); });
    compare(backend(), "canny=low=300.5:high=20", 0, false,
            [](auto& in, auto& out) { cv::Canny(in, out, 300.5, 20); });
    compare(backend(), "threshold=level=90:invert=true", 0, false,
            [](auto& in, auto& out) { cv::threshold(in, out, 90, 255, cv::THRESH_BINARY_INV); });
    compare(backend(), "threshold=mode=otsu", 0, false,
            [](auto& in, auto& out) { cv::threshold(in, out, 0, 255, cv::THRESH_OTSU); });
    compare(backend(), "threshold=mode=adaptive", 0, false, [](auto& in, auto& out) {
        cv::adaptiveThreshold(in, out, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY, 31, 5);
    });
}

TEST_P(LikeOpenCv, PyramidAndResize) {
    compare(backend(), "pyramid=level=2", 0, true, [](auto& in, auto& out) {
        cv::pyrDown(in, out);
        cv::pyrDown(out.clone(), out);
    });
    compare(backend(), "pyramid=level=0:kind=laplacian", 1, true, [](const cv::Mat& in, cv::Mat& out) {
        cv::Mat coarse, smooth;
        cv::pyrDown(in, coarse);
        cv::pyrUp(coarse, smooth);
        cv::addWeighted(in, 1, smooth({0, 0, in.cols, in.rows}), -1, 128, out);
    });
    compare(backend(), "resize=scale=3", 1, true,
            [](auto& in, auto& out) { cv::resize(in, out, {}, 3, 3, cv::INTER_LINEAR); });
    const HostImage input = scene({257, 67}, 4);
    cv::Mat expected;
    cv::resize(as_mat(input), expected, {100, 31}, 0, 0, cv::INTER_AREA);
    EXPECT_TRUE(
        images_near(picture_after(backend(), "resize=width=100:height=31", input), from_mat(expected), 1));
}

TEST_P(LikeOpenCv, Equalisation) {
    compare(backend(), "equalize", 1, false, [](auto& in, auto& out) { cv::equalizeHist(in, out); });
    for (const auto& settings : {std::pair{2.0, 8}, {40.0, 8}, {1000.0, 5}, {0.0, 3}})
        compare(backend(), fmt::format("clahe=clip={}:tiles={}", settings.first, settings.second), 1, false,
                [&](auto& in, auto& out) {
                    cv::createCLAHE(settings.first, {settings.second, settings.second})->apply(in, out);
                });
}

TEST_P(LikeOpenCv, Measures) {
    for (const HostImage& input : {sample_luma(backend(), 0), scene({33, 17}), scene({1, 1})}) {
        const cv::Mat mat = as_mat(input);
        const Frame frame = run_chain(backend(), "histogram,integral,stats", input);
        cv::Mat counts, sums, squares;
        cv::calcHist(std::vector{mat}, {0}, {}, counts, {256}, {0, 256});
        EXPECT_EQ(field<std::vector<int64_t>>(frame, "histogram", "luma"),
                  std::vector<int64_t>(counts.begin<float>(), counts.end<float>()));

        cv::integral(mat, sums, squares, CV_32S, CV_64F);
        EXPECT_EQ(field<int64_t>(frame, "integral", "sum"), sums.at<int>(mat.rows, mat.cols));
        EXPECT_EQ(field<int64_t>(frame, "integral", "square_sum"), squares.at<double>(mat.rows, mat.cols));
        const auto table = backend().image<uint32_t>(input.size);
        backend().integral(upload(backend(), input), 0, table);
        EXPECT_EQ(download(backend(), table.as<uint8_t>()).bytes, [&] {
            const cv::Mat inner = sums({1, 1, mat.cols, mat.rows}).clone();
            return std::vector<uint8_t>(inner.datastart, inner.dataend);
        }());

        cv::Scalar mean, deviation;
        cv::Point least, greatest;
        cv::meanStdDev(mat, mean, deviation);
        cv::minMaxLoc(mat, nullptr, nullptr, &least, &greatest);
        EXPECT_NEAR(field<double>(frame, "stats", "mean"), mean[0], 1e-9);
        EXPECT_NEAR(field<double>(frame, "stats", "stddev"), deviation[0], 1e-6);
        EXPECT_EQ(field<std::vector<int64_t>>(frame, "stats", "min_at"),
                  (std::vector<int64_t>{least.x, least.y}));
        EXPECT_EQ(field<std::vector<int64_t>>(frame, "stats", "max_at"),
                  (std::vector<int64_t>{greatest.x, greatest.y}));
    }
}

TEST_P(LikeOpenCv, EveryUnscaledHogWindowScoresAlike) {
    cv::HOGDescriptor peer;
    peer.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
    const HogTemplate model = load_hog_model("opencv")->classifier;
    double worst = 0;
    for (const HostImage& input : {sample_luma(backend(), 0), sample_luma(backend(), 5), noise({203, 150}),
                                   scene({333, 277}), HostImage({80, 140}, 1, 200)})
        for (const int padding : {0, 16}) {
            std::vector<cv::Point> places;
            std::vector<double> scores;
            peer.detect(as_mat(input), places, scores, -1e9, {8, 8}, {padding, padding});

            const HogPyramid pyramid = HogPyramid::make(input.size, model.window, std::vector{1.0}, padding);
            const auto scanner = backend().make_hog_scanner(pyramid, model);
            const HogScan scan =
                start_hog_scan(backend(), *scanner, pyramid, upload(backend(), input), -1e9F);
            backend().finish();
            const auto hits = collect_hits(backend(), scan);
            ASSERT_EQ(hits.size(), scores.size());
            for (size_t i = 0; i < hits.size(); ++i) {
                const HogWindow window = pyramid.locate(hits[i].window);
                ASSERT_EQ(cv::Point(window.x, window.y), places[i]);
                worst = std::max(worst, std::abs(hits[i].score - scores[i]));
            }
        }
    EXPECT_LE(worst, 0.01);
    std::cout << "The largest difference in score is " << worst << "\n";
}

TEST_P(LikeOpenCv, GroupingFindsTheSameRectanglesAndKeepsTheirScores) {
    std::vector<ScoredBox> hits;
    std::vector<cv::Rect> rects;
    std::vector<double> scores;
    for (const Detection& hit :
         run_chain(backend(),
                   "hog=model=opencv:grouping=none:boxes=window:threshold=0:padding=0:min_height=60",
                   sample_luma(backend(), 4))
             .detections) {
        const Rect rect = hit.box.enclosing();
        hits.push_back({{1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height}, hit.score});
        rects.emplace_back(rect.x, rect.y, rect.width, rect.height);
        scores.push_back(hit.score);
    }
    cv::HOGDescriptor().groupRectangles(rects, scores, 2, 0.2);
    const auto grouped = group(hits, Grouping::opencv, 0);
    ASSERT_GE(rects.size(), 3);
    ASSERT_EQ(grouped.size(), rects.size());
    for (const ScoredBox& ours : grouped) {
        const cv::Rect theirs = rects.at(std::ranges::find(scores, ours.score) - scores.begin());
        EXPECT_LE(std::max({std::abs(ours.box.x - theirs.x), std::abs(ours.box.y - theirs.y),
                            std::abs(ours.box.height - theirs.height)}),
                  0.501);
    }
}

}  // namespace
}  // namespace framelane::test
