// What the parts of the benchmark share.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/algorithms.hpp"

namespace framelane::bench {

struct Settings {
    std::string video;
    std::string filter;  ///< Only rows whose name holds this.
    int threads = 0;
    std::string peers;  ///< A file with the times of peers that run in a process of their own.
};

/// Seven frames of the video in host memory, scaled bicubically.
std::vector<Picture> load_frames(const Settings& settings, Size size, int channels);

double median(std::vector<double> values);

/// The median by the wall clock, after a warm-up, of as many calls as fit in half a second. `call` gets its
/// number.
double median_milliseconds(const std::function<void(int)>& call, int warm_up_calls = 1);

/// The pictures that one call of an image operation works on.
struct Operands {
    ConstPixels src, other;
    Pixels dst;
};
using Call = std::function<void(const Operands&)>;

struct Peer {
    std::string name;
    Call call;
};

/// The implementations of an operation by NPP and CUB, on `backend`'s stream; none in a build without them.
std::vector<Peer> gpu_peers(Backend& backend, const std::string& operation, Size size, int channels);
/// OpenCV's, on the CPU.
std::vector<Peer> cpu_peers(const std::string& operation);
/// Returns OpenCV's whole HOG job, which gives the number of detections.
std::function<size_t(ConstPixels)> opencv_hog();
void set_opencv_threads(int threads);

void run_hog(Backend& backend, const Settings& settings);
void run_networks(Backend& backend, const Settings& settings);
void run_video_filters(Backend& backend, const Settings& settings);
void run_image_operations(Backend& backend, const Settings& settings);

}  // namespace framelane::bench
