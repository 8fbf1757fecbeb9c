// How many pictures a second each network takes, from a 1080p frame on the GPU to its candidates on the host.
#include <fmt/format.h>

#include <chrono>
#include <deque>

#include "pipeline/detection/neural/network.hpp"
#include "pipeline/inference/store.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

using namespace std::chrono_literals;

/// With as many under way as many inputs would have.
double pictures_a_second(const neural::Network& network, Backend& backend, const Picture& picture,
                         Inference choice, std::chrono::duration<double> duration) {
    using Clock = std::chrono::steady_clock;
    constexpr size_t under_way = 96;
    const neural::Placement placement = network.family().place(picture.size, 0);
    std::deque<neural::Network::Listing> listings;
    const Clock::time_point start = Clock::now();
    double count = 0;
    for (; Clock::now() - start < duration; ++count) {
        listings.push_back(network.start(backend, picture, placement, 0.4F, choice));
        listings.back().run->is_done();
        if (listings.size() < under_way) continue;
        listings.front().run->wait();
        listings.pop_front();
    }
    for (const auto& listing : listings) listing.run->wait();
    return count / std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

void run_networks(Backend& backend, const Settings& settings) {
    if (!backend.cuda_handles()) return;
    std::optional<Picture> picture;
    for (const inference::PublishedModel& model : inference::published_models) {
        const auto file = inference::find_published(model);
        if (!file || fmt::format("network {} alone", model.name).find(settings.filter) == std::string::npos)
            continue;
        if (!picture) {
            picture = copied(backend, load_frames(settings, {1920, 1080}, 4).front());
            fmt::print(
                "\n| Network alone | Ours, a second | ONNX Runtime | Times faster |\n|---|---|---|---|\n");
        }
        const neural::Network network(*file);
        // The warm-up lasts until all contexts are there.
        const auto rate = [&](Inference choice, std::chrono::duration<double> warm_up) {
            pictures_a_second(network, backend, *picture, choice, 1ms);
            pictures_a_second(network, backend, *picture, choice, warm_up);
            return pictures_a_second(network, backend, *picture, choice, 0.6s);
        };
        const double ours = rate(Inference::builtin, 0.4s);
        const double peer = inference::find_runtime() ? rate(Inference::onnxruntime, 3s) : NAN;
        fmt::print("| {} | {:.0f} | {:.0f} | {:.1f} |\n", model.name, ours, peer, ours / peer);
    }
}

}  // namespace framelane::bench
