// Video through FFmpeg's NVENC code into a stand-in driver. With a GPU the frames are really on it; without
// one, the CPU backend poses as one, and CUDA's driver is a stand-in too.
#include <dlfcn.h>
#include <fmt/format.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/libav/hardware_codecs.hpp"
#include "pipeline/run/headless/run.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PosingAsGpu : public cpu::CpuBackend {
public:
    /// A picture is copied as one block only on its way from the host or to it.
    static inline std::atomic<int> copies_of_pictures = 0;

    PosingAsGpu() : CpuBackend(std::move(dynamic_cast<CpuBackend&>(*open_cpu_backend()))) {}

    std::optional<CudaHandles> cuda_handles() const override {
        return CudaHandles{0, &copies_of_pictures, nullptr, [] { return size_t{1} << 30; }};
    }
    std::unique_ptr<Backend> fork() const override { return std::make_unique<PosingAsGpu>(); }

    using CpuBackend::copy;
    void copy(const void* src, void* dst, size_t bytes) override {
        if (bytes >= size_t{768} * 576) ++copies_of_pictures;
        CpuBackend::copy(src, dst, bytes);
    }
};

/// It comes first, because the stand-in stays once it is loaded.
TEST(NvencLibrary, ItsAbsenceNamesItsPackage) {
    // Loading a driver's real library here would keep the stand-in from the tests that follow.
    if (driver_cuda_version() > 0 || !ffmpeg_has("encoders", "h264_nvenc") ||
        dlopen("libnvidia-encode.so.1", RTLD_LAZY) != nullptr ||
        dlopen(stand_in("cuda/libcuda.so.1").c_str(), RTLD_NOW) == nullptr)
        GTEST_SKIP() << "it needs an FFmpeg with NVENC, on a machine without NVIDIA's driver";
    EXPECT_THAT(error_of([] { nvenc_codecs(PosingAsGpu().cuda_handles().value()); }),
                HasSubstr("libnvidia-encode1"));
}

class Nvenc : public testing::Test {
protected:
    /// Whoever asks for a library by its name afterwards gets this one.
    static bool load(const std::string& path) { return dlopen(stand_in(path).c_str(), RTLD_NOW) != nullptr; }

    void SetUp() override {
        if (shell(folder, "ffmpeg -encoders | grep h264_nvenc").status != 0 ||
            !load("nvenc/libnvidia-encode.so.1"))
            GTEST_SKIP()
                << "FFmpeg has no NVENC, or the stand-in was not built for want of ffnvcodec's headers";
        try {
            backend = open_cuda_backend();
        } catch (const Error& error) {
            ASSERT_EQ(std::getenv("FRAMELANE_REQUIRE_GPU"), nullptr) << error.what();
            ASSERT_TRUE(load("cuda/libcuda.so.1"));
            backend = std::make_unique<PosingAsGpu>();
        }
        setenv("STAND_IN_NVENC_LOG", (folder / "sessions").c_str(), 1);
        for (const char* setting : {"STAND_IN_NVENC_SESSIONS", "STAND_IN_NVENC_REFUSAL",
                                    "STAND_IN_NVENC_IS_OLD", "STAND_IN_NVENC_HAS_HEVC"})
            unsetenv(setting);
    }

    /// Returns what was written.
    std::vector<Decoded> write(SinkSettings pictures, const std::string& chain = "source") {
        pictures.path = folder / pictures.path;
        framelane::Run({input, parse_chain(chain), {.sinks = {pictures}}}, *backend,
                       {{.note = [&](const std::string& line) { notes.push_back(line); }}})
            .wait();
        return read_clip(pictures.path).frames;
    }

    void expect_equal(const std::vector<Decoded>& written, const std::vector<Decoded>& expected) const {
        ASSERT_EQ(written.size(), expected.size());
        for (size_t i = 0; i < written.size(); ++i) {
            EXPECT_NEAR(written[i].time, expected[i].time, 1e-3) << i;
            EXPECT_LT(mean_error(written[i].picture, expected[i].picture), 4) << i;
        }
    }

    Scratch folder;
    std::unique_ptr<Backend> backend;
    InputSettings input{
        .name = assets_folder() / "sample.mp4", .decoder = DecoderChoice::software, .frames = 23};
    std::vector<std::string> notes;
};

TEST_F(Nvenc, EveryContainerGetsEveryFrameAtItsTime) {
    const auto expected = read_clip(*open_cpu_backend(), input).frames;
    for (const char* name : {"v.mp4", "v.mov", "v.mkv", "v.ts", "v.avi"}) {
        SCOPED_TRACE(name);
        expect_equal(write({name}), expected);
    }
    EXPECT_THAT(notes, ElementsAre());
    EXPECT_THAT(lines_of(folder.read("sessions")).at(0), HasSubstr("b_frames=3"));
}

TEST_F(Nvenc, AVariableRateKeepsItsTimes) {
    FFMPEG(folder,
           "-i $SAMPLE -frames:v 23 -vf 'setpts=(N+N*N/8)/50/TB' -enc_time_base 1:1000 -fps_mode passthrough "
           "-c:v "
           "ffv1 in.mkv");
    input.name = folder / "in.mkv";
    expect_equal(write({"v.mp4"}), read_clip(input.name).frames);
    EXPECT_THAT(folder.read("sessions"), HasSubstr("b_frames=3"));
}

TEST_F(Nvenc, FramesStayOnTheirCardAndQualityHasNoCap) {
    PosingAsGpu::copies_of_pictures = 0;
    write({.path = "v.mp4", .values = {{{"no_overlay", {"true"}}}}}, "hog");
    // Each frame comes from the software decoder, and none goes back.
    EXPECT_LE(PosingAsGpu::copies_of_pictures, 23);
    EXPECT_THAT(
        folder.read("sessions"),
        HasSubstr(fmt::format("context={} from_device=23 from_host=0 profile=high rate_control=constqp",
                              backend->cuda_handles()->context)));
}

TEST_F(Nvenc, TenBitsReachTheCardAsHevc) {
    SKIP_WITHOUT("encoders", "libx265");
    FFMPEG(folder, "-i $SAMPLE -frames:v 6 -vf scale=256:192,format=yuv420p10le -c:v ffv1 in.mkv");
    input.name = folder / "in.mkv";
    setenv("STAND_IN_NVENC_HAS_HEVC", "1", 1);
    expect_equal(write({.path = "v.ts", .values = {{{"pixel_format", {"source"}}}}}),
                 read_clip(input.name).frames);
    EXPECT_THAT(folder.read("sessions"), HasSubstr("from_device=6 from_host=0"));
    EXPECT_THAT(shell(folder, "ffprobe v.ts").err, HasSubstr("hevc (Main 10)"));
}

TEST_F(Nvenc, OutputsAlikeShareOneSession) {
    const auto expected = read_clip(*open_cpu_backend(), input).frames;
    const OutputSettings output{{{folder / "a.mp4"},
                                 {folder / "b.ts"},
                                 {.path = folder / "c{segment}.mkv", .values = {{{"segment", {"1.5"}}}}}}};
    framelane::Run({input, parse_chain("source"), output}, *backend).wait();
    EXPECT_THAT(lines_of(folder.read("sessions")), ElementsAre(HasSubstr("from_device=23")));
    expect_equal(read_clip(folder / "b.ts").frames, expected);
    expect_equal(read_clip(folder / "c000001.mkv").frames, {expected.begin(), expected.begin() + 15});
    EXPECT_EQ(read_clip(folder / "c000002.mkv").frames.size(), 8U);
}

TEST_F(Nvenc, SeveralSessionsShareAFileAsFarAsTheCardAllows) {
    input.frames = 70;
    const auto expected = read_clip(*open_cpu_backend(), input).frames;
    expect_equal(write({.path = "three.mp4", .values = {{{"encoders", {"3"}}}}}), expected);
    EXPECT_THAT(lines_of(folder.read("sessions")),
                testing::UnorderedElementsAre(HasSubstr("from_device=30"), HasSubstr("from_device=20"),
                                              HasSubstr("from_device=20")));
    setenv("STAND_IN_NVENC_SESSIONS", "2", 1);
    expect_equal(write({.path = "two.mp4", .values = {{{"encoders", {"3"}}}}}), expected);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("going on with 2 of 3 encoders")));
}

TEST_F(Nvenc, DetectionsAreDrawn) {
    input.frames = 3;
    const auto drawn = write({"drawn.mp4"}, "hog"),
               plain = write({.path = "plain.mp4", .values = {{{"no_overlay", {"true"}}}}}, "hog"),
               exact = write({"exact%d.png"}, "hog");
    EXPECT_LT(mean_error(drawn.at(0).picture, exact.at(0).picture) + 0.2,
              mean_error(plain.at(0).picture, exact.at(0).picture));
}

TEST_F(Nvenc, AFileHoldsBackUnderASecondAndALiveInputNothing) {
    write({"file.mp4"});
    input.live = Live::on;
    input.frames = 8;
    write({"live.mp4"});
    EXPECT_THAT(lines_of(folder.read("sessions")),
                ElementsAre(testing::ContainsRegex("held=[1-9]$"), testing::EndsWith("b_frames=0 held=0")));
}

TEST_F(Nvenc, AFallbackSaysWhy) {
    input.frames = 2;
    EXPECT_EQ(write({"wide.mp4"}, "resize=width=4200:height=64").size(), 2);
    setenv("STAND_IN_NVENC_SESSIONS", "0", 1);
    EXPECT_EQ(write({"busy.mp4"}).size(), 2);
    EXPECT_THAT(notes,
                ElementsAre(HasSubstr("with libx264, because NVENC does not open: Width 4200 exceeds 4096"),
                            HasSubstr("no further encoding session")));
}

TEST_F(Nvenc, EachRefusalOfTheDriverIsPutInPlainWords) {
    const auto reason = [&] { return error_of([&] { nvenc_codecs(backend->cuda_handles().value()); }); };
    constexpr const char *no_encode_device = "1", *unsupported_device = "2", *incompatible_client_key = "21";
    for (const auto& [status, words] : {std::pair{no_encode_device, "has no encoder"},
                                        {unsupported_device, "has no encoder"},
                                        {incompatible_client_key, "no further encoding session"}}) {
        setenv("STAND_IN_NVENC_REFUSAL", status, 1);
        EXPECT_THAT(reason(), HasSubstr(words)) << status;
    }
    setenv("STAND_IN_NVENC_IS_OLD", "1", 1);
    EXPECT_THAT(reason(), HasSubstr("the driver is too old for this FFmpeg. The minimum"));
}

TEST_F(Nvenc, AStreamHasNoBFrames) {
    input.frames = 3;
    const std::string address =
        fmt::format("udp://127.0.0.1:{}?localaddr=127.0.0.1", LoopbackServer::free_port());
    framelane::Run({input, parse_chain("source"), {.sinks = {{address}}}}, *backend).wait();
    EXPECT_THAT(folder.read("sessions"), HasSubstr("b_frames=0"));
}

TEST_F(Nvenc, HevcsOptionsAreAcceptedBeforeTheCardRefusesTheCodec) {
    if (shell(folder, "ffmpeg -encoders | grep -c 'hevc_nvenc\\|libx265'").out != "2\n")
        GTEST_SKIP() << "this FFmpeg does not encode HEVC";
    input.frames = 2;
    EXPECT_EQ(write({.path = "v.mp4", .values = {{{"codec", {"hevc"}}}}}).size(), 2);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("this card does not encode that codec")));
}

}  // namespace
}  // namespace framelane::test
