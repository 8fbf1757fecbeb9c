// Network inputs and devices, against servers that the tests start on loopback.
#include <fmt/format.h>

#include <csignal>
#include <utility>

#include "kernels/devices.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Clock = std::chrono::steady_clock;

class Streams : public testing::Test {
protected:
    void SetUp() override {
        FFMPEG(folder, "-f lavfi -i testsrc2=s=160x96:r=25 -frames:v 50 -c:v libx264 -g 10 -bf 0 clip.ts");
    }

    std::string response(bool with_length) const {
        const std::string body = folder.read("clip.ts");
        return fmt::format("HTTP/1.0 200 OK\r\n{}\r\n{}",
                           with_length ? fmt::format("Content-Length: {}\r\n", body.size()) : "", body);
    }

    Scratch folder;
};

TEST_F(Streams, FiniteHttpAndPipesLoseNothingAndEnd) {
    const LoopbackServer server([&](int /*connection*/) { return response(true); });
    for (const std::string& input :
         {server.url("/clip.ts"), std::string("- < <(cat clip.ts)"), std::string("<(cat clip.ts)")}) {
        const Outcome outcome =
            shell(folder, "framelane process -q -p median=radius=5 --backend cpu --results - " + input);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(lines_of(outcome.out).size(), 50) << input;
    }
}

TEST_F(Streams, ADownloadThatBreaksOffIsAFailure) {
    const LoopbackServer server(
        [&](int /*connection*/) { return response(true).substr(0, folder.read("clip.ts").size() / 2); });
    const Outcome outcome =
        shell(folder, "framelane process -p source --results r.jsonl " + server.url("/clip.ts"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("reading broke off"));
    EXPECT_THAT(folder.listing(), testing::IsSupersetOf({"r.jsonl", "r.jsonl.incomplete"}));
}

TEST_F(Streams, EndlessHttpReconnectsThroughErrorsAndSilence) {
    const LoopbackServer server([&](int connection) -> std::string {
        if (connection == 1) return "HTTP/1.0 503 Busy\r\n\r\n";
        return connection == 2 ? "" : response(false);
    });
    const auto backend = open_cpu_backend();
    std::vector<std::string> warnings;
    VideoReader reader({.name = server.url("/live"), .timeout = 300ms, .frames = 120}, *backend,
                       {.warn = [&](auto& line) { warnings.push_back(line); }}, {});
    EXPECT_TRUE(reader.info().live);
    int64_t count = 0;
    double last = -1;
    while (const SourcePointer frame = reader.next()) {
        EXPECT_EQ(frame->index, count++);
        EXPECT_GT(frame->time, std::exchange(last, frame->time));
    }
    EXPECT_EQ(count, 120);
    EXPECT_EQ(server.connections(), 5);
    EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("reconnecting"), HasSubstr("5XX"),
                                               HasSubstr("no answer in time"), HasSubstr("back after"),
                                               HasSubstr("reconnecting"), HasSubstr("back after")));
}

TEST_F(Streams, ANewReasonForAnOutageIsToldOnce) {
    const LoopbackServer server([&](int connection) {
        return connection == 0 ? response(false) : "HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n";
    });
    const Process run(folder, "exec framelane process -q -p source " + server.url("/live"));
    ASSERT_TRUE(eventually([&] { return server.connections() > 4; }));
    EXPECT_THAT(lines_of(run.err()),
                testing::ElementsAre(HasSubstr("reconnecting"), HasSubstr("Unauthorized")));
}

TEST_F(Streams, ASessionDescriptionIsALiveInput) {
    if (shell(folder, "ffmpeg -muxers | grep ' rtp '").status != 0)
        GTEST_SKIP() << "this ffmpeg cannot send RTP";
    const int port = LoopbackServer::free_port() & ~1;
    folder.write("camera.SDP",
                 fmt::format("v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=Door\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
                             "m=video {} RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n",
                             port));
    const Process camera(folder,
                         fmt::format("exec ffmpeg -v error -re -stream_loop -1 -i clip.ts -c copy -f rtp "
                                     "'rtp://127.0.0.1:{}?localaddr=127.0.0.1'",
                                     port));
    const Outcome outcome = shell(folder,
                                  "framelane process camera.SDP --input-option localaddr=127.0.0.1 -p source "
                                  "--frames 15 --summary -");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("latency_ms"));
}

TEST_F(Streams, SilenceTimesOutOrIsInterrupted) {
    const LoopbackServer server([](int /*connection*/) { return ""; });
    EXPECT_THAT(shell(folder, "framelane process --timeout 0.2 " + server.url("/")).err,
                HasSubstr("no answer in time"));
    Process waiting(folder, "exec framelane process --timeout 600 --results r.jsonl " + server.url("/"));
    ASSERT_TRUE(eventually([&] { return server.connections() == 2; }));
    waiting.signal(SIGINT);
    EXPECT_EQ(waiting.wait().status, 130);
    EXPECT_THAT(folder.listing(), testing::ElementsAre("clip.ts"));
}

TEST_F(Streams, AStalledPipeCanBeInterrupted) {
    Process run(folder,
                "mkfifo pipe; exec 3<>pipe; head -c 60000 clip.ts >&3; exec framelane process -p source "
                "--input-option probesize=2000 --results r.jsonl - <pipe");
    ASSERT_TRUE(eventually([&] { return !folder.read("r.jsonl").empty(); }));
    run.signal(SIGTERM);
    EXPECT_EQ(run.wait().status, 130);
}

TEST_F(Streams, PasswordsAppearNowhere) {
    const LoopbackServer server(
        [&](int connection) { return connection < 2 ? response(false) : "HTTP/1.0 404 Gone\r\n\r\n"; });
    const std::string url =
        fmt::format("'http://admin:hunter2@127.0.0.1:{}/live?token=hunter3&a=1'", server.port());
    for (const std::string& arguments :
         {url + " --frames 70 --results - --summary s.json", url, "clip.ts " + url}) {
        const Outcome outcome = shell(folder, "framelane process -p source --live on " + arguments);
        EXPECT_THAT(outcome.err, HasSubstr("admin:***@"));
        EXPECT_THAT(outcome.out + outcome.err + folder.read("s.json"), testing::Not(HasSubstr("hunter")));
    }
    EXPECT_THAT(folder.read("s.json"), HasSubstr("token=***&a=1"));
    EXPECT_EQ(display_name("rtsp://me:p@ss/w@camera:554/user=me&password=x&channel=1"),
              "rtsp://me:***@camera:554/user=me&password=***&channel=1");
    EXPECT_EQ(display_name("rtsp://camera:554/stream"), "rtsp://camera:554/stream");
}

TEST_F(Streams, ALocalPlaylistCannotReachTheNetwork) {
    SKIP_WITHOUT("demuxers", "sdp");
    const LoopbackServer server([&](int /*connection*/) { return response(true); });
    const auto playlist = [](const std::string& part) {
        return "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + part + "\n#EXT-X-ENDLIST\n";
    };
    folder.write("remote.m3u8", playlist(server.url("/clip.ts")));
    folder.write("remote.ffconcat", "ffconcat version 1.0\nfile " + server.url("/clip.ts") + "\n");
    folder.write("remote.sdp", playlist(server.url("/clip.ts")));
    for (const char* input : {"remote.m3u8", "remote.sdp --timeout 0.2", "- < remote.m3u8",
                              "remote.ffconcat --input-option safe=0"})
        EXPECT_EQ(shell(folder, std::string("framelane process -p source ") + input).status, 1) << input;
    EXPECT_EQ(server.connections(), 0);
    EXPECT_EQ(read_clip(folder.write("local.ffconcat", "ffconcat version 1.0\nfile clip.ts\n")).frames.size(),
              50);
}

/// Takes frames more slowly than they come, and returns how far the worst of them had fallen behind.
double worst_lag_of_slow_consumer(DecodeThread& decoder) {
    double least = 1e9, worst = 0;
    const auto start = Clock::now();
    for (int taken = 0; taken < 10 && !decoder.ended();) {
        const SourcePointer frame = decoder.take(100ms);
        if (!frame) continue;
        const double behind = std::chrono::duration<double>(Clock::now() - start).count() - frame->time;
        least = std::min(least, behind);
        worst = std::max(
            {worst, behind - least, std::chrono::duration<double>(Clock::now() - frame->decoded_at).count()});
        std::this_thread::sleep_for(300ms);
        ++taken;
    }
    return worst;
}

TEST_F(Streams, AFileCanStandInForACamera) {
    DecodeThread decoder({.name = folder / "clip.ts", .live = Live::on}, *open_cpu_backend(), {});
    EXPECT_LT(worst_lag_of_slow_consumer(decoder), 0.5);
    EXPECT_GT(decoder.dropped(), 30);
}

TEST_F(Streams, ADeviceGivesAWebcamsPixels) {
    const Clip clip = read_clip(*open_cpu_backend(),
                                {.name = "testsrc2=s=160x96,format=yuyv422", .format = "lavfi", .frames = 3});
    EXPECT_LT(mean_error(clip.frames.at(0).picture, read_clip(folder / "clip.ts").frames.at(0).picture), 8);
    EXPECT_THAT(error_of([] { read_clip("camera:99"); }), HasSubstr("no such camera"));
}

class Rtsp : public Streams {
protected:
    void SetUp() override {
        if (shell(folder, "command -v mediamtx").status != 0) {
            if (std::getenv("FRAMELANE_REQUIRE_RTSP") != nullptr) FAIL() << "mediamtx is not on the path";
            GTEST_SKIP() << "mediamtx is not on the path";
        }
        Streams::SetUp();
        FFMPEG(folder, "-i clip.ts -c copy clip.mp4");
        const int port = LoopbackServer::free_port();
        url = fmt::format("rtsp://127.0.0.1:{}/camera", port);
        folder.write("server.yml",
                     fmt::format("rtspAddress: 127.0.0.1:{}\nrtspTransports: [tcp]\nrtmp: false\nhls: "
                                 "false\nwebrtc: false\nsrt: false\n"
                                 "logDestinations: [file]\nlogFile: server.log\npaths:\n  all_others:\n",
                                 port));
        start_server();
    }

    void start_server() {
        std::filesystem::remove(folder / "server.log");
        const auto logs = [&](const char* text) {
            return eventually([&] { return folder.read("server.log").find(text) != std::string::npos; });
        };
        server.emplace(folder, "exec mediamtx server.yml");
        ASSERT_TRUE(logs("127.0.0.1")) << server->err();
        camera.emplace(
            folder,
            "exec ffmpeg -v error -re -stream_loop -1 -i clip.mp4 -c copy -rtsp_transport tcp -f rtsp " +
                url);
        ASSERT_TRUE(logs("is publishing")) << camera->err();
    }

    std::string url;
    std::optional<Process> server, camera;
};

TEST_F(Rtsp, ARunSurvivesAFrozenKilledAndRestartedServer) {
    Process run(folder, "exec framelane process -p stats --results r.jsonl -o out.mp4 " + url);
    const auto frames = [&] { return lines_of(folder.read("r.jsonl")).size(); };
    const auto flows_within = [&](std::chrono::seconds patience) {
        return eventually([&, before = frames()] { return frames() > before + 5; }, patience);
    };
    const auto outages = [&] {
        return std::ranges::count_if(lines_of(run.err()),
                                     [](auto& line) { return line.ends_with("reconnecting"); });
    };
    ASSERT_TRUE(flows_within(30s)) << run.err();

    server->signal(SIGSTOP);
    ASSERT_TRUE(eventually([&] { return outages() == 1; }, 8s));  // One time-out, not two.
    server->signal(SIGCONT);
    EXPECT_TRUE(flows_within(5s)) << run.err();

    server.reset();
    camera.reset();
    ASSERT_TRUE(eventually([&] { return outages() == 2; }));
    std::this_thread::sleep_for(4s);  // Long enough for the back-off to reach its longest.
    start_server();
    EXPECT_TRUE(flows_within(5s)) << run.err();

    run.signal(SIGINT);
    EXPECT_EQ(run.wait().status, 130);
    EXPECT_EQ(read_clip(folder / "out.mp4").frames.size(), frames());
}

TEST_F(Rtsp, ASlowChainStaysNearTheNewestFrame) {
    DecodeThread decoder({.name = url}, *open_cpu_backend(), {});
    EXPECT_LT(worst_lag_of_slow_consumer(decoder), 0.5);
    EXPECT_GT(decoder.dropped(), 30);
}

}  // namespace
}  // namespace framelane::test
