// Brokers, web hooks and streaming servers, which come and go.
#include <csignal>
#include <set>

#include "tests/support/certificates.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Receivers : public testing::Test {
protected:
    /// It skips the test, or fails it if the variable is set.
    void require(const std::string& program, const char* variable) const {
        if (shell(folder, "PATH=$PATH:/usr/sbin command -v " + program).status == 0) return;
        if (std::getenv(variable) != nullptr) FAIL() << program << " is not on the path";
        GTEST_SKIP() << program << " is not on the path";
    }

    testing::AssertionResult comes_to_have(const std::string& file, const std::string& part) const {
        if (eventually([&] { return folder.read(file).find(part) != std::string::npos; }))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << file << " has only: " << folder.read(file);
    }

    Scratch folder;
    std::string process = "exec framelane process " + chain_of_walks(folder, 14) + " ";
    std::optional<Process> server;
    int port = LoopbackServer::free_port();
};

std::string http_answer(int status) {
    return fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status);
}

TEST_F(Receivers, AWebHookGetsEveryEventInOrderThoughItFailsAtTimes) {
    const auto fails = [](size_t request) { return request % 20 == 3; };
    const LoopbackServer hook([&](int request) { return http_answer(fails(request) ? 503 : 204); });
    const Outcome outcome =
        shell(folder, process + "$SAMPLE --events e.jsonl --events " + hook.url("/in?token=hushhush"));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("/***: it answers with HTTP status 503"), Not(HasSubstr("hushhush"))));
    std::string bodies;
    const std::vector<std::string> requests = hook.requests();
    for (size_t i = 0; i < requests.size(); ++i)
        if (!fails(i)) bodies += requests[i].substr(requests[i].find('{')) + "\n";
    EXPECT_EQ(bodies, folder.read("e.jsonl"));
    EXPECT_THAT(requests.at(0),
                AllOf(testing::StartsWith("POST /in?token=hushhush"), HasSubstr("application/json")));
}

TEST_F(Receivers, WhatIsRefusedIsCountedAndHoldsUpNothing) {
    const LoopbackServer hook([](int request) { return http_answer(request < 2 ? 400 : 200); });
    const Outcome outcome = shell(folder, process + "$SAMPLE --summary s.json --events " + hook.url("/in"));
    EXPECT_THAT(outcome.err, HasSubstr("2 of 42 events were not delivered"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(nlohmann::json::parse(folder.read("s.json"))["undelivered"][hook.url("/***")], 2);
}

TEST_F(Receivers, OneThatStaysAwayFailsAFileButNoLiveInput) {
    for (const std::string target : {"--events http", "--events mqtt", "-o rtsp", "-o rtmp"}) {
        const std::string command =
            fmt::format("{}$SAMPLE --frames 8 --timeout 0.2 -y -o beside.mp4 {}://me:hushhush@127.0.0.1:{}/a",
                        process, target, port);
        const Outcome file = shell(folder, command);
        EXPECT_EQ(file.status, 1) << target;
        EXPECT_THAT(file.err, AllOf(HasSubstr("me:***@127.0.0.1"), HasSubstr("gave up after 0.2 s"),
                                    Not(HasSubstr("hushhush"))));
        const Outcome live = shell(folder, command + " --live on");
        EXPECT_EQ(live.status, 0) << target;
        EXPECT_THAT(live.err, AllOf(HasSubstr("were not delivered"), Not(HasSubstr("hushhush"))));
    }
}

TEST_F(Receivers, AWebHooksPathIsMaskedHoweverPlain) {
    for (const std::string option : {"--events", "--results", "--summary"}) {
        const std::string err =
            shell(folder,
                  fmt::format("{}$SAMPLE --frames 8 --timeout 0.1 {} http://127.0.0.1:{}/hook/hushhush/door",
                              process, option, port))
                .err;
        EXPECT_THAT(err, AllOf(HasSubstr(fmt::format("{}/***", port)), Not(HasSubstr("hushhush")))) << option;
    }
}

TEST_F(Receivers, AStreamKeyIsMaskedHoweverPlain) {
    const std::string err =
        shell(folder,
              process +
                  fmt::format("$SAMPLE --frames 2 --timeout 0.1 -o rtmp://127.0.0.1:{}/live/hushhush", port))
            .err;
    EXPECT_THAT(err, AllOf(HasSubstr("/live/***"), Not(HasSubstr("hushhush"))));
}

class Mqtt : public Receivers {
protected:
    void SetUp() override { require("mosquitto", "FRAMELANE_REQUIRE_MQTT"); }

    void start_broker(const std::string& settings = "allow_anonymous true\n") {
        folder.write("broker.conf",
                     fmt::format("listener {} 127.0.0.1\nuser root\npersistence true\nlog_type all\n{}", port,
                                 settings));
        folder.write("broker.log", "");
        server.emplace(folder, "PATH=$PATH:/usr/sbin exec mosquitto -c broker.conf 2>broker.log");
        ASSERT_TRUE(comes_to_have("broker.log", "running"));
    }

    std::string subscriber(const std::string& arguments) const {
        return fmt::format("exec mosquitto_sub -h 127.0.0.1 -p {} {}", port, arguments);
    }
    std::string retained(const std::string& topic) const {
        return shell(folder, subscriber("-C 1 -W 5 -t " + topic)).out;
    }
};

TEST_F(Mqtt, NoEventIsLostOverARestartAndTheFiguresAreRetained) {
    ASSERT_NO_FATAL_FAILURE(start_broker());
    // The broker keeps a lasting session's messages until its owner is back.
    const std::string listen = subscriber("-c -i listener -q 1 -t shop/door/events");
    shell(folder, listen + " -E");
    Process run(
        folder,
        process +
            fmt::format("$SAMPLE --live on --events e.jsonl --events mqtt://127.0.0.1:{}/shop/door", port));
    ASSERT_TRUE(comes_to_have("e.jsonl", R"("track":3)"));
    EXPECT_EQ(retained("shop/door/status"), "online\n");
    server->signal(SIGTERM);
    server->wait();
    ASSERT_TRUE(comes_to_have("e.jsonl", R"("track":8)"));
    ASSERT_NO_FATAL_FAILURE(start_broker());
    const Outcome outcome = run.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("reconnecting"), HasSubstr("back after"), Not(HasSubstr("not delivered"))));

    const Process listener(folder, listen + " >heard");
    const auto set_of = [&](const std::string& file) {
        const std::vector<std::string> lines = lines_of(folder.read(file));
        return std::set(lines.begin(), lines.end());
    };
    EXPECT_TRUE(eventually([&] { return set_of("heard") == set_of("e.jsonl"); })) << folder.read("heard");
    EXPECT_EQ(retained("shop/door/status"), "offline\n");
    const auto config =
        nlohmann::json::parse(retained("homeassistant/sensor/shop_door/count_forward/config"));
    EXPECT_EQ(config["value_template"], "{{ value_json.forward }}");
    EXPECT_EQ(config["availability_topic"], "shop/door/status");
    EXPECT_EQ(retained(config["state_topic"]), "{\"forward\":7,\"backward\":7}\n");
    EXPECT_EQ(retained("shop/door/zones/zone"), "{\"occupancy\":0}\n");
}

TEST_F(Mqtt, AKilledRunShowsAsOfflineAndEachInputHasItsOwnTopics) {
    ASSERT_NO_FATAL_FAILURE(start_broker());
    Process run(folder, "ln -s $SAMPLE 'a+#.mp4'; ln -s $SAMPLE b.mp4; " + process +
                            fmt::format("'a+#.mp4' b.mp4 --live on --events mqtt://127.0.0.1:{}", port));
    for (const char* input : {"a__", "b"})
        EXPECT_EQ(retained(fmt::format("framelane/{}/status", input)), "online\n") << run.err();
    run.signal(SIGKILL);
    EXPECT_TRUE(eventually([&] { return retained("framelane/b/status") == "offline\n"; }));
}

TEST_F(Mqtt, CertificateAndPasswordAreChecked) {
    make_certificate(folder);
    shell(folder, "mosquitto_passwd -b -c passwords me 'hush@hush'");
    ASSERT_NO_FATAL_FAILURE(start_broker("certfile own.pem\nkeyfile key.pem\npassword_file passwords\n"));
    const auto send = [&](const std::string& password, const std::string& options) {
        return shell(folder,
                     process + fmt::format("$SAMPLE --frames 8 --events mqtts://me:{}@127.0.0.1:{}/a {}",
                                           password, port, options));
    };
    EXPECT_THAT(send("hush%40hush", "--timeout 1").err, HasSubstr("its certificate cannot be trusted"));
    EXPECT_THAT(send("wrong", "--timeout 1 --ca-file own.pem").err, HasSubstr("not authorised"));
    EXPECT_THAT(folder.read("broker.log"), Not(HasSubstr("a/events")));
    EXPECT_EQ(send("hush%40hush", "--ca-file own.pem").status, 0);
    EXPECT_THAT(folder.read("broker.log"), HasSubstr("a/events"));
}

TEST_F(Mqtt, EachAddressOfANameIsTried) {
    make_certificate(folder, "DNS:broker.test");
    for (const auto& [scheme, settings] :
         {std::pair{"mqtt", ""}, {"mqtts", "certfile own.pem\nkeyfile key.pem\n"}}) {
        ASSERT_NO_FATAL_FAILURE(start_broker(std::string("allow_anonymous true\n") + settings));
        const Outcome outcome = shell(
            folder, fmt::format("export LD_PRELOAD={} ASAN_OPTIONS=verify_asan_link_order=0 "
                                "STAND_IN_ADDRESSES='::1 127.0.0.2 127.0.0.3 127.0.0.1'; "
                                "{}$SAMPLE -q --frames 8 --ca-file own.pem --events {}://broker.test:{}/a",
                                stand_in("resolver/libresolver.so.1").string(), process, scheme, port));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(folder.read("broker.log"), HasSubstr("a/events"));
        server.reset();
    }
}

TEST_F(Mqtt, ADeadRunsWillComesBeforeTheNextRunsStatus) {
    ASSERT_NO_FATAL_FAILURE(start_broker());
    FFMPEG(folder, "-f lavfi -i color=s=768x64:r=1:d=200 long.mp4");
    const Process listener(folder, subscriber("-t door/status >heard"));
    ASSERT_TRUE(comes_to_have("broker.log", "SUBACK"));
    const std::string command =
        process + fmt::format("long.mp4 --live on --events mqtt://127.0.0.1:{}/door", port);
    const Process dead(folder, command);
    ASSERT_TRUE(comes_to_have("heard", "online"));
    dead.signal(SIGSTOP);
    const Process next(folder, command);
    EXPECT_TRUE(comes_to_have("heard", "online\noffline\nonline\n"));
}

TEST_F(Mqtt, TwoRunsOfOneInputEndUpConnectedSideBySide) {
    ASSERT_NO_FATAL_FAILURE(start_broker());
    FFMPEG(folder, "-f lavfi -i color=s=768x64:r=5:d=200 long.mp4");
    const std::string command =
        process + fmt::format("long.mp4 --live on --events mqtt://127.0.0.1:{}/door", port);
    const Process first(folder, command), second(folder, command);
    EXPECT_TRUE(eventually([&] {
        return lines_of(shell(folder, "grep -o ' as framelane[0-9a-f]*' broker.log | sort -u").out).size() >
               1;
    })) << folder.read("broker.log");
}

class Streaming : public Receivers {
protected:
    void SetUp() override {
        require("mediamtx", "FRAMELANE_REQUIRE_RTSP");
        if (IsSkipped() || HasFatalFailure()) return;
        FFMPEG(folder, "-f lavfi -i testsrc2=160x96:10:d=40 -f lavfi -i sine=d=40 -c:a aac in.mp4");
        process = "exec framelane process -p source in.mp4 ";
    }

    void start_server(const std::string& settings = "") {
        folder.write("server.yml", fmt::format("rtspAddress: 127.0.0.1:{}\nrtspTransports: "
                                               "[tcp]\nrtmpAddress: 127.0.0.1:{}\nsrtAddress: 127.0.0.1:{}\n"
                                               "hls: false\nwebrtc: false\nlogDestinations: [file]\nlogFile: "
                                               "server.log\n{}paths:\n  all_others:\n",
                                               port, rtmp_port, port, settings));
        folder.write("server.log", "");
        server.emplace(folder, "exec mediamtx server.yml");
        ASSERT_TRUE(comes_to_have("server.log", "[SRT]"));
    }

    /// Waits for the path to be published, and then plays a second of it.
    void expect_to_play(const std::string& path) const {
        ASSERT_TRUE(comes_to_have("server.log", "is publishing to path '" + path + "'"));
        const Outcome played =
            shell(folder, fmt::format("ffmpeg -v error -y -rtsp_transport tcp -i rtsp://127.0.0.1:{}/{} -map "
                                      "0:v -map 0:a -frames:v 5 played.mkv",
                                      port, path));
        ASSERT_EQ(played.status, 0) << path << played.err;
        EXPECT_EQ(read_clip(folder / "played.mkv").frames.at(0).picture.size, (Size{160, 96}));
    }

    int rtmp_port = LoopbackServer::free_port();
};

TEST_F(Streaming, EachKindComesBackAfterARestartAndAFileBesideThemHasEveryFrame) {
    ASSERT_NO_FATAL_FAILURE(start_server());
    std::vector<std::string> paths{"a", "b"};
    std::string outputs = fmt::format("-o rtsp://127.0.0.1:{}/a -o rtmp://127.0.0.1:{}/b", port, rtmp_port);
    if (ffmpeg_has_protocol("srt")) {
        paths.emplace_back("c");
        outputs += fmt::format(" -o 'srt://127.0.0.1:{}?streamid=publish:c'", port);
    }
    Process run(folder, process + "--live on -o beside.mp4 --summary s.json " + outputs);
    for (const std::string& path : paths)
        ASSERT_TRUE(comes_to_have("server.log", "is publishing to path '" + path + "'")) << run.err();
    server->signal(SIGINT);
    server->wait();
    ASSERT_TRUE(eventually([&] { return run.err().find("reconnecting") != std::string::npos; }));
    ASSERT_NO_FATAL_FAILURE(start_server());
    const auto publishers = [&] {
        return std::ranges::count_if(lines_of(folder.read("server.log")), [](const std::string& line) {
            return line.find("is publishing") != std::string::npos;
        });
    };
    EXPECT_TRUE(eventually([&] { return publishers() == std::ssize(paths); }, std::chrono::seconds(5)))
        << run.err();
    for (const std::string& path : paths) expect_to_play(path);
    run.signal(SIGINT);
    run.wait();
    const auto summary = nlohmann::json::parse(folder.read("s.json"));
    EXPECT_EQ(summary["dropped"], 0);
    EXPECT_EQ(summary["frames"], read_clip(folder / "beside.mp4").frames.size());
}

TEST_F(Streaming, CertificatesAreChecked) {
    make_certificate(folder);
    const int secure = LoopbackServer::free_port();
    const int secure_rtmp = LoopbackServer::free_port();
    ASSERT_NO_FATAL_FAILURE(
        start_server(fmt::format("rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{}\nrtspServerKey: "
                                 "key.pem\nrtspServerCert: own.pem\n"
                                 "rtmpEncryption: optional\nrtmpsAddress: 127.0.0.1:{}\nrtmpServerKey: "
                                 "key.pem\nrtmpServerCert: own.pem\n",
                                 secure, secure_rtmp)));
    for (const std::string& url : {fmt::format("rtsps://127.0.0.1:{}/a", secure),
                                   fmt::format("rtmps://127.0.0.1:{}/b", secure_rtmp)}) {
        EXPECT_THAT(shell(folder, process + "--frames 5 --timeout 0.5 -o " + url).err,
                    HasSubstr("cannot be trusted"));
        const Outcome trusted = shell(folder, process + "--frames 5 --ca-file own.pem -o " + url);
        EXPECT_EQ(trusted.status, 0) << trusted.err;
    }
    const std::string camera = fmt::format("rtsps://127.0.0.1:{}/camera", secure);
    const Process sender(folder, process + "--live on --ca-file own.pem -o " + camera);
    ASSERT_TRUE(comes_to_have("server.log", "is publishing to path 'camera'"));
    for (const std::string trust : {"--no-strict-tls", "--input-option ca_file=own.pem"}) {
        const Outcome read =
            shell(folder, fmt::format("framelane process {} -p source --frames 2 {}", camera, trust));
        EXPECT_EQ(read.status, 0) << read.err;
        EXPECT_EQ(read.err.find("cannot be trusted") != std::string::npos, trust == "--no-strict-tls")
            << read.err;
    }
    EXPECT_THAT(
        shell(folder, fmt::format("exec framelane process $SAMPLE --frames 8 -p import=file=walks.csv,count "
                                  "--timeout 0.5 --events https://127.0.0.1:{}/",
                                  secure))
            .err,
        HasSubstr("cannot be trusted"));
}

TEST_F(Receivers, AFileGoesOverUdpWholeAndWithoutBFrames) {
    const std::string address = fmt::format("udp://127.0.0.1:{}?localaddr=127.0.0.1", port);
    Process listener(folder,
                     "exec ffmpeg -v debug -f mpegts -i '" + address + "&timeout=3000000' -c copy heard.ts");
    ASSERT_TRUE(eventually([&] { return listener.err().find("udp @") != std::string::npos; }))
        << listener.err();
    ASSERT_EQ(shell(folder, process + "$SAMPLE --frames 15 -o '" + address + "'").status, 0);
    listener.wait();
    EXPECT_EQ(read_clip(folder / "heard.ts").frames.size(), 15U);
    EXPECT_THAT(shell(folder, "ffprobe -show_entries frame=pict_type heard.ts").out,
                AllOf(HasSubstr("pict_type=P"), Not(HasSubstr("pict_type=B"))));
}

TEST_F(Receivers, AProtocolThatFfmpegLacksIsAnErrorAtOnce) {
    EXPECT_THAT(shell(folder, process + "nosuch://127.0.0.1/a").err, HasSubstr("has no protocol 'nosuch'"));
    if (ffmpeg_has_protocol("srt")) GTEST_SKIP() << "this FFmpeg has every protocol that we send with";
    const Outcome outcome =
        shell(folder, process + fmt::format("$SAMPLE --live on -o srt://127.0.0.1:{}", port));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("has no protocol 'srt'"), Not(HasSubstr("reconnecting"))));
}

}  // namespace
}  // namespace framelane::test
