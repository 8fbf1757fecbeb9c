// The real program, through libavdevice, on stand-in cameras.
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

class Camera : public testing::Test {
protected:
    void plug_in(int number, const std::string& settings, const std::string& link = "") const {
        const std::string node = fmt::format("video{}", number);
        create_directories(folder / "dev/v4l/by-id");
        if (!link.empty()) {
            remove(folder / "dev/v4l/by-id" / link);
            create_symlink(std::filesystem::path("../..") / node, folder / "dev/v4l/by-id" / link);
        }
        rename(folder.write("draft", settings), folder / "dev" / node);
    }
    void unplug(int number) const { remove(folder / fmt::format("dev/video{}", number)); }

    static std::string command(const std::string& arguments) {
        return fmt::format(
            "exec env ASAN_OPTIONS=verify_asan_link_order=0 STAND_IN_DEV=$(pwd -P)/dev LD_PRELOAD='{}' "
            "framelane {}",
            stand_in("v4l2/libcameras.so.1").string(), arguments);
    }
    Outcome run(const std::string& arguments) const {
        return shell(folder, command("process -qy --backend cpu " + arguments));
    }

    /// The first picture.
    HostImage shoot(const std::string& arguments = "") const {
        const Outcome outcome = run("camera:0 -p source --frames 1 -o shot.png " + arguments);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.err, "");
        return read_clip(folder / "shot.png").frames.at(0).picture;
    }

    /// The stand-in's default colour, read as BT.601.
    static HostImage half_red(Size size) {
        return generate(size, 4,
                        [&](int x, int /*y*/, int c) { return c == 0 && x < size.width / 2 ? 254 : 0; });
    }

    /// Each camera of a test has a width of its own.
    std::vector<int> widths() const {
        std::vector<int> found;
        for (const std::string& line : lines_of(folder.read("r.jsonl")))
            if (line.ends_with("]}")) found.push_back(nlohmann::json::parse(line)["width"]);
        return found;
    }
    bool frames_flow() const {
        return eventually([&, before = widths().size()] { return widths().size() > before + 5; });
    }
    static bool comes_to_say(const Process& process, const std::string& text) {
        return eventually([&] { return process.err().find(text) != std::string::npos; });
    }

    Scratch folder;
};

TEST_F(Camera, FramesUnderWayOutliveAnUnplug) {
    for (const char* settings : {"format=NV12", "format=YU12", "format=YUYV", "format=NV12 row_padding=32"}) {
        SCOPED_TRACE(settings);
        remove(folder / "r.jsonl");
        remove_all(folder / "f");
        plug_in(0, settings);
        // The look-ahead of `redact` keeps frames waiting, which are read only after the camera has gone.
        Process process(
            folder,
            command("process camera:0 -y --backend cpu -p hog,track,redact --results r.jsonl -o 'f/%d.png'"));
        ASSERT_TRUE(frames_flow()) << process.err();
        unplug(0);
        ASSERT_TRUE(comes_to_say(process, "is not plugged in")) << process.err();
        plug_in(0, settings);
        ASSERT_TRUE(frames_flow()) << process.err();
        process.signal(SIGINT);
        const Outcome outcome = process.wait();
        EXPECT_EQ(outcome.status, 130) << outcome.err;
        EXPECT_THAT(outcome.err, HasSubstr("the camera was unplugged; reconnecting"));
        for (const Decoded& frame : read_clip(folder / "f/%d.png").frames)
            ASSERT_TRUE(images_near(frame.picture, half_red({160, 96}), 1)) << frame.index;
    }
}

TEST_F(Camera, AfterAnUnplugOnlyTheSameCameraIsTaken) {
    for (const char* name : {"camera:0", "/dev/video0"}) {
        SCOPED_TRACE(name);
        remove_all(folder / "dev");
        remove(folder / "r.jsonl");
        plug_in(0, "port=usb-1 size=160x96", "webcam");
        plug_in(1, "port=usb-2 size=64x48");
        Process process(folder,
                        command(fmt::format("process {} --backend cpu -p source --results r.jsonl", name)));
        ASSERT_TRUE(frames_flow()) << process.err();
        unplug(0);
        ASSERT_TRUE(comes_to_say(process, "the camera 'Webcam' is not plugged in")) << process.err();

        // Its twin takes over its link, and a stranger its number and port. It comes back in a third port.
        plug_in(1, "port=usb-2 size=64x48", "webcam");
        plug_in(0, "model=Other port=usb-1 size=96x64");
        std::this_thread::sleep_for(std::chrono::milliseconds(1500));
        plug_in(2, "port=usb-3 size=160x96", "webcam");
        ASSERT_TRUE(frames_flow()) << process.err();
        EXPECT_THAT(widths(), testing::Each(160));
    }
}

TEST_F(Camera, AnySizeAndRateOfARangeCanBeHad) {
    plug_in(0, "size=2048x1536 step=16");
    EXPECT_TRUE(images_near(shoot("--camera-size 352x288"), half_red({352, 288}), 1));
    EXPECT_EQ(shoot().size, (Size{2048, 1536}));
    EXPECT_THAT(run("camera:0 -p source --camera-size 64x48 --camera-rate 10 --frames 2 --results -").out,
                HasSubstr(R"("frame":1,"time":0.1,)"));
    const std::string range = "any size from 16x16 to 2048x1536, in steps of 16x16";
    EXPECT_THAT(run("camera:0 --camera-size 350x288").err, HasSubstr(range));
    EXPECT_THAT(shell(folder, command("devices")).out, HasSubstr(range));
}

TEST_F(Camera, AWishIsMetOrItsFailureIsSaid) {
    plug_in(0, "size=640x480 step=16 listed=0");
    EXPECT_EQ(shoot("--camera-size 320x240").size, (Size{320, 240}));
    EXPECT_EQ(shoot("--camera-size 64x48 --input-option input_format=yuyv422").size, (Size{64, 48}));
    const std::string one_frame = " -p source --frames 1 --camera-size 800x600 --camera-rate 15";
    plug_in(0, "listed=0");
    EXPECT_THAT(lines_of(run("camera:0" + one_frame).err),
                testing::ElementsAre(HasSubstr("gives 160x96, not the 800x600 of --camera-size"),
                                     HasSubstr("gives 30 fps, not the 15 of --camera-rate")));
    EXPECT_THAT(run("$SAMPLE" + one_frame).err, HasSubstr("--camera-size and --camera-rate do nothing here"));
}

TEST_F(Camera, PaddedRowsGiveThePlainPicture) {
    for (const char* format : {"YUYV", "NV12", "YU12"}) {
        plug_in(0, fmt::format("format={} row_padding=96", format));
        EXPECT_TRUE(images_near(shoot(), half_red({160, 96}), 1)) << format;
    }
}

TEST_F(Camera, OneThatGivesOnlySpoiltFramesTimesOut) {
    plug_in(0, "spoilt=1");
    const Outcome outcome = run("camera:0 -p source --timeout 0.3");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("no answer in time"));
}

TEST_F(Camera, HighDefinitionIsBt601UnlessTheDriverSaysOtherwise) {
    plug_in(0, "size=1280x720");
    EXPECT_TRUE(images_near(shoot(), half_red({1280, 720}), 1));
    plug_in(0, "size=1280x720 colorspace=3 y=63 u=102 v=240");
    EXPECT_TRUE(images_near(shoot(), half_red({1280, 720}), 1));
}

}  // namespace
}  // namespace framelane::test
