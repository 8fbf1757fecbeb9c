// A picture is read as it was meant, or the reason why not is said.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "pipeline/input/demux/picture_bytes.hpp"
#include "tests/support/iso_boxes.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Puts a box at the end of an MP4's only track, inside each of the boxes named.
std::string with_box(std::string mp4, const std::string& box, const std::vector<std::string>& parents) {
    size_t at = mp4.rfind("moov") - 4, end = 0;
    for (const std::string& parent : parents) {
        at = mp4.find(parent, at) - 4;
        uint32_t size = 0;
        for (const char byte : mp4.substr(at, 4)) size = size << 8 | static_cast<uint8_t>(byte);
        mp4.replace(at, 4, big_endian(size + box.size()));
        end = at + size;
    }
    return mp4.insert(end, box);
}

/// Three gray pixels by two, with the values 1 to 6.
std::string tiff_with(uint32_t orientation) {
    const std::vector<std::pair<uint32_t, uint32_t>> tags{
        {256, 3}, {257, 2}, {258, 8}, {259, 1}, {262, 1}, {273, 8}, {274, orientation}, {278, 2}, {279, 6}};
    std::string tiff = "MM\0*"s + big_endian(14) + "\1\2\3\4\5\6" + big_endian(tags.size()).substr(2);
    for (const auto& [tag, value] : tags)
        tiff += big_endian(tag << 16 | 3) + big_endian(1) + big_endian(value << 16);
    return tiff + big_endian(0);
}

class Pictures : public testing::Test {
protected:
    Outcome process(const std::string& arguments) const {
        return shell(folder, "framelane process -y " + arguments);
    }
    size_t frames_of(const std::string& input) const {
        return lines_of(process(input + " -p stats --results -").out).size();
    }
    std::string pixels_of(const std::string& picture, const std::string& format) const {
        return shell(folder, fmt::format("ffmpeg -v error -i {} -pix_fmt {} -f rawvideo -", picture, format))
            .out;
    }

    Scratch folder;
};

TEST_F(Pictures, AMotionPhotoGivesItsFilm) {
    FFMPEG(folder,
           "-f lavfi -i testsrc=s=64x48:d=1 -f lavfi -i testsrc=s=128x96:r=1:d=1 -map 0 -map 1 "
           "-disposition:v default "
           "tracks.mp4 -map 0 film.mp4 -map 1 still.jpg");
    folder.write("motion.jpg",
                 folder.read("still.jpg") + "MotionPhoto_Data" + folder.read("film.mp4") + "SEFT");
    EXPECT_EQ(frames_of("tracks.mp4"), 25);
    EXPECT_EQ(frames_of("motion.jpg"), 25);
    EXPECT_EQ(frames_of("still.jpg"), 1);
    EXPECT_THAT(process("motion.jpg -p gray -o out.png").err, HasSubstr("its still is read"));
    EXPECT_EQ(pixels_of("out.png", "gray").size(), 128 * 96);
}

TEST_F(Pictures, EachOrientationOfATiffIsApplied) {
    SKIP_WITHOUT("decoders", "tiff");
    const std::vector<std::string> upright{"\1\2\3\4\5\6", "\3\2\1\6\5\4", "\6\5\4\3\2\1", "\4\5\6\1\2\3",
                                           "\1\4\2\5\3\6", "\4\1\5\2\6\3", "\6\3\5\2\4\1", "\3\6\2\5\1\4"};
    for (uint32_t orientation = 1; orientation <= upright.size(); ++orientation) {
        folder.write("in.tiff", tiff_with(orientation));
        ASSERT_EQ(process("in.tiff -p gray --no-overlay -o out.png").status, 0);
        EXPECT_EQ(pixels_of("out.png", "gray"), upright[orientation - 1]) << orientation;
    }
}

TEST(PictureBytes, OrientationIsFoundInPngAndWebpAndNeverBeyondTheEnd) {
    const std::string exif = tiff_with(6);
    const std::string png =
        "\x89PNG\r\n\x1a\n"s + big_endian(1) + "tEXtx____" + big_endian(exif.size()) + "eXIf" + exif;
    std::string size = big_endian(exif.size());
    std::ranges::reverse(size);
    const std::string webp = "RIFF____WEBPVP8 \1\0\0\0x_EXIF"s + size + exif;
    for (const std::string& picture : {png, webp}) {
        EXPECT_EQ(exif_orientation(picture), 6);
        for (size_t length = 0; length < picture.size(); ++length)
            EXPECT_THAT(exif_orientation(picture.substr(0, length)), testing::AnyOf(1, 6));
    }
}

TEST_F(Pictures, WhatIsUnsupportedOrTooLargeIsNotCalledDamaged) {
    folder.write("photo.heic", iso_box("ftyp", "heic\0\0\0\0mif1heic"s) + iso_box("mdat", "pixels"));
    FFMPEG(folder, "-f lavfi -i color=s=16x16 -frames:v 1 small.png");
    folder.write("huge.png", folder.read("small.png").replace(16, 8, big_endian(24000) + big_endian(12000)));
    for (const auto& [input, cause] :
         {std::pair("photo.heic"s, "HEIC (HEIF) picture is not supported"), {"huge.png", "limit"}}) {
        const Outcome outcome = process(input + " -p gray");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr(cause), Not(HasSubstr("damaged"))));
    }
}

TEST_F(Pictures, AStartBetweenKeyFramesSaysHowMuchIsLost) {
    FFMPEG(folder, "-f lavfi -i testsrc=s=64x48:d=4 -c:v libx264 -bf 0 -g 75 -sc_threshold 0 whole.mkv");
    FFMPEG(folder, "-i whole.mkv -ss 1 -c copy -copyinkf cut.mkv");
    EXPECT_THAT(process("cut.mkv -p gray").err, HasSubstr("its first 2.00 s cannot be decoded"));
    EXPECT_EQ(process("whole.mkv -q -p gray --start 1").err, "");
}

TEST_F(Pictures, Bt2020IsConvertedToBt709) {
    // By BT.2087, BT.709's (200, 60, 40) is BT.2020's (167, 83, 53).
    FFMPEG(folder,
           "-f lavfi -i color=0xA75335:s=64x48:d=0.04,format=rgb24 -vf scale=out_color_matrix=bt2020,"
           "format=yuv444p10le,setparams=color_primaries=bt2020:color_trc=bt2020-10:colorspace=bt2020nc -c:v "
           "ffv1 wide.mkv");
    ASSERT_EQ(process("wide.mkv -p source --no-overlay -o out.png").status, 0);
    const std::string pixels = pixels_of("out.png", "rgb24");
    const std::array<int, 3> expected{200, 60, 40};
    for (size_t channel = 0; channel < 3; ++channel)
        EXPECT_NEAR(static_cast<uint8_t>(pixels.at(channel)), expected.at(channel), 4);
}

TEST_F(Pictures, DolbyVisionWithoutABaseLayerGetsAWarning) {
    FFMPEG(folder, "-f lavfi -i color=s=64x48:d=0.2 -c:v libx264 plain.mp4");
    const auto warnings_for = [&](char profile, char compatibility) {
        const std::string record = "\1\0"s + static_cast<char>(profile << 1) + '\x0d' +
                                   static_cast<char>(compatibility << 4) + std::string(19, 0);
        folder.write("in.mp4", with_box(folder.read("plain.mp4"), iso_box("dvcC", record),
                                        {"moov", "trak", "mdia", "minf", "stbl", "stsd", "avc1"}));
        return process("in.mp4 -q -p gray").err;
    };
    EXPECT_THAT(warnings_for(5, 0), HasSubstr("Dolby Vision of profile 5"));
    EXPECT_EQ(warnings_for(8, 4), "");
}

TEST_F(Pictures, TheLossOfA360DegreeMarkIsSaid) {
    FFMPEG(folder, "-f lavfi -i color=s=64x32:d=0.2 flat.mp4");
    const std::string mark =
        "\xff\xcc\x82\x63\xf8\x55\x4a\x93\x88\x14\x58\x7a\x02\x52\x1f\xdd"
        "<GSpherical:Spherical>true<GSpherical:Stitched>true<GSpherical:StitchingSoftware>"
        "<GSpherical:ProjectionType>equirectangular";
    folder.write("in.mp4", with_box(folder.read("flat.mp4"), iso_box("uuid", mark), {"moov", "trak"}));
    EXPECT_THAT(process("in.mp4 -q -p gray -o out.mp4").err, HasSubstr("360-degree"));
}

TEST_F(Pictures, InterlacingIsSaidOnceAndKeptInTheSummary) {
    FFMPEG(folder,
           "-f lavfi -i testsrc=s=64x48:d=0.4 -vf setfield=tff -c:v libx264 -flags +ildct fields.mp4");
    EXPECT_THAT(lines_of(process("fields.mp4 -q -p gray -o out.mp4 --summary s.json").err),
                testing::ElementsAre(HasSubstr("interlaced")));
    const auto summary = nlohmann::json::parse(folder.read("s.json"));
    EXPECT_EQ(summary.at("warnings").size(), 1);
    EXPECT_FALSE(summary.contains("damaged"));
}

}  // namespace
}  // namespace framelane::test
