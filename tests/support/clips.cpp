#include "tests/support/clips.hpp"

#include <fmt/format.h>

#include "kernels/devices.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/reader/video_reader.hpp"

namespace framelane::test {

Clip read_clip(Backend& backend, const InputSettings& input) {
    Clip clip;
    VideoReader reader(input, backend,
                       {.warn = [&](const std::string& line) { clip.warnings.push_back(line); }}, {});
    while (const SourcePointer source = reader.next())
        clip.frames.push_back(
            {source->index, source->time, download(backend, Frame(source).picture(backend))});
    return clip;
}

Clip read_clip(const std::filesystem::path& path) {
    return read_clip(*open_cpu_backend(), {.name = path});
}

std::string flat_frames(Size size, int depth, const std::vector<std::array<int, 3>>& colors) {
    std::string file = fmt::format("YUV4MPEG2 W{} H{} F25:1 Ip A1:1 C444{}\n", size.width, size.height,
                                   depth > 8 ? fmt::format("p{}", depth) : "");
    for (const auto& color : colors) {
        file += "FRAME\n";
        for (const int sample : color)
            for (int64_t i = 0; i < size.area(); ++i) {
                file += static_cast<char>(sample & 255);
                if (depth > 8) file += static_cast<char>(sample >> 8);
            }
    }
    return file;
}

double mean_error(const HostImage& a, const HostImage& b) {
    if (a.size != b.size || a.channels != b.channels) return 255;
    double sum = 0;
    for (size_t i = 0; i < a.bytes.size(); ++i)
        sum += i % a.channels == 3 ? 0 : std::abs(a.bytes[i] - b.bytes[i]);
    return sum / static_cast<double>(a.size.area() * std::min(a.channels, 3));
}

}  // namespace framelane::test
