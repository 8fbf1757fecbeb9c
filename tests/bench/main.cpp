// Times the detector and the image operations beside their peers. docs/performance.md explains the tables.
#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/libav/libav.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {

std::vector<Picture> load_frames(const Settings& settings, Size size, int channels) {
    const auto host = open_cpu_backend();
    VideoReader reader({.name = settings.video}, *host, {}, {});
    const auto step = reader.info().duration.value_or(0) * reader.info().frame_rate > 700 ? 100 : 10;
    const AVPixelFormat format = channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGBA;
    std::vector<Picture> frames;
    for (SourcePointer source; frames.size() < 7 && (source = reader.next());) {
        if (source->index == 0 || source->index % step != 0) continue;
        Frame frame(source);
        const Picture from = channels == 1 ? frame.luma(*host) : to_rgba(*host, frame.picture(*host));
        const Picture to = frames.emplace_back(host->image(size, channels));
        const Owned<SwsContext, sws_freeContext> scaler(
            sws_getContext(from.size.width, from.size.height, format, size.width, size.height, format,
                           SWS_BICUBIC, nullptr, nullptr, nullptr));
        const uint8_t* const in[4] = {from.data};
        uint8_t* const out[4] = {to.data};
        const int in_pitch[4] = {static_cast<int>(from.pitch)}, out_pitch[4] = {static_cast<int>(to.pitch)};
        sws_scale(scaler.get(), in, in_pitch, 0, from.size.height, out, out_pitch);
    }
    if (frames.empty()) throw Error(settings.video + " is too short");
    return frames;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double median_milliseconds(const std::function<void(int)>& call, int warm_up_calls) {
    using Clock = std::chrono::steady_clock;
    for (int i = 0; i < warm_up_calls; ++i) call(i);
    std::vector<double> times;
    for (double total = 0; times.size() < 3 || (total < 400 && times.size() < 700); total += times.back()) {
        const auto start = Clock::now();
        call(warm_up_calls + static_cast<int>(times.size()));
        times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    return median(times);
}

}  // namespace framelane::bench

int main(int argc, char** argv) try {
    using namespace framelane;
    std::map<std::string, std::string> options{
        {"--backend", "cuda"}, {"--video", assets_folder() / "sample.mp4"},
        {"--filter", ""},      {"--threads", "0"},
        {"--peers", ""},       {"--vectors", "best"}};
    for (int i = 1; i < argc; i += 2) {
        if (i + 1 == argc || !options.contains(argv[i]))
            throw Error(
                "usage: bench [--backend cuda|cpu] [--video FILE] [--filter TEXT] [--threads N] [--peers "
                "FILE] [--vectors best|avx2]");
        options[argv[i]] = argv[i + 1];
    }
    if (options["--vectors"] == "avx2")
        hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX2 - 1));
    const bench::Settings settings{options["--video"], options["--filter"], std::stoi(options["--threads"]),
                                   options["--peers"]};
    const auto backend =
        options["--backend"] == "cpu" ? open_cpu_backend(settings.threads) : open_cuda_backend();
    bench::set_opencv_threads(settings.threads);
    fmt::print("{}: {}\n", backend->name(), backend->description());
    bench::run_hog(*backend, settings);
    bench::run_networks(*backend, settings);
    bench::run_video_filters(*backend, settings);
    bench::run_image_operations(*backend, settings);
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
