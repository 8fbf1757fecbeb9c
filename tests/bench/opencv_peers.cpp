#include <map>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

cv::Mat wrap(ConstPixels pixels) {
    return {pixels.size.height, pixels.size.width, CV_8UC(pixels.channels), const_cast<uint8_t*>(pixels.data),
            static_cast<size_t>(pixels.pitch)};
}

struct Mats {
    cv::Mat src, other, dst;
    cv::Mat& scratch;  ///< Keeps its memory from call to call.
};

void count_levels(const Mats& m) {
    for (int channel = 0; channel < std::min(m.src.channels(), 3); ++channel)
        cv::calcHist(std::vector{m.src}, {channel}, {}, m.scratch, {256}, {0, 256});
}

/// It takes no fourth channel.
void smooth(const Mats& m) {
    if (m.src.channels() == 1) return cv::bilateralFilter(m.src, m.dst, 9, 30, 3);
    cv::cvtColor(m.src, m.scratch, cv::COLOR_RGBA2RGB);
    cv::bilateralFilter(m.scratch, cv::Mat(m.src.size(), CV_8UC3, m.dst.data), 9, 30, 3);
}

void convert_nv12(const Mats& m) {
    const cv::Mat luma(m.src.size(), CV_8UC1, m.src.data), chroma(m.src.size() / 2, CV_8UC2, m.other.data);
    cv::cvtColorTwoPlane(luma, chroma, m.dst, cv::COLOR_YUV2RGBA_NV12);
}

}  // namespace

std::vector<Peer> cpu_peers(const std::string& operation) {
    static const std::map<std::string, void (*)(const Mats&)> all{
        {"gaussian 5x5", [](const Mats& m) { cv::GaussianBlur(m.src, m.dst, {5, 5}, 0.7); }},
        {"gaussian 15x15", [](const Mats& m) { cv::GaussianBlur(m.src, m.dst, {15, 15}, 2.3); }},
        {"box 15x15", [](const Mats& m) { cv::blur(m.src, m.dst, {15, 15}); }},
        {"box 17x17", [](const Mats& m) { cv::blur(m.src, m.dst, {17, 17}); }},
        {"box 201x201", [](const Mats& m) { cv::blur(m.src, m.dst, {201, 201}); }},
        {"sobel dx", [](const Mats& m) { cv::Sobel(m.src, m.dst, -1, 1, 0); }},
        {"median 3x3", [](const Mats& m) { cv::medianBlur(m.src, m.dst, 3); }},
        {"median 5x5", [](const Mats& m) { cv::medianBlur(m.src, m.dst, 5); }},
        {"bilateral 9", smooth},
        {"dilate 5x5", [](const Mats& m) { cv::dilate(m.src, m.dst, cv::Mat::ones(5, 5, CV_8U)); }},
        {"canny", [](const Mats& m) { cv::Canny(m.src, m.dst, 50, 150); }},
        {"pyramid down", [](const Mats& m) { cv::pyrDown(m.src, m.scratch); }},
        {"integral", [](const Mats& m) { cv::integral(m.src, m.scratch, CV_32S); }},
        {"histogram", count_levels},
        {"equalize", [](const Mats& m) { cv::equalizeHist(m.src, m.dst); }},
        {"clahe", [](const Mats& m) { cv::createCLAHE(2, {8, 8})->apply(m.src, m.dst); }},
        {"sum", [](const Mats& m) { cv::sum(m.src); }},
        {"min and max at",
         [](const Mats& m) {
             cv::Point least, greatest;
             cv::minMaxLoc(m.src, nullptr, nullptr, &least, &greatest);
         }},
        {"absolute difference", [](const Mats& m) { cv::absdiff(m.src, m.other, m.dst); }},
        {"nv12 to rgb", convert_nv12},
    };
    const auto found = all.find(operation);
    if (found == all.end()) return {};
    return {{"OpenCV", [call = found->second, scratch = cv::Mat()](const Operands& o) mutable {
                 call({wrap(o.src), wrap(o.other), wrap(o.dst), scratch});
             }}};
}

std::function<size_t(ConstPixels)> opencv_hog() {
    cv::HOGDescriptor detector;
    detector.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
    return [detector](ConstPixels gray) {
        std::vector<cv::Rect> found;
        detector.detectMultiScale(wrap(gray), found, 0, {8, 8}, {0, 0}, 1.05);
        return found.size();
    };
}

void set_opencv_threads(int threads) {
    if (threads > 0) cv::setNumThreads(threads);
}

}  // namespace framelane::bench
