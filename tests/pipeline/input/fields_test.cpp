// Fields as frames, and the film behind a pulldown.
#include <fmt/format.h>

#include <random>

#include "kernels/ops/fields.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/output/provenance.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

ON_BOTH_BACKENDS(FieldRates);

constexpr Size film_size{96, 64};

/// Each shot has a texture of its own, which moves three pixels a frame.
HostImage film_frame(int number) {
    const int shot = number / 1000;
    return generate(film_size, 1, [&](int x, int y, int /*channel*/) {
        return 128 + 60 * std::sin((x + 3 * number) / (3.0 + shot % 3) + shot) +
               40 * std::sin(y / 5.0 + x / 23.0 + shot);
    });
}

struct Telecine {
    std::vector<int> fields;  ///< The number of each one's film frame.

    /// It leaves out the first coded frames of a shot, as an edit on video does.
    void add_shot(int shot, int skipped, int coded_frames) {
        std::vector<int> all;
        for (int frame = 0; std::ssize(all) < 2 * (skipped + coded_frames); ++frame)
            all.insert(all.end(), 2 + frame % 2, 1000 * shot + frame);
        fields.insert(fields.end(), all.begin() + 2 * skipped, all.begin() + 2 * (skipped + coded_frames));
    }

    std::string y4m(bool is_top_first) const {
        std::string text = fmt::format("YUV4MPEG2 W96 H64 F30000:1001 I{} Cmono\n", is_top_first ? 't' : 'b');
        for (size_t i = 0; i < fields.size(); i += 2) {
            const std::array pair{film_frame(fields[i]), film_frame(fields[i + 1])};
            text += "FRAME\n";
            for (int y = 0; y < film_size.height; ++y)
                text.append(
                    reinterpret_cast<const char*>(pair.at((y % 2 == 0) != is_top_first).view().row(y)),
                    film_size.width);
        }
        return text;
    }

    /// Those that have both of their fields, each with the time of the first.
    std::vector<std::pair<int, double>> whole_frames() const {
        std::vector<std::pair<int, double>> frames;
        for (size_t i = 0; i + 1 < fields.size(); ++i)
            if (fields[i] == fields[i + 1] && (i == 0 || fields[i - 1] != fields[i]))
                frames.emplace_back(fields[i], static_cast<double>(i) * 1001 / 60000);
        return frames;
    }
};

Telecine edited_film(unsigned seed) {
    std::mt19937 random(seed);
    Telecine video;
    for (int shot = 0; shot < 8; ++shot)
        video.add_shot(shot, static_cast<int>(random() % 5), static_cast<int>(4 + random() % 12));
    return video;
}

TEST_P(FieldRates, AFilmsFramesComeBackExactlyThroughEdits) {
    const Scratch folder;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        const Telecine video = edited_film(seed);
        const auto path = folder.write("in.y4m", video.y4m(seed % 2 == 0));
        const auto frames = read_clip(backend(), {.name = path, .deinterlacing = {{FieldRate::film}}}).frames;
        const auto expected = video.whole_frames();
        ASSERT_EQ(frames.size(), expected.size()) << seed;
        for (size_t i = 0; i < frames.size(); ++i) {
            EXPECT_TRUE(images_near(frames[i].picture, film_frame(expected[i].first))) << seed << " " << i;
            EXPECT_NEAR(frames[i].time, expected[i].second, 0.01) << seed << " " << i;
        }
    }
}

TEST_P(FieldRates, APartAndASeekHaveTheNumbersOfTheWhole) {
    const Scratch folder;
    const auto path = folder.write("in.y4m", edited_film(1).y4m(true));
    for (const FieldRate rate : {FieldRate::field, FieldRate::film}) {
        InputSettings input{.name = path, .will_seek = true, .deinterlacing = {{rate}}};
        const auto whole = read_clip(backend(), input).frames;
        VideoReader reader(input, backend(), {}, {});
        const int last = static_cast<int>(whole.size()) - 1;
        for (const int index : {21, 3, 4, 40, 1000, 0, last - 1, last, 17})
            for (const bool by_time : {false, true}) {
                const Decoded& expected = whole.at(std::min(index, last));
                reader.seek(by_time ? SeekTarget{.time = expected.time + 0.001} : SeekTarget{.index = index});
                const SourcePointer source = reader.next();
                ASSERT_NE(source, nullptr) << index;
                EXPECT_EQ(source->index, expected.index);
                EXPECT_TRUE(
                    images_near(download(backend(), source->make_picture(backend())), expected.picture));
            }
        input.start = whole[15].time;
        input.frames = 5;
        const auto part = read_clip(backend(), input).frames;
        ASSERT_EQ(part.size(), 5U);
        EXPECT_EQ(part[4].index, 19);
        EXPECT_EQ(part[4].time, whole[19].time);
    }
}

TEST_P(FieldRates, WhatWasShotAsVideoIsDeinterlacedAtTheFilmsRate) {
    const Scratch folder;
    Telecine video;
    video.add_shot(0, 0, 15);
    for (int field = 0; field < 60; ++field) video.fields.push_back(1000 + field);
    folder.write("in.y4m", video.y4m(true));
    shell(folder, "framelane process in.y4m -p deinterlace=rate=film --codec ffv1 -o out.mkv --backend " +
                      GetParam());
    const auto frames = read_clip(folder / "out.mkv").frames;
    EXPECT_NEAR(frames.size(), 36, 1);
    for (const Decoded& frame : frames) {
        int comb = 0;
        for (int x = 0; x < film_size.width; ++x)
            comb += CompareFields::comb_of(frame.picture.at(x, 30), frame.picture.at(x, 31),
                                           frame.picture.at(x, 32));
        EXPECT_LT(comb, 2 * film_size.width) << frame.index;
    }
}

TEST_P(FieldRates, EachFieldGivesAFrameWhereverItsOrderIsMarked) {
    SKIP_WITHOUT("filters", "interlace");
    SKIP_WITHOUT("encoders", "libx265");
    const Scratch folder;
    FFMPEG(folder,
           "-f lavfi -i "
           "'color=gray:160x96:r=50:d=0.4[a];color=white:32x96:r=50[b];[a][b]overlay=6*n:shortest=1' "
           "-f lavfi -i sine=d=0.4 -c:v ffv1 -c:a flac whole.mkv");
    const std::vector<Decoded> whole = read_clip(folder / "whole.mkv").frames;
    for (const std::string making :
         {"interlace=tff:0 -c:v ffv1", "interlace=bff:0,format=yuv422p -c:v huffyuv -field_order bb",
          "interlace=tff:0,separatefields -c:v libx265 -x265-params interlace=tff:log-level=none:qp=4",
          "interlace=bff:0,separatefields -c:v libx265 -x265-params interlace=bff:log-level=none:qp=4"}) {
        FFMPEG(folder, "-y -i whole.mkv -c:a copy -vf " + making + " woven.mkv");
        shell(folder,
              "framelane process woven.mkv -y -p deinterlace=rate=field -o out.mkv --codec ffv1 --backend " +
                  GetParam());
        const std::vector<Decoded> result = read_clip(folder / "out.mkv").frames;
        ASSERT_EQ(result.size(), whole.size()) << making;
        for (const int i : {8, 9}) {
            EXPECT_LT(mean_error(result[i].picture, whole[i].picture), 1) << making;
            EXPECT_NEAR(result[i].time, whole[i].time, 0.001) << making;
        }
        EXPECT_THAT(shell(folder, "ffprobe out.mkv").err, HasSubstr(" 50 fps")) << making;
    }
}

TEST_P(FieldRates, EditsOfAnotherRateAreRefused) {
    const Scratch folder;
    const std::string run =
        "framelane process $SAMPLE --frames 2 --summary s.json -y --backend " + GetParam();
    const std::string digest =
        input_digest({.name = assets_folder() / "sample.mp4"}, *std::make_unique<SequenceIndex>());
    folder.write("e.toml", fmt::format("version = 2\nvideo = {{ name = 'sample.mp4', digest = '{}' }}\n"
                                       "[[mask]]\nbox = [1, 1, 9, 9]\n",
                                       digest));
    EXPECT_EQ(shell(folder, run + " --edits e.toml -p deinterlace,redact").status, 0);
    EXPECT_THAT(shell(folder, run + " --edits e.toml -p deinterlace=rate=field,redact").err,
                HasSubstr("another rate of deinterlace"));
}

}  // namespace
}  // namespace framelane::test
