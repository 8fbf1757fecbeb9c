// Sound stays with its picture. Each clip has flashes and beeps that begin together, at uneven intervals.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

constexpr double tolerance = 0.045, clip_seconds = 8;

struct SoundFormat {
    std::string codec;
    int rate;
};

struct InputFormat {
    std::string extension;
    std::vector<SoundFormat> sounds;
};

class Dice {
public:
    explicit Dice(unsigned seed) : random_(seed) {}

    bool one_in(unsigned count) { return random_() % count == 0; }
    double between(double low, double high) {
        return low + (high - low) * static_cast<int>(random_() % 1000) / 1000;
    }
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[random_() % choices.size()];
    }

private:
    std::mt19937 random_;
};

/// FFmpeg's arguments for a clip, less its name. Nothing is taken away during a flash or a beep.
std::string awkward_clip(Dice& dice, const SoundFormat& sound, const std::string& extension) {
    const auto rate = dice.pick<double>({10, 25, 30000.0 / 1001, 60});
    // An MP4 cannot record that a clock runs fast or slow.
    const double clock = extension == "mkv" ? dice.pick<double>({1, 1, 1.01, 0.99}) : 1;
    std::vector<double> events;
    std::string flashes = "0", beeps = "0", near_events = "0";
    for (double time = dice.between(1.3, 1.6); time < clip_seconds - 0.8; time += dice.between(1.1, 1.5)) {
        const double start = events.emplace_back(std::round(time * rate) / rate);
        flashes += fmt::format("+between(t,{},{})", start - 0.001, start + 0.25);
        beeps += fmt::format("+between(t/{},{},{})", clock, start, start + 0.25);
        near_events += fmt::format("+between(t,{},{})", start - 0.11, start + 0.36);
    }

    std::string frames = "1", samples = "1";
    if (dice.one_in(3)) frames = fmt::format("lt(t,3)+not(mod(n,5))+{}", near_events);
    if (dice.one_in(3)) samples += fmt::format("*gte(t,{})", dice.between(0.05, 0.8));
    if (dice.one_in(3)) frames = fmt::format("({})*gte(t,{})", frames, dice.between(0.05, 0.8));
    if (dice.one_in(3)) samples += fmt::format("*lt(t,{})", events.back() + 0.6);
    std::string drops;
    if (dice.one_in(2)) {
        const double gap = events.at(2) + 0.45;
        // In a transport stream, the filter's `tb` is not the unit of its `pts`.
        drops = fmt::format("-bsf:a \"noise=amount=0:drop='between({},{},{})'\"",
                            extension == "ts" ? "pts/90000" : "pts*tb", gap, gap + dice.between(0.04, 0.25));
    }
    return fmt::format(
        "-f lavfi -i \"color=black:s=64x48:r={}:d={},drawbox=c=white:t=fill:enable='{}'\" "
        "-f lavfi -i \"aevalsrc='0.5*sin(5000*t)*({})':s={}:d={}:n=160\" -vf \"select='{}'\" -fps_mode "
        "passthrough "
        "-af \"asetpts=PTS/{},aselect='{}'\" -c:v libx264 -preset veryfast -force_key_frames 0,2.2,5 "
        "-sc_threshold 0 "
        "-c:a {} {}",
        rate, clip_seconds, flashes, beeps, sound.rate, clip_seconds * clock, frames, clock, samples,
        sound.codec, drops);
}

/// The times that a filter gives after `key`.
std::vector<double> detected(const Scratch& folder, const std::string& video, const std::string& filter,
                             const std::string& key) {
    // Without an offset, ffmpeg moves each track of a transport stream that starts at 0 to the start.
    const std::string log =
        shell(folder,
              fmt::format("ffmpeg -nostdin -nostats -copyts -itsoffset 1 -i {} {} -f null -", video, filter))
            .err;
    std::vector<double> times;
    for (size_t at = log.find(key); at != std::string::npos; at = log.find(key, at + 1))
        times.push_back(std::stod(log.substr(at + key.size(), 20)));
    return times;
}

std::vector<double> flashes_in(const Scratch& folder, const std::string& video) {
    return detected(folder, video, "-an -vf negate,blackdetect=d=0.05", "black_start:");
}

/// `filter` times the sound as some player would.
std::vector<double> beeps_in(const Scratch& folder, const std::string& video, const std::string& filter) {
    // Each silence but the last ends in a beep.
    std::vector<double> beeps =
        detected(folder, video, fmt::format("-vn -af {},apad=pad_dur=1,silencedetect=n=-20dB:d=0.02", filter),
                 "silence_end:");
    if (!beeps.empty()) beeps.pop_back();
    return beeps;
}

void expect_in_sync(const Scratch& folder, const std::string& video, size_t least_flashes) {
    const std::vector<double> flashes = flashes_in(folder, video);
    ASSERT_GE(flashes.size(), least_flashes);
    std::vector<std::string> players{"anull"};
    if (video.ends_with("mp4") || video.ends_with("mov")) players.emplace_back("asetpts=STARTPTS+N/SR/TB");
    for (const std::string& player : players) {
        const std::vector<double> beeps = beeps_in(folder, video, player);
        const double start = detected(folder, video, "-an -frames:v 1 -vf showinfo", "pts_time:").at(0);
        for (const double flash : flashes) {
            if (flash < start + 0.1) continue;  // It may have begun before the first frame.
            EXPECT_THAT(beeps, testing::Contains(testing::DoubleNear(flash, tolerance))) << player;
        }
    }
}

class Sync : public testing::TestWithParam<unsigned> {};

/// FRAMELANE_SYNC_CASES asks for a longer search.
unsigned case_count() {
    const char* wish = std::getenv("FRAMELANE_SYNC_CASES");
    return wish == nullptr ? 24 : std::stoul(wish);
}
INSTANTIATE_TEST_SUITE_P(, Sync, testing::Range(0U, case_count()));
// The demuxer gives a part's last sound only after the next part's first frames.
INSTANTIATE_TEST_SUITE_P(SoundLateForASplice, Sync, testing::Values(213U));

TEST_P(Sync, BeepsComeWithTheirFlashes) {
    Dice dice(GetParam());
    const InputFormat format = dice.pick<InputFormat>({
        {"ts", {{"aac", 48000}, {"aac", 44100}, {"ac3", 48000}, {"mp2", 44100}, {"libmp3lame", 44100}}},
        {"mkv",
         {{"aac", 44100},
          {"aac", 8000},
          {"aac", 16000},
          {"pcm_alaw", 8000},
          {"libopus", 48000},
          {"libvorbis", 44100},
          {"ac3", 48000}}},
        {"mp4", {{"aac", 48000}, {"aac", 22050}, {"libmp3lame", 48000}}},
    });
    const SoundFormat sound = dice.pick(format.sounds);
    const bool is_transport_stream = format.extension == "ts";
    const Scratch folder;
    std::vector<std::string> story;
    const int parts = is_transport_stream ? dice.pick<int>({1, 2, 3}) : 1;
    for (int part = 0; part < parts; ++part) {
        const int offset = is_transport_stream ? dice.pick<int>({0, 0, 5, 500}) : 0;
        FFMPEG(folder, story.emplace_back(fmt::format("{} -output_ts_offset {} -y part.{}",
                                                      awkward_clip(dice, sound, format.extension), offset,
                                                      format.extension)));
        // Only a recording's beginning is cut between key frames. After a splice, that would garble the
        // flashes.
        const bool is_cut = part == 0 && format.extension != "mp4" && dice.one_in(2);
        if (is_cut)
            FFMPEG(folder, story.emplace_back(
                               fmt::format("-i part.{0} -ss 1 -c copy -copyinkf cut.{0}", format.extension)));
        shell(folder, fmt::format("cat {0}.{1} >>in.{1}", is_cut ? "cut" : "part", format.extension));
    }

    const double start = dice.one_in(3) ? dice.between(0.1, 2) : 0;
    for (const char* output :
         {"out.mp4", dice.pick<const char*>({"out.mkv", "out.webm", "out.ts", "out.avi", "out.mov"})}) {
        const std::string command =
            fmt::format("framelane process in.{} -p gray --start {} -o {}", format.extension, start, output);
        SCOPED_TRACE(fmt::format("{}\n{}", fmt::join(story, "\n"), command));
        const Outcome outcome = shell(folder, command);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        expect_in_sync(folder, output, 4 * parts - 2);
    }
}

}  // namespace
}  // namespace framelane::test
