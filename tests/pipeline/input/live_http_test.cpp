// Live playlists and MJPEG cameras, against servers on loopback.
#include <fmt/format.h>

#include <numeric>

#include "kernels/devices.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// Segments of 2 s appear in real time, three of them at once. A frame's brightness is its number.
class LiveHls : public testing::Test {
protected:
    static constexpr int segments = 6, frames_per_segment = 40;

    void SetUp() override {
        SKIP_WITHOUT("demuxers", "hls");
        FFMPEG(folder,
               "-f lavfi -i 'color=s=64x48:r=20:d=12,format=yuv420p,geq=N:128:128,setparams=range=pc' -c:v "
               "libx264 -qp 1 -g 40 "
               "-color_range pc "
               "-sc_threshold 0 -f segment -segment_time 2 %d.ts");
        server.emplace([this, began = std::chrono::steady_clock::now()](const std::string& path,
                                                                        const LoopbackServer::Send& send) {
            const auto age = std::chrono::steady_clock::now() - began;
            if (age >= 1s && age < 1s + outage) return void(send("HTTP/1.0 503 Busy\r\n\r\n"));
            const std::string body = path.ends_with(".ts") ? folder.read(path.substr(1))
                                                           : playlist(3 + static_cast<int>(age / 2s));
            send(fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
        });
    }

    static std::string playlist(int count) {
        std::string text = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n";
        for (int i = 0; i < std::min(count, segments); ++i) text += fmt::format("#EXTINF:2,\n{}.ts\n", i);
        return count >= segments ? text + "#EXT-X-ENDLIST\n" : text;
    }

    /// Takes `work` for each frame. Returns the numbers that the frames show.
    std::vector<int> watch(std::chrono::milliseconds work) {
        const auto backend = open_cpu_backend();
        DecodeThread decoder({.name = server->url("/live.m3u8"), .timeout = 500ms}, *backend,
                             {.warn = [&](const std::string& line) { warnings.push_back(line); }});
        EXPECT_TRUE(decoder.info().live);
        std::vector<int> numbers;
        while (!decoder.ended())
            if (const SourcePointer frame = decoder.take(100ms)) {
                numbers.push_back(download(*backend, Frame(frame).luma(*backend)).at(9, 9));
                EXPECT_NEAR(frame->time, numbers.back() / 20.0, 1e-3);
                std::this_thread::sleep_for(work);
            }
        decoder.rethrow_failure();
        return numbers;
    }

    static std::vector<int> every_frame() {
        std::vector<int> numbers(size_t{segments} * frames_per_segment);
        std::iota(numbers.begin(), numbers.end(), 0);
        return numbers;
    }

    Scratch folder;
    std::chrono::milliseconds outage{0};
    std::vector<std::string> warnings;
    std::optional<LoopbackServer> server;
};

TEST_F(LiveHls, BurstsAndPausesLoseAndRepeatNothing) {
    EXPECT_EQ(watch(10ms), every_frame());
    EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(LiveHls, NorDoesANewConnection) {
    outage = 2s;
    EXPECT_EQ(watch(10ms), every_frame());
    EXPECT_THAT(warnings, testing::Contains(HasSubstr("back after")));
}

TEST_F(LiveHls, AChainThatIsTooSlowStillDropsFrames) {
    const std::vector<int> numbers = watch(200ms);
    EXPECT_LT(numbers.size(), every_frame().size() / 2);
    EXPECT_TRUE(std::ranges::is_sorted(numbers));
    EXPECT_EQ(numbers.back(), every_frame().back());
}

TEST(MjpegCamera, FramesHaveTheTimesOfTheirArrival) {
    SKIP_WITHOUT("demuxers", "mpjpeg");
    const Scratch folder;
    FFMPEG(folder, "-i $SAMPLE -frames:v 1 -s 320x240 frame.jpg");
    const std::string jpeg = folder.read("frame.jpg");
    const LoopbackServer server([&](const std::string& /*path*/, const LoopbackServer::Send& send) {
        send("HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=cut\r\n\r\n");
        const std::string part = fmt::format(
            "--cut\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n", jpeg.size(), jpeg);
        for (auto due = std::chrono::steady_clock::now(); send(part);)
            std::this_thread::sleep_until(due += 200ms);
    });
    const auto backend = open_cpu_backend();
    VideoReader reader({.name = server.url("/video"), .frames = 10}, *backend, {}, {});
    EXPECT_NEAR(reader.info().frame_rate, 5, 1);
    int count = 0;
    while (const SourcePointer frame = reader.next()) EXPECT_NEAR(frame->time, 0.2 * count++, 0.09);
    EXPECT_EQ(count, 10);
}

}  // namespace
}  // namespace framelane::test
