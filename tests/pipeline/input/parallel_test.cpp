// Several decoders on one file must give what one gives.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/backends.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Decoders);

constexpr std::string_view small_clip = "-stream_loop 4 -i $SAMPLE -s 192x144 ";
constexpr std::string_view open_gops =
    "-c:v libx264 -preset veryfast -bf 3 -x264-params keyint=25:open-gop=1:scenecut=0:b-adapt=0 ";

/// Returns how many decoders were used.
int expect_equal_results(const Scratch& folder, const std::string& backend, const std::string& arguments,
                         const std::string& more = "") {
    const std::string command = fmt::format(
        "framelane process -qy --backend {} {} --results - --summary s.json --decoders ", backend, arguments);
    const Outcome one = shell(folder, command + "1"), many = shell(folder, command + "4 " + more);
    EXPECT_EQ(one.status, 0) << one.err;
    EXPECT_GT(lines_of(one.out).size(), 100U);
    EXPECT_TRUE(many.out == one.out) << arguments << ": " << lines_of(many.out).size() << " lines, not "
                                     << lines_of(one.out).size();
    EXPECT_EQ(lines_of(many.err).size(), lines_of(one.err).size()) << many.err;
    return nlohmann::json::parse(folder.read("s.json"))["decoders"];
}

TEST_P(Decoders, OpenGopsAndVariableRatesAreSplitExactly) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} {} a.mp4", small_clip, open_gops));
    FFMPEG(folder, "-i a.mp4 -c copy a.ts");
    FFMPEG(folder, "-ss 1.35 -i a.mp4 -c copy trimmed.mp4");
    // Its duration overstates its frames, so it must hold four of the longest segments.
    FFMPEG(
        folder,
        "-stream_loop 2 -i a.mp4 -vf 'setpts=(N+N*N/90)/25/TB' -fps_mode vfr -c:v libx264 -preset veryfast "
        "-g 30 a.mkv");
    FFMPEG(folder, "-i a.mp4 -c:v libx264 -preset veryfast -g 20 closed.ts");
    for (const char* input :
         {"a.mp4", "a.ts", "trimmed.mp4", "a.mkv", "closed.ts", "a.mp4 --start 7.3 --frames 290"})
        EXPECT_EQ(expect_equal_results(folder, GetParam(), fmt::format("{} -p gaussian,stats", input)), 4)
            << input;
}

TEST_P(Decoders, HevcAndVp9AreSplitExactly) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} -c:v libx265 -preset ultrafast -g 25 a.mp4", small_clip));
    FFMPEG(folder, "-i a.mp4 -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 40 a.webm");
    for (const char* input : {"a.mp4", "a.webm"})
        EXPECT_EQ(expect_equal_results(folder, GetParam(), fmt::format("{} -p stats", input)), 4) << input;
}

TEST_P(Decoders, StagesWithMemorySeeTheSameFramesWithinAnyBudget) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} {} a.mp4", small_clip, open_gops));
    const std::string arguments =
        "a.mp4 -p crop=x=9,hog=min_height=80:scale=1.5:threshold=-2,track,count,motion,source,scenecut,stats";
    EXPECT_EQ(expect_equal_results(folder, GetParam(), arguments), 4);
    EXPECT_EQ(expect_equal_results(folder, GetParam(), arguments, "--decode-memory 0"), 1);
    EXPECT_GT(expect_equal_results(folder, GetParam(), arguments, "--decode-memory 5"), 1);
}

TEST_P(Decoders, TracksAreTheSameWithoutAnyRoomForPixels) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} {} a.mp4", small_clip, open_gops));
    EXPECT_EQ(expect_equal_results(
                  folder, GetParam(),
                  "a.mp4 -p flip,hog=min_height=80:scale=1.5:threshold=-2,track=start_score=-2,count",
                  "--decode-memory 0"),
              4);
}

TEST_P(Decoders, StillsAreDecodedSideBySide) {
    const Scratch folder;
    create_directory(folder / "stills");
    FFMPEG(folder, fmt::format("{} -frames:v 150 stills/%03d.jpg", small_clip));
    FFMPEG(folder, "-i stills/%03d.jpg -c copy a.avi");
    for (const char* input :
         {"stills/%03d.jpg", "stills --sequence", "stills --sequence --start 0.5", "a.avi"})
        EXPECT_EQ(expect_equal_results(folder, GetParam(), fmt::format("{} -p stats,scenecut", input)), 4)
            << input;
    // One of these begins a segment, and one ends it.
    for (const char* name : {"077.jpg", "078.jpg", "079.jpg", "080.jpg", "150.jpg"}) {
        const std::string path = std::string("stills/") + name, sound = folder.read(path);
        folder.write(path, "no picture");
        for (const char* input : {"stills/%03d.jpg", "stills --sequence"})
            expect_equal_results(folder, GetParam(), fmt::format("{} -p stats", input));
        folder.write(path, sound);
    }
}

TEST_P(Decoders, WhatCannotBeSplitSafelyIsNot) {
    const Scratch folder;
    FFMPEG(folder,
           fmt::format("{} -c:v libx264 -preset veryfast -x264-params keyint=25:intra-refresh=1 refresh.mp4",
                       small_clip));
    FFMPEG(folder, "-i refresh.mp4 -c:v mpeg4 -bf 2 old.avi");
    for (const char* input : {"refresh.mp4", "old.avi"})
        EXPECT_EQ(expect_equal_results(folder, GetParam(), fmt::format("{} -p stats", input)), 1) << input;

    // The second half starts its clock again, at another size.
    FFMPEG(folder, fmt::format("-i refresh.mp4 -frames:v 200 {} a.ts", open_gops));
    FFMPEG(folder, fmt::format("-i refresh.mp4 -s 160x96 {} b.ts", open_gops));
    shell(folder, "cat a.ts b.ts >joined.ts");
    EXPECT_GT(expect_equal_results(folder, GetParam(), "joined.ts -p stats,scenecut"), 1);

    const Outcome failed =
        shell(folder,
              fmt::format(
                  "framelane process joined.ts --backend {} --decoders 4 -p crop=width=190,stats --results -",
                  GetParam()));
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, testing::HasSubstr("error: crop: "));
    EXPECT_EQ(lines_of(failed.out).size(), 200U);
}

}  // namespace
}  // namespace framelane::test
