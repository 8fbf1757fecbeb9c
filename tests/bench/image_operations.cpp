#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "kernels/error.hpp"
#include "pipeline/code/program.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

constexpr Size frame_size{3840, 2160};

enum class Formats : uint8_t { both, gray, color };

struct Operation {
    std::string name;
    Call call;
    Formats formats = Formats::both;
};

Call users_kernel(Backend& backend) {
    const auto program = std::make_shared<code::Program>(
        R"(PARAM(gain, 1.5, 0, 4, "") Color pixel(int x, int y) { Color c = input(x, y); c.r *= gain; return c; })",
        "redder.cu");
    return [&backend, program](const Operands& o) {
        const int stride = static_cast<int>(o.src.pitch / 4);
        backend.run_code(
            program->entry_for(backend),
            {.input = {const_cast<uint8_t*>(o.src.data), frame_size.width, frame_size.height, stride},
             .output = {o.dst.data, frame_size.width, frame_size.height, stride},
             .values = {1.5}});
    };
}

std::vector<Operation> operations(Backend& b) {
    const auto separable = [&b](const SeparableFilter& filter) -> Call {
        return [&b, filter](const Operands& o) { b.separable_filter(o.src, o.dst, filter, Border::reflect); };
    };
    const auto bilateral = BilateralFilter::make(4, 3, 30);
    const auto nv12 = [](const Operands& o) {
        const ConstPixels luma{o.src.data, frame_size, frame_size.width},
            u{o.other.data, half_size(frame_size), frame_size.width, 2};
        return YuvPlanes<uint8_t>{luma, u, {u.data + 1, u.size, u.pitch, 2},
                                  1,    1, YuvMatrix::make(bt709, false)};
    };
    const auto box = [&b](int radius) -> Call {
        return [&b, radius](const Operands& o) { b.box_mean(o.src, o.dst, radius, Border::reflect); };
    };
    using enum Formats;
    return {
        {"gaussian 5x5", separable(SeparableFilter::gaussian(0.7))},
        {"gaussian 15x15", separable(SeparableFilter::gaussian(2.3))},
        {"box 15x15", box(7)},
        {"box 17x17", box(8)},
        {"box 201x201", box(100), gray},
        {"sobel dx", [&b](const Operands& o) { b.edge_filter(o.src, o.dst, EdgeFilter::sobel_x); }},
        {"median 3x3", [&b](const Operands& o) { b.median(o.src, o.dst, 1); }},
        {"median 5x5", [&b](const Operands& o) { b.median(o.src, o.dst, 2); }},
        {"bilateral 9", [&b, bilateral](const Operands& o) { b.bilateral(o.src, o.dst, bilateral); }},
        {"dilate 5x5", [&b](const Operands& o) { b.morphology(o.src, o.dst, 2, Extreme::greatest); }},
        {"canny", [&b](const Operands& o) { canny_edges(b, o.src, 50, 150); }, gray},
        {"pyramid down", [&b](const Operands& o) { halved(b, o.src); }},
        {"integral", [&b](const Operands& o) { b.integral(o.src, 0, b.image<uint32_t>(frame_size)); }, gray},
        {"histogram", [&b](const Operands& o) { histogram_of(b, o.src); }},
        {"equalize", [&b](const Operands& o) { equalized(b, o.src); }, gray},
        {"clahe", [&b](const Operands& o) { clahe_equalized(b, o.src, 8, 2); }, gray},
        {"sum", [&b](const Operands& o) { b.channel_sums(o.src, b.array<ChannelSums>(1).data()); }},
        {"min and max at",
         [&b](const Operands& o) { b.statistics(o.src, {}, b.array<Statistics>(1).data()); }, gray},
        {"absolute difference",
         [&b](const Operands& o) { b.combine(AbsoluteDifference{}, o.src, o.other, o.dst); }},
        {"nv12 to rgb", [&b, nv12](const Operands& o) { b.yuv_to_rgba(nv12(o), o.dst); }, color},
        {"kernel that scales red", users_kernel(b), color},
    };
}

/// Rotates through 200 MB of inputs, so that no cache holds them.
class Workbench {
public:
    Workbench(Backend& backend, const Settings& settings, int channels) : backend_(backend) {
        const auto frames = load_frames(settings, frame_size, channels);
        for (int64_t bytes = 0; bytes < 200'000'000; bytes += frame_size.area() * channels) {
            inputs_.push_back(copied(backend, frames[inputs_.size() % frames.size()]));
            outputs_.push_back(backend.image(frame_size, channels));
        }
    }

    /// The median for each call. They take turns, so that a host whose speed wavers treats all alike.
    std::vector<double> microseconds(const std::vector<Call>& calls) const {
        const int batch = backend_.cuda_handles() ? 50 : 1, rounds = backend_.cuda_handles() ? 7 : 21;
        std::vector<std::vector<double>> times(calls.size());
        size_t next = 0;
        for (int round = 0; round < rounds; ++round)
            for (size_t i = 0; i < calls.size(); ++i) {
                const EventPtr start = backend_.mark();
                for (int n = 0; n < batch; ++n, ++next)
                    calls[i]({inputs_[next % inputs_.size()],
                              inputs_[(next + inputs_.size() / 2) % inputs_.size()],
                              outputs_[next % inputs_.size()]});
                const EventPtr end = backend_.mark();
                end->wait();
                times[i].push_back(1000 * end->milliseconds_since(*start) / batch);
            }
        std::vector<double> medians(calls.size());
        std::ranges::transform(times, medians.begin(), median);
        return medians;
    }

private:
    Backend& backend_;
    std::vector<Picture> inputs_, outputs_;
};

/// The peers' times by row, from lines of "ROW<tab>PEER<tab>MICROSECONDS".
using Timings = std::multimap<std::string, std::pair<double, std::string>>;

Timings read_timings(const std::string& path) {
    Timings timings;
    std::ifstream file(path);
    if (!path.empty() && !file) throw Error("cannot read " + path);
    for (std::string row, peer, time;
         getline(file, row, '\t') && getline(file, peer, '\t') && getline(file, time);)
        timings.emplace(row, std::pair(std::stod(time), peer));
    return timings;
}

}  // namespace

void run_image_operations(Backend& backend, const Settings& settings) {
    std::vector<Operation> chosen = operations(backend);
    std::erase_if(chosen, [&](const Operation& operation) {
        return ("image " + operation.name).find(settings.filter) == std::string::npos;
    });
    if (chosen.empty()) return;
    fmt::print("\n| 3840x2160 | Ours, µs | Copies | Best peer, µs | Times faster |\n|---|---|---|---|---|\n");
    Timings timings = read_timings(settings.peers);
    double log_sum = 0;
    int compared = 0;
    for (const int channels : {1, 4}) {
        const Workbench bench(backend, settings, channels);
        const char* format = channels == 1 ? "gray" : "colour";
        const double copy = bench
                                .microseconds({[&](const Operands& o) {
                                    backend.copy(o.src.data, o.dst.data, o.src.pitch * frame_size.height);
                                }})
                                .front();
        fmt::print("| copy, {} | {:.1f} | 1 | | |\n", format, copy);
        for (const Operation& operation : chosen) {
            if (operation.formats == (channels == 1 ? Formats::color : Formats::gray)) continue;
            const std::vector<Peer> peers = backend.cuda_handles()
                                                ? gpu_peers(backend, operation.name, frame_size, channels)
                                                : cpu_peers(operation.name);
            std::vector<Call> calls{operation.call};
            for (const Peer& peer : peers) calls.push_back(peer.call);
            const std::vector<double> times = bench.microseconds(calls);
            const std::string row = fmt::format("{}, {}", operation.name, format);
            for (size_t i = 0; i < peers.size(); ++i)
                timings.emplace(row, std::pair(times[i + 1], peers[i].name));

            const double ours = times.front();
            fmt::print("| {} | {:.1f} | {:.1f} | ", row, ours, ours / copy);
            const auto [first, end] = timings.equal_range(row);
            if (first == end) {
                fmt::print("| |\n");
                continue;
            }
            const auto& [best, name] = std::min_element(first, end)->second;
            fmt::print("{:.1f} {} | {:.2f} |\n", best, name, best / ours);
            log_sum += std::log(best / ours);
            ++compared;
        }
    }
    if (compared > 0) fmt::print("| geometric mean | | | | {:.2f} |\n", std::exp(log_sum / compared));
}

}  // namespace framelane::bench
