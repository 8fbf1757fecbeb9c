// A clip to redact, and measures of what was hidden in it.
#pragma once

#include <fmt/format.h>

#include <cstring>

#include "tests/support/clips.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {

/// Of three figures, each in a lane of its own.
inline Box figure_at(int lane, int64_t frame) {
    return {40.0 + 4 * static_cast<double>(frame), 24.0 + 120 * lane, 40, 72};
}

/// three.mkv has 50 frames of 640x360 at 10 a second, with a tone and without black. three.txt has the boxes
/// of the first two figures, so the third is a miss.
inline void make_clip_of_three(const Scratch& folder) {
    Truth found;
    for (int frame = 0; frame < 50; ++frame)
        found[frame] = {{figure_at(0, frame), 1}, {figure_at(1, frame), 1}};
    folder.write("three.txt", detections_text(found));
    std::string graph = "color=0x708070:640x360:10:d=5";
    for (int lane = 0; lane < 3; ++lane)
        graph += fmt::format(
            "[g];testsrc2=40x72:10:d=5,lutyuv=y=val/2+100[f];[g][f]overlay=x=40+4*round(10*t):y={}",
            figure_at(lane, 0).y);
    make_with_ffmpeg(folder,
                     "-f lavfi -i '" + graph + "' -f lavfi -i sine=d=5 -c:v ffv1 -c:a pcm_s16le three.mkv");
}

inline double black_share(const HostImage& picture, const Box& box) {
    const Rect rect = box.enclosing();
    int black = 0;
    for (int y = rect.y; y < rect.y + rect.height; ++y)
        for (int x = rect.x; x < rect.x + rect.width; ++x)
            black += picture.at(x, y, 0) + picture.at(x, y, 1) + picture.at(x, y, 2) < 60 ? 1 : 0;
    return black / static_cast<double>(rect.size().area());
}

/// The largest 16-bit sample between two times.
inline int loudest(const Scratch& folder, const std::string& file, double from, double to) {
    const std::string bytes =
        shell(folder, fmt::format("ffmpeg -i {} -af atrim={}:{} -ac 1 -c:a pcm_s16le -f wav - | tail -c +201",
                                  file, from, to))
            .out;
    EXPECT_GT(bytes.size(), 1000U);
    int peak = 0;
    for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
        int16_t sample = 0;
        std::memcpy(&sample, &bytes[i], sizeof(sample));
        peak = std::max(peak, std::abs(sample));
    }
    return peak;
}

}  // namespace framelane::test
