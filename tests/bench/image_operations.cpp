#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "pipeline/code/program.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

constexpr Size frame_size{3840, 2160};
constexpr double not_stated = std::numeric_limits<double>::infinity();

struct Operation {
    std::string name;
    Call call;
    /// The best time known for any variant of NPP, CUB or OpenCV's CUDA module on an H100, in microseconds.
    /// A format without one is not timed.
    std::optional<double> gray, color;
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
    return {
        {"gaussian 5x5", separable(SeparableFilter::gaussian(0.7)), 53.5, 92.7},
        {"gaussian 15x15", separable(SeparableFilter::gaussian(2.3)), 88, 195},
        {"box 15x15", [&b](const Operands& o) { window_means(b, o.src, 7); }, 88, 195},
        {"box 17x17", [&b](const Operands& o) { window_means(b, o.src, 8); }, not_stated, {}},
        {"box 201x201", [&b](const Operands& o) { window_means(b, o.src, 100); }, not_stated, {}},
        {"box 2001x2001", [&b](const Operands& o) { window_means(b, o.src, 1000); }, not_stated, {}},
        {"sobel dx", [&b](const Operands& o) { b.edge_filter(o.src, o.dst, EdgeFilter::sobel_x); }, 15.5,
         48.3},
        {"median 3x3", [&b](const Operands& o) { b.median(o.src, o.dst, 1); }, 47.7, 105},
        {"median 5x5", [&b](const Operands& o) { b.median(o.src, o.dst, 2); }, 150, 455},
        {"bilateral 9", [&b, bilateral](const Operands& o) { b.bilateral(o.src, o.dst, bilateral); }, 503,
         812},
        {"dilate 5x5", [&b](const Operands& o) { b.morphology(o.src, o.dst, 2, Extreme::greatest); }, 21.8,
         72.6},
        {"canny", [&b](const Operands& o) { canny_edges(b, o.src, 50, 150); }, 450, {}},
        {"pyramid down", [&b](const Operands& o) { halved(b, o.src); }, 24.2, 33.2},
        {"integral",
         [&b](const Operands& o) { b.integral(o.src, 0, b.image<uint32_t>(frame_size)); },
         223,
         {}},
        {"histogram", [&b](const Operands& o) { histogram_of(b, o.src); }, 10.9, 32},
        {"equalize", [&b](const Operands& o) { equalized(b, o.src); }, 39.4, {}},
        {"clahe", [&b](const Operands& o) { clahe_equalized(b, o.src, 8, 2); }, 203, {}},
        {"sum", [&b](const Operands& o) { b.channel_sums(o.src, b.array<ChannelSums>(1).data()); }, 10.7,
         24.4},
        {"min and max at",
         [&b](const Operands& o) { b.statistics(o.src, {}, b.array<Statistics>(1).data()); },
         43.5,
         {}},
        {"absolute difference",
         [&b](const Operands& o) { b.combine(AbsoluteDifference{}, o.src, o.other, o.dst); }, 11.7, 36},
        {"nv12 to rgb", [&b, nv12](const Operands& o) { b.yuv_to_rgba(nv12(o), o.dst); }, {}, 19.8},
        {"kernel that scales red", users_kernel(b), {}, not_stated},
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

    double microseconds(const Call& call) const {
        const auto nth = [&](size_t i) {
            call({inputs_[i % inputs_.size()], inputs_[(i + inputs_.size() / 2) % inputs_.size()],
                  outputs_[i % inputs_.size()]});
        };
        if (!backend_.cuda_handles()) return 1000 * median_milliseconds(nth);
        constexpr size_t batch = 50;
        std::vector<double> times;
        for (size_t first = 0; first < 7 * batch; first += batch) {
            const Marker start = backend_.mark();
            for (size_t i = first; i < first + batch; ++i) nth(i);
            const Marker end = backend_.mark();
            end->wait();
            times.push_back(1000 * end->milliseconds_since(*start) / batch);
        }
        return median(times);
    }

private:
    Backend& backend_;
    std::vector<Picture> inputs_, outputs_;
};

struct Timed {
    std::string name;
    double microseconds;
};

Timed best_peer(Backend& backend, const Workbench& bench, const Operation& operation, int channels) {
    const bool on_gpu = backend.cuda_handles().has_value();
    Timed best{"as stated", not_stated};
    if (on_gpu) best.microseconds = (channels == 1 ? operation.gray : operation.color).value_or(not_stated);
    for (const Peer& peer :
         on_gpu ? gpu_peers(backend, operation.name, frame_size, channels) : cpu_peers(operation.name))
        if (const double time = bench.microseconds(peer.call); time < best.microseconds)
            best = {peer.name, time};
    return best;
}

}  // namespace

void run_image_operations(Backend& backend, const Settings& settings) {
    std::vector<Operation> chosen = operations(backend);
    std::erase_if(chosen, [&](const Operation& operation) {
        return ("image " + operation.name).find(settings.filter) == std::string::npos;
    });
    if (chosen.empty()) return;
    fmt::print("\n| 3840x2160 | Ours, µs | Copies | Best peer, µs | Times faster |\n|---|---|---|---|---|\n");
    double log_sum = 0;
    int compared = 0;
    for (const int channels : {1, 4}) {
        const Workbench bench(backend, settings, channels);
        const char* format = channels == 1 ? "gray" : "colour";
        const double copy = bench.microseconds([&](const Operands& o) {
            backend.copy(o.src.data, o.dst.data, o.src.pitch * frame_size.height);
        });
        fmt::print("| copy, {} | {:.1f} | 1 | | |\n", format, copy);
        for (const Operation& operation : chosen) {
            if (!(channels == 1 ? operation.gray : operation.color)) continue;
            const double ours = bench.microseconds(operation.call);
            const Timed peer = best_peer(backend, bench, operation, channels);
            fmt::print("| {}, {} | {:.1f} | {:.1f} | ", operation.name, format, ours, ours / copy);
            if (std::isinf(peer.microseconds)) {
                fmt::print("| |\n");
                continue;
            }
            fmt::print("{:.1f} {} | {:.2f} |\n", peer.microseconds, peer.name, peer.microseconds / ours);
            log_sum += std::log(peer.microseconds / ours);
            ++compared;
        }
    }
    if (compared > 0) fmt::print("| geometric mean | | | | {:.2f} |\n", std::exp(log_sum / compared));
}

}  // namespace framelane::bench
