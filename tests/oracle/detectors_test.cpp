// OpenCV's own files, beside the classes that they were made for.
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "pipeline/base/assets.hpp"
#include "pipeline/detection/hog_model.hpp"
#include "tests/oracle/mats.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(OpenCvFiles);

cv::HOGDescriptor random_descriptor(cv::Size window, bool gamma, int bins = 9) {
    cv::HOGDescriptor peer(window, {16, 16}, {8, 8}, {8, 8}, bins, 1, -1, cv::HOGDescriptor::L2Hys, 0.2,
                           gamma);
    std::vector<float> weights(peer.getDescriptorSize() + 1);
    cv::RNG(1).fill(weights, cv::RNG::UNIFORM, -0.1, 0.1);
    peer.setSVMDetector(weights);
    return peer;
}

TEST_P(OpenCvFiles, ASavedDescriptorScoresAlikeAtAnyWindowSize) {
    const Scratch folder;
    const HostImage input = scene({203, 150});
    for (const auto& [name, window, gamma] : {std::tuple{"a.xml", cv::Size(64, 64), false},
                                              {"b.yml", {48, 96}, false},
                                              {"c.yaml", {96, 48}, true}}) {
        const cv::HOGDescriptor peer = random_descriptor(window, gamma);
        peer.save(folder / name);
        std::vector<cv::Point> places;
        std::vector<double> scores;
        peer.detect(as_mat(input), places, scores, -1e9, {8, 8}, {0, 0});

        const std::string chain =
            fmt::format("hog=model={0}:threshold=-99:grouping=none:padding=0:min_height={1}:max_height={1}",
                        (folder / name).string(), window.height);
        const std::vector<Detection> ours = run_chain(backend(), chain, input).detections;
        ASSERT_EQ(ours.size(), scores.size());
        for (const Detection& found : ours) {
            const auto place =
                std::ranges::find(places, cv::Point(cvRound(found.box.x), cvRound(found.box.y)));
            ASSERT_NEAR(found.score, scores.at(place - places.begin()), 0.01) << name;
        }
    }
}

TEST(OpenCvFileFaults, AnUnsupportedSettingIsNamed) {
    const Scratch folder;
    const auto fault = [&](const cv::HOGDescriptor& peer, const std::string& name) {
        peer.save(folder / name);
        return error_of([&] { load_hog_model(folder / name); });
    };
    EXPECT_THAT(fault(random_descriptor({64, 64}, true, 12), "a.xml"),
                testing::HasSubstr("a.xml: nbins = 12 is not supported"));
    cv::HOGDescriptor peer = random_descriptor({64, 64}, true);
    peer.signedGradient = true;
    EXPECT_THAT(fault(peer, "b.yml"), testing::HasSubstr("b.yml: signedGradient = 1 is not supported"));
    EXPECT_THAT(fault(cv::HOGDescriptor(), "c.xml"), testing::HasSubstr("SVMDetector is missing"));
}

/// Drawn faces of many sizes on a frame of the sample.
cv::Mat crowd_of_faces(Backend& backend) {
    cv::Mat picture = as_mat(sample_luma(backend, 0));
    for (int i = 0; i < 12; ++i) {
        const cv::Point centre(100 + i % 4 * 190, 100 + i / 4 * 185);
        const double size = 18 + 5 * i;
        const auto oval = [&](double x, double y, double width, double height, int level) {
            cv::ellipse(picture, centre + cv::Point(cvRound(x * size), cvRound(y * size)),
                        {cvRound(width * size), cvRound(height * size)}, 0, 0, 360, level, cv::FILLED);
        };
        oval(0, 0, 0.95, 1.2, 50);
        oval(0, 0.05, 0.8, 1.05, 175);
        oval(0, 0, 0.1, 0.35, 205);
        for (const double side : {-1, 1}) {
            oval(0.36 * side, -0.25, 0.22, 0.13, 70);
            oval(0.42 * side, 0.17, 0.2, 0.16, 200);
        }
        oval(0, 0.32, 0.18, 0.06, 110);
        oval(0, 0.6, 0.3, 0.08, 90);
    }
    cv::GaussianBlur(picture, picture, {}, 1.5);
    return picture;
}

TEST_P(OpenCvFiles, ACascadeFindsTheSameRectangles) {
    cv::CascadeClassifier peer(assets_folder() / "models/faces.xml");
    const cv::Mat picture = crowd_of_faces(backend());
    for (const auto& [scale, neighbors, least] : {std::tuple{1.1, 3, 0}, {1.25, 0, 0}, {1.05, 1, 60}}) {
        std::vector<cv::Rect> theirs, ours;
        peer.detectMultiScale(picture, theirs, scale, neighbors, 0, {least, least});
        const std::string chain =
            fmt::format("cascade=scale={}:min_neighbors={}:min_height={}", scale, neighbors, least);
        for (const Detection& found : run_chain(backend(), chain, from_mat(picture)).detections)
            ours.emplace_back(cv::Rect2d(found.box.x, found.box.y, found.box.width, found.box.height));
        ASSERT_GE(theirs.size(), 6U);
        EXPECT_THAT(ours, testing::UnorderedElementsAreArray(theirs)) << chain;
    }
    EXPECT_TRUE(run_chain(backend(), "cascade", scene({1, 1})).detections.empty());
}

}  // namespace
}  // namespace framelane::test
