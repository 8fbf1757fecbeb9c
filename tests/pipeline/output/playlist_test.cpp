// HLS, against the rules of RFC 8216.
#include "pipeline/output/video/playlist.hpp"

#include <fmt/format.h>

#include <numeric>
#include <random>

#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// What a player makes of a playlist.
struct Listing {
    struct Segment {
        std::string file;
        double seconds;
        int number, timeline;

        bool operator==(const Segment&) const = default;
    };

    explicit Listing(const std::string& text) {
        int number = 0, timeline = 0;
        double length = 0;
        for (const std::string& line : lines_of(text)) {
            const std::string tag = line.substr(0, line.find(':')), value = line.substr(line.find(':') + 1);
            if (tag == "#EXT-X-TARGETDURATION") target = std::stoi(value);
            if (tag == "#EXT-X-MEDIA-SEQUENCE") number = std::stoi(value);
            if (tag == "#EXT-X-DISCONTINUITY-SEQUENCE") timeline = std::stoi(value);
            if (tag == "#EXT-X-DISCONTINUITY") ++timeline;
            if (tag == "#EXTINF") seconds += length = std::stod(value);
            if (!line.starts_with('#')) segments.push_back({line, length, number++, timeline});
        }
    }

    bool keeps_target() const {
        return std::ranges::all_of(segments,
                                   [&](const Segment& each) { return std::round(each.seconds) <= target; });
    }

    int target = 0;
    double seconds = 0;
    std::vector<Segment> segments;
};

TEST(Playlist, ALiveOneKeepsTheRulesThroughAnyOutages) {
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
    const auto up_to = [&](double most) { return std::uniform_real_distribution<>(0.04, most)(random); };
    Playlist playlist(2, true);
    std::map<std::string, Listing::Segment> first_seen;
    std::map<std::string, double> needed_until;
    double now = 0;
    int outages = 0;
    for (int number = 0; number < 500; ++number) {
        const double seconds = random() % 2 == 0 ? 2 : up_to(2);
        const double step = random() % 4 == 0 ? 2.5 + up_to(100) : seconds;
        now += seconds;
        for (const std::filesystem::path& file : playlist.add(std::to_string(number), seconds, step))
            EXPECT_LE(needed_until.extract(file).mapped(), now + 1e-3) << file;

        const Listing listing(playlist.text(false));
        ASSERT_EQ(listing.target, 2);
        ASSERT_TRUE(listing.keeps_target());
        ASSERT_TRUE(listing.segments.front().number == 0 || listing.seconds >= 3 * listing.target - 1e-3);
        ASSERT_EQ(listing.segments.back().number, number);
        ASSERT_EQ(listing.segments.back().timeline, outages);
        for (const Listing::Segment& segment : listing.segments) {
            ASSERT_TRUE(first_seen.emplace(segment.file, segment).first->second == segment) << segment.file;
            needed_until[segment.file] = now + segment.seconds + listing.seconds;
        }
        outages += step > seconds ? 1 : 0;
    }
    EXPECT_LT(needed_until.size(), 25U);
}

class Hls : public testing::Test {
protected:
    /// 2.5 s of frames, 8 s of none, and 3.5 s more. The sound has no pause.
    void SetUp() override {
        FFMPEG(folder,
               "-f lavfi -i testsrc2=160x96:10:d=6 -f lavfi -i sine=d=14 -vf 'setpts=PTS+gte(N\\,25)*8/TB' "
               "-fps_mode passthrough -c:v libx264 -bf 0 -c:a ac3 pause.mkv");
    }

    Listing write(const std::string& arguments) const {
        const Outcome outcome =
            shell(folder, "framelane process pause.mkv -p source -o out.m3u8 " + arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return Listing(folder.read("out.m3u8"));
    }

    Scratch folder;
};

TEST_F(Hls, AnOutageIsMarkedAndLeavesTheTargetAlone) {
    const Listing listing = write("--live on --no-audio --segment 1");
    EXPECT_EQ(listing.target, 1);
    EXPECT_TRUE(listing.keeps_target());
    EXPECT_EQ(listing.segments.back().timeline, 1);
}

TEST_F(Hls, AFilesPauseIsPlayedAsAStillPictureThatNoOtherOutputGets) {
    const Listing listing = write("-o beside.mkv");
    EXPECT_EQ(listing.target, 2);
    EXPECT_TRUE(listing.keeps_target());
    EXPECT_EQ(listing.segments.back().timeline, 0);
    EXPECT_NEAR(listing.seconds, 14, 0.01);
    const Clip beside = read_clip(folder / "beside.mkv");
    ASSERT_EQ(beside.frames.size(), 60U);
    EXPECT_LT(mean_error(read_clip(folder / "out-000004.ts").frames.at(0).picture, beside.frames[24].picture),
              3);
}

TEST_F(Hls, ItsSoundIsOneThatBrowsersPlay) {
    write("");
    EXPECT_THAT(shell(folder, "ffmpeg -i out-000001.ts").err, HasSubstr("Audio: aac"));
}

TEST_F(Hls, CountersRunOnAndEachSegmentBeginsWithItsTables) {
    constexpr size_t packet_size = 188;
    std::map<int, int> counters;
    for (const Listing::Segment& segment : write("").segments) {
        const std::string bytes = folder.read(segment.file);
        ASSERT_EQ(bytes.size() % packet_size, 0U);
        std::vector<int> ids;
        for (size_t at = 0; at < bytes.size(); at += packet_size) {
            const int id = ids.emplace_back((bytes[at + 1] & 31) << 8 | static_cast<uint8_t>(bytes[at + 2]));
            const int counter = bytes[at + 3] & 15, step = (bytes[at + 3] >> 4) & 1;
            EXPECT_EQ((counters.emplace(id, counter - step).first->second + step) % 16, counter)
                << segment.file;
            counters[id] = counter;
        }
        constexpr int services = 17, programs = 0, streams = 4096;
        EXPECT_THAT(std::vector(ids.begin(), ids.begin() + 3), ElementsAre(services, programs, streams));
    }
}

}  // namespace
}  // namespace framelane::test
