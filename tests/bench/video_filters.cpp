#include <fmt/format.h>

#include <random>

#include "pipeline/base/draft.hpp"
#include "pipeline/engine/engine.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

/// 4:2:0 as NVDEC gives it, with noise of about 10 levels, so that `denoise` has all its work to do. Eight
/// faces of two sizes are there to be hidden.
template <class Sample>
std::vector<SourceFrame> noisy_video(Backend& backend, const Settings& settings, Size size) {
    constexpr int depth = sizeof(Sample) == 1 ? 8 : 10;
    const Picture scene = load_frames(settings, size, 1).front();
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must compare.
    std::vector<SourceFrame> frames(16);
    for (int i = 0; SourceFrame & frame : frames) {
        const auto host = backend.image<Sample>({size.width, size.height * 3 / 2}, 1, Memory::host);
        for (int y = 0; y < host.size.height; ++y)
            for (int x = 0; x < host.size.width; ++x) {
                const int level = y < size.height ? scene(std::min(x + i % 4, size.width - 1), y) : 128;
                host(x, y) = saturate(level + static_cast<int>(random() % 35) - 17) << (depth - 8);
            }
        const auto block = backend.image<Sample>(host.size);
        backend.copy(host.template as<uint8_t>(), block.template as<uint8_t>());
        const ImageView<const Sample> u{block.row(size.height), half_size(size), block.pitch, 2};
        frame.format = {{ColorModel::yuv, depth, false, bt709}, 1, 1};
        const Samples samples{YuvPlanes<Sample>{block.crop({0, 0, size.width, size.height}),
                                                u,
                                                {u.data + 1, u.size, u.pitch, 2},
                                                1,
                                                1,
                                                YuvMatrix::make(frame.format.coding)},
                              block.owner};
        static_cast<Samples&>(frame) = depth == 8 ? samples : unpacked(backend, samples);
        backend.finish();
        frame.size = size;
        frame.field_order = FieldOrder::top_first;
        for (int face = 0; face < 8; ++face) {
            const double side = size.height / (face < 2 ? 4.0 : 12.0);
            frame.detections.push_back(
                {{face * size.width / 8.0 + i, face * size.height / 9.0, side, side}, 1});
        }
        ++i;
    }
    return frames;
}

/// By the wall clock, with as many frames under way as in a run.
double milliseconds_a_frame(Backend& backend, const Chain& chain, std::span<const SourceFrame> video) {
    const int batch = backend.cuda_handles() ? 100 : 2;
    Engine engine(backend, chain);
    int64_t index = 0;
    const auto run_batch = [&](int /*number*/) {
        for (int i = 0; i < batch; ++i, ++index) {
            const auto frame = std::make_shared<SourceFrame>(video[index % video.size()]);
            frame->index = index;
            frame->duration = 1 / 30.0;
            frame->time = static_cast<double>(index) * frame->duration;
            engine.push(frame);
            while (engine.pop(engine.is_full() ? Wait::for_device : Wait::no)) {
            }
        }
    };
    const double milliseconds = median_milliseconds(run_batch, 100 / batch) / batch;
    engine.reset();
    return milliseconds;
}

std::string write_cube() {
    constexpr int side = 33;
    std::string text = fmt::format("LUT_3D_SIZE {}\n", side);
    for (int i = 0; i < side * side * side; ++i) {
        const int red = i % side, green = i / side % side, blue = i / side / side;
        text += fmt::format("{} {} {}\n", (red + green) / 64.0, green / 32.0, blue * blue / 1024.0);
    }
    const std::filesystem::path path = std::filesystem::temp_directory_path() / "framelane-bench.cube";
    replace_file(path, text);
    return path;
}

}  // namespace

void run_video_filters(Backend& backend, const Settings& settings) {
    if (std::string_view("video filters").find(settings.filter) == std::string::npos) return;
    const std::string cube = write_cube(), lut = "lut=file=" + cube;
    const auto print_times = [&](const char* title, const std::vector<SourceFrame>& video,
                                 const std::vector<std::string>& chains) {
        fmt::print("\n| {} | Ours, ms |\n|---|---|\n", title);
        for (std::string chain : chains) {
            const double milliseconds = milliseconds_a_frame(backend, parse_chain(chain), video);
            if (const size_t place = chain.find(lut); place != std::string::npos)
                chain.replace(place, lut.size(), "lut");
            fmt::print("| {} | {:.3f} |\n", chain, milliseconds);
        }
    };
    print_times("1920x1080", noisy_video<uint8_t>(backend, settings, {1920, 1080}),
                {"deinterlace", lut, "rotate", "rotate=angle=7", "denoise", "stabilize", "redact"});
    print_times("3840x2160 at 10 bits", noisy_video<uint16_t>(backend, settings, {3840, 2160}),
                {"deinterlace", lut, "redact", "deinterlace," + lut + ",redact"});
    std::filesystem::remove(cube);
}

}  // namespace framelane::bench
