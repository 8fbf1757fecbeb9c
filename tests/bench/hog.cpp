#include <fmt/format.h>

#include <utility>

#include "pipeline/chain/preset.hpp"
#include "pipeline/engine/engine.hpp"
#include "pipeline/run/fetch/fetch.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

struct Job {
    std::string name;
    Size size;
    Chain chain;
};

std::vector<Job> jobs() {
    const Chain standard = parse_chain("hog=model=opencv:min_height=96:scale=1.05:threshold=0:padding=0");
    Chain people = load_preset(find_preset("people"));
    const Chain people_by_default = people;
    apply_override(people, "hog.min_height=96");
    return {{"hog", {768, 576}, standard},
            {"hog", {1920, 1080}, standard},
            {"hog", {3840, 2160}, standard},
            {"hog", {7680, 4320}, standard},
            {"people", {768, 576}, people_by_default},
            {"people from 96 px", {1920, 1080}, people},
            {"cascade", {1920, 1080}, parse_chain("cascade")},
            {"detect", {1920, 1080}, parse_chain("detect")},
            {"detect with yunet", {1920, 1080}, parse_chain("detect=model=yunet")}};
}

/// From a frame in the backend's memory to grouped detections on the host, one at a time.
double time_job(Backend& backend, const Job& job, std::span<const Picture> frames) {
    std::vector<Picture> resident;
    for (const Picture& frame : frames) resident.push_back(copied(backend, frame));
    Engine engine(backend, job.chain);
    return median_milliseconds(
        [&](int i) {
            engine.push(std::make_shared<SourceFrame>(
                SourceFrame{StoredPicture::of(resident[i % resident.size()]), i, i / 10.0}));
            engine.pop(Wait::for_device);
        },
        job.chain.size() > 1 ? 20 : 1);  // `track` starts once it can see ahead.
}

}  // namespace

void run_hog(Backend& backend, const Settings& settings) {
    const bool on_gpu = backend.cuda_handles().has_value();
    bool first = true;
    for (const Job& job : jobs()) {
        const std::string name = fmt::format("{} {}x{}", job.name, job.size.width, job.size.height);
        if (name.find(settings.filter) == std::string::npos || (!on_gpu && job.size.height > 1080)) continue;
        if (!fetch::missing_for(job.chain, backend).empty()) {
            fmt::print("{} is skipped until 'framelane fetch' has run\n", name);
            continue;
        }
        const bool is_neural = job.chain[0].type->runs_network;
        const auto gray = load_frames(settings, job.size, 1);
        const double ours = time_job(
            backend, job, job.chain.size() > 1 || is_neural ? load_frames(settings, job.size, 4) : gray);
        // No detector can do less than read each pixel once and bring a number to the host.
        const double floor = time_job(backend, {"", job.size, parse_chain("integral")}, gray);
        std::optional<double> peer;
        if (!on_gpu && job.name != "cascade" && !is_neural)
            peer = median_milliseconds([&, detect = opencv_hog()](int i) { detect(gray[i % gray.size()]); });
        if (std::exchange(first, false))
            fmt::print(
                "\n| Job | Ours, ms | Floor, ms | OpenCV's HOG, ms | Times faster "
                "|\n|---|---|---|---|---|\n");
        fmt::print("| {} | {:.3g} | {:.3g} | {} |\n", name, ours, floor,
                   peer ? fmt::format("{:.3g} | {:.1f}", *peer, *peer / ours) : "|");
    }
}

}  // namespace framelane::bench
