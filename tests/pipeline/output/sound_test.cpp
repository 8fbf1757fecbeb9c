// The viewer's sound. Devices and clocks are simulated, so nothing here depends on the machine's speed.
#include <cstring>
#include <random>

#include "kernels/devices.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "pipeline/output/sound/speaker.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {
namespace {

using SoundClock = SoundFollower::Clock;
using Sound = std::vector<StereoSample>;

SoundClock::time_point at_second(double seconds) {
    return SoundClock::time_point(
        std::chrono::duration_cast<SoundClock::duration>(std::chrono::duration<double>(seconds)));
}

/// The seconds at which sound sets in after silence.
std::vector<double> onsets_in(const Sound& sound) {
    std::vector<double> onsets;
    int64_t last_loud = -sound_rate;
    for (int64_t i = 0; i < std::ssize(sound); ++i) {
        if (std::abs(sound[i].left) < 2000) continue;
        if (i - last_loud > sound_rate / 20) onsets.push_back(static_cast<double>(i) / sound_rate);
        last_loud = i;
    }
    return onsets;
}

/// The first `length` seconds of each are loud.
std::shared_ptr<Soundtrack> beeps(int seconds, double length,
                                  Soundtrack::Extent extent = Soundtrack::Extent::whole) {
    std::vector<int16_t> second(sound_rate);
    for (int i = 0; i < length * sound_rate; ++i)
        second[i] = static_cast<int16_t>(10000 * std::sin(2 * std::numbers::pi * 440 * i / sound_rate));
    auto soundtrack = std::make_shared<Soundtrack>(1, extent);
    for (int64_t i = 0; i < seconds; ++i) soundtrack->add(i * sound_rate, second);
    return soundtrack;
}

class Sounding : public testing::Test {
protected:
    /// Shows a frame of 25 a second now, and lets the device play until the next one.
    void show(int64_t index, double speed = 1, double jitter = 0) {
        follower.play(
            {.index = index, .time = static_cast<double>(index) / 25, .duration = 0.04, .is_live = is_live},
            speed, at_second(now + jitter));
        pass(0.04 / speed);
    }

    /// The device takes its buffers ahead of time.
    void pass(double seconds) {
        constexpr int buffer = 1024;
        for (now += seconds; time_of(heard.size()) < now + 0.02;) {
            heard.resize(heard.size() + buffer);
            follower.render(std::span(heard).last(buffer), at_second(time_of(heard.size() - buffer)));
        }
    }

    double time_of(size_t sample) const { return static_cast<double>(sample) / (sound_rate * device_pace); }

    Scratch folder;
    CacheIn cache{folder};
    SoundFollower follower;
    Sound heard;
    double now = 0, device_pace = 1;
    bool is_live = false;
};

TEST_F(Sounding, BeepsStayWithTheirFramesThroughSeeksSpeedsAndADriftingDevice) {
    follower.set_soundtrack(beeps(60, 0.2));
    device_pace = 1.003;
    std::mt19937 random(1);
    std::vector<double> flashes;
    for (int seek = 0; seek < 12; ++seek) {
        const double speed = std::array{1.0, 0.5, 1.0, 2.0}.at(seek % 4);
        const auto first = static_cast<int64_t>(25 * (random() % 40) + 10);
        for (int64_t index = first; index < first + int64_t{25} * (seek == 0 ? 15 : 3); ++index) {
            if (index % 25 == 0) flashes.push_back(now);
            show(index, speed, std::uniform_real_distribution(0.0, 0.008)(random));
        }
        follower.hush();
        pass(0.3);
    }
    const std::vector<double> onsets = onsets_in(heard);
    ASSERT_EQ(onsets.size(), flashes.size());
    for (size_t i = 0; i < onsets.size(); ++i) EXPECT_NEAR(onsets[i] / device_pace, flashes[i], 0.045) << i;
}

TEST_F(Sounding, AtItsOwnSpeedItIsTheVerySamplesAndAtOthersItKeepsItsPitch) {
    const auto soundtrack = beeps(20, 1);
    follower.set_soundtrack(soundtrack);
    for (int64_t index = 0; index < 50; ++index) show(index, 1, index % 3 == 1 ? 0.008 : 0);
    Sound own(sound_rate);
    soundtrack->read(sound_rate / 2, own);
    EXPECT_FALSE(std::ranges::search(heard, own).empty());

    for (const double speed : {0.5, 2.0}) {
        const auto start = static_cast<ptrdiff_t>(heard.size());
        for (int64_t index = 0; index < 100; ++index) show(index, speed);
        int rises = 0;
        for (ptrdiff_t i = start + sound_rate / 2; i < start + 3 * sound_rate / 2; ++i)
            rises += heard[i - 1].left < 0 && heard[i].left >= 0 ? 1 : 0;
        EXPECT_NEAR(rises, 440, 4) << speed;
    }
}

TEST_F(Sounding, ItFallsSilentWithThePictureAndAStepIsHeardOnce) {
    follower.set_soundtrack(beeps(5, 1));
    for (int64_t index = 0; index < 25; ++index) show(index);
    pass(1);
    follower.play_once({.time = 2, .duration = 0.04}, at_second(now));
    pass(1);
    EXPECT_THAT(onsets_in(heard), testing::ElementsAre(testing::Lt(0.045), testing::DoubleNear(2.022, 0.02)));
    for (const double quiet : {1.2, 2.2})
        EXPECT_THAT(std::span(heard).subspan(static_cast<size_t>(quiet * sound_rate), sound_rate / 2),
                    testing::Each(StereoSample{}));
}

TEST_F(Sounding, NothingOfAMuteIsHeardAtAnySpeed) {
    follower.set_soundtrack(beeps(10, 0.2));
    follower.set_mutes({{{0.99, 1.21}}, {{1.99, 2.21}}});
    for (const double speed : {0.25, 1.0, 4.0})
        for (int64_t index = 10; index < 60; ++index) show(index, speed);
    EXPECT_EQ(std::ranges::count(heard, StereoSample{}), std::ssize(heard));
}

TEST_F(Sounding, AStreamsLateSoundIsWaitedForAndThenUnbroken) {
    is_live = true;
    const auto soundtrack = beeps(0, 0, Soundtrack::Extent::latest);
    follower.set_soundtrack(soundtrack);
    const std::vector<int16_t> piece(sound_rate / 25, 5000);
    // It outlasts what is kept of a stream.
    for (int64_t index = 0; index < int64_t{25} * 40; ++index) {
        if (index >= 5) soundtrack->add(soundtrack->end(), piece);
        show(index);
    }
    const std::span later = std::span(heard).subspan(sound_rate);
    EXPECT_EQ(std::ranges::count(later, StereoSample{5000, 5000}), std::ssize(later));
}

TEST_F(Sounding, TheWaveformHasThePeakOfEachPart) {
    EXPECT_THAT(beeps(2, 0.2)->waveform({0.5, 2.5}, 4),
                testing::ElementsAre(0, testing::FloatNear(0.305F, 0.001F), 0, 0));
}

class Hearing : public Sounding {
protected:
    /// What a speaker has of the file after that many seconds are decoded.
    Sound decoded(const std::string& name, double seconds) {
        const InputSettings input{.name = folder / name};
        const double lead =
            DecodeThread(input, *open_cpu_backend(1), {}).take(std::chrono::seconds(20))->lead;
        Speaker speaker([](SoundFollower& /*follower*/) { return nullptr; }, {});
        speaker.begin(input, {}, lead);
        Sound sound(static_cast<size_t>(seconds * sound_rate));
        const auto has_come = [&] {
            const auto soundtrack = speaker.follower().soundtrack();
            return soundtrack && soundtrack->end() >= std::ssize(sound);
        };
        if (!eventually(has_come)) throw std::runtime_error("no sound came from " + name);
        speaker.follower().soundtrack()->read(0, sound);
        follower.set_soundtrack(speaker.follower().soundtrack());
        return sound;
    }

    /// A mute makes the export decode the sound too.
    Sound exported(const std::string& name, const std::string& mutes) const {
        folder.write("e.toml", "version = 2\n" + mutes);
        const Outcome outcome =
            shell(folder, "framelane process " + name +
                              " -p source --edits e.toml -qy -o out.mp4 && "
                              "ffmpeg -v error -i out.mp4 -af 'pan=stereo|FL=FL+FC|FR=FR+FC' -f s16le -");
        Sound sound(outcome.out.size() / sizeof(StereoSample));
        EXPECT_FALSE(sound.empty()) << outcome.err;
        std::memcpy(static_cast<void*>(sound.data()), outcome.out.data(),
                    sound.size() * sizeof(StereoSample));
        return sound;
    }

    const std::string picture = "-f lavfi -i testsrc2=160x90:25:d=4 ";
    const std::string sound_of_beeps =
        "-f lavfi -i \"aevalsrc='0.5*sin(2764*t)*between(mod(t,1),0.5,0.7)':d=4\" ";
};

TEST_F(Hearing, AFilesSoundLiesWhereItDoesInAnExport) {
    FFMPEG(folder, picture + sound_of_beeps + "plain.mp4");
    FFMPEG(folder, picture + "-itsoffset 0.32 " + sound_of_beeps + "-ar 22050 late.mkv");
    FFMPEG(folder, "-itsoffset 0.32 " + picture + sound_of_beeps + "-fps_mode passthrough -ac 6 early.mkv");
    FFMPEG(folder, picture + sound_of_beeps + "-c:v libx264 -c:a aac part.ts");
    shell(folder, "cat part.ts part.ts > spliced.ts");
    for (const auto& [name, seconds] :
         {std::pair{"plain.mp4", 3.4}, {"late.mkv", 3.4}, {"early.mkv", 3.0}, {"spliced.ts", 7.4}}) {
        Sound expected = exported(name, "[[mute]]\nstart = 0\nend = 0.01");
        expected.resize(static_cast<size_t>(seconds * sound_rate));
        EXPECT_GE(onsets_in(expected).size(), 3U) << name;
        EXPECT_THAT(onsets_in(decoded(name, seconds)),
                    testing::Pointwise(testing::DoubleNear(0.005), onsets_in(expected)))
            << name;
    }
}

TEST_F(Hearing, WhatIsHeardUnderAMuteAndABleepIsWhatAnExportHas) {
    FFMPEG(folder, picture + "-f lavfi -i sine=300:r=48000:d=4 -c:a pcm_s16le tone.mkv");
    const Sound expected =
        exported("tone.mkv", "[[mute]]\nstart = 1\nend = 1.5\n[[mute]]\nstart = 2\nend = 2.5\ntone = true");
    decoded("tone.mkv", 3.5);
    follower.set_mutes({{{1, 1.5}}, {{2, 2.5}, true}});
    for (int64_t index = 0; index < 80; ++index) show(index);

    const auto level = [](auto sample_at, double from, double to) {
        double sum = 0;
        for (auto i = static_cast<size_t>(from * sound_rate); i < static_cast<size_t>(to * sound_rate); ++i)
            sum += std::pow(sample_at(i), 2);
        return std::sqrt(sum / ((to - from) * sound_rate));
    };
    const auto sound = [&](size_t i) { return heard.at(i).left; };
    EXPECT_EQ(level(sound, 1, 1.5), 0);
    EXPECT_NEAR(level(sound, 2, 2.5), 2900, 50);
    // What is left is the loss of the export's encoder.
    EXPECT_LT(level([&](size_t i) { return heard.at(i).left - expected.at(i).left; }, 0.5, 3), 100);
}

}  // namespace
}  // namespace framelane::test
