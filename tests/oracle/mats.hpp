#pragma once

#include <opencv2/core.hpp>

#include "tests/support/host_image.hpp"

namespace framelane::test {

inline cv::Mat as_mat(const HostImage& image) {
    return cv::Mat(image.bytes, true).reshape(image.channels, image.size.height);
}

inline HostImage from_mat(const cv::Mat& mat) {
    HostImage image({mat.cols, mat.rows}, mat.channels());
    std::copy_n(mat.data, image.bytes.size(), image.bytes.begin());
    return image;
}

}  // namespace framelane::test
