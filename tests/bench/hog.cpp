#include <fmt/core.h>

#include <utility>

#include "pipeline/engine.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {

/// The standard job: from a gray frame in the backend's memory to grouped detections on the host.
void run_hog(Backend& backend, const Settings& settings) {
    const bool on_gpu = backend.cuda_handles().has_value();
    // OpenCV's CUDA module at its best on an H100. No package has it, so it cannot run beside ours.
    const std::pair<Size, double> jobs[] = {{{768, 576}, 2.56}, {{1920, 1080}, 5.76}, {{3840, 2160}, 16.1}};
    bool first = true;
    for (const auto& [size, stated] : jobs) {
        const std::string name = fmt::format("hog {}x{}", size.width, size.height);
        if (name.find(settings.filter) == std::string::npos) continue;
        const auto frames = load_frames(settings, size, 1);
        std::vector<SourcePointer> sources;
        sources.reserve(frames.size());
        for (const Picture& frame : frames)
            sources.push_back(
                std::make_shared<SourceFrame>(SourceFrame{.size = size, .pixels = copied(backend, frame)}));

        Engine engine(backend,
                      parse_chain("hog=model=opencv:min_height=96:scale=1.05:threshold=0:padding=0"));
        const double ours = median_milliseconds([&](int i) {
            engine.push(sources[i % sources.size()]);
            engine.pop(Wait::for_device);
        });
        const double peer = on_gpu ? stated : median_milliseconds([&, detect = opencv_hog()](int i) {
            detect(frames[i % frames.size()]);
        });
        if (std::exchange(first, false))
            fmt::print("\n| Standard job | Ours, ms | OpenCV{}, ms | Times faster |\n|---|---|---|---|\n",
                       on_gpu ? " CUDA as stated" : "");
        fmt::print("| {} | {:.3g} | {:.3g} | {:.1f} |\n", name, ours, peer, peer / ours);
    }
}

}  // namespace framelane::bench
