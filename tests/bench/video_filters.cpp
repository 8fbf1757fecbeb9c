#include <fmt/format.h>

#include <random>

#include "pipeline/base/draft.hpp"
#include "pipeline/engine/engine.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

constexpr Size video_size{1920, 1080};

/// 4:2:0 as a decoder gives it, with noise of about 10 levels, so that `denoise` has all its work to do.
std::vector<SourceFrame> noisy_video(Backend& backend, const Settings& settings) {
    const Picture scene = load_frames(settings, video_size, 1).front();
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must compare.
    std::vector<SourceFrame> frames;
    for (int i = 0; i < 16; ++i) {
        const Picture host = backend.image({video_size.width, video_size.height * 3 / 2}, 1, Memory::host);
        for (int y = 0; y < host.size.height; ++y)
            for (int x = 0; x < host.size.width; ++x) {
                const int level =
                    y < video_size.height ? scene(std::min(x + i % 4, video_size.width - 1), y) : 128;
                host(x, y) = saturate(level + static_cast<int>(random() % 35) - 17);
            }
        const Picture block = copied(backend, host);
        backend.finish();
        const ConstPixels u{block.row(video_size.height), half_size(video_size), block.pitch, 2};
        frames.push_back(
            {.size = video_size,
             .field_order = FieldOrder::top_first,
             .pixels = YuvPlanes<uint8_t>{block.crop({0, 0, video_size.width, video_size.height}),
                                          u,
                                          {u.data + 1, u.size, u.pitch, 2},
                                          1,
                                          1,
                                          YuvMatrix::make(bt709, false)},
             .planes_owner = block.owner});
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
    const std::vector<SourceFrame> video = noisy_video(backend, settings);
    const std::string cube = write_cube();
    fmt::print("\n| 1920x1080 | Ours, ms |\n|---|---|\n");
    for (const std::string& stage :
         {std::string("deinterlace"), "lut=file=" + cube, std::string("rotate"),
          std::string("rotate=angle=7"), std::string("denoise"), std::string("stabilize")})
        fmt::print("| {} | {:.3f} |\n", stage.substr(0, stage.find("=file")),
                   milliseconds_a_frame(backend, parse_chain(stage), video));
    std::filesystem::remove(cube);
}

}  // namespace framelane::bench
