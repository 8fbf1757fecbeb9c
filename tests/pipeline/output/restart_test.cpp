// A live counter that is stopped, killed, starved of room or of its camera, and goes on.
#include <csignal>
#include <random>
#include <set>

#include "pipeline/base/assets.hpp"
#include "pipeline/base/csv.hpp"
#include "pipeline/run/headless/overload.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

class Restart : public testing::Test {
protected:
    void SetUp() override { FFMPEG(folder, "-f lavfi -i color=s=768x160:r=50:d=4 -c:v mpeg4 in.mp4"); }

    Outcome run(const std::string& arguments) const { return shell(folder, counter + arguments); }
    void succeed(const std::string& arguments) const {
        const Outcome outcome = run(arguments);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    int64_t events(const std::string& type, const std::string& direction = "") const {
        return std::ranges::count_if(json_lines(folder.read("e.jsonl")), [&](const nlohmann::json& event) {
            return event.at("type") == type && (direction.empty() || event.at("direction") == direction);
        });
    }

    void expect_totals_to_equal_events() const {
        std::array<int64_t, 9> sums{};
        std::set<std::string> keys;
        const std::vector<std::string> lines = lines_of(folder.read("t.csv"));
        for (const std::string& line : std::span(lines).subspan(1)) {
            const CsvRow row = split_fields(line, ',');
            ASSERT_EQ(row.size(), 13) << line;
            EXPECT_TRUE(keys.insert(row[0] + row[1] + row[2] + row[10]).second) << line;
            for (const int column : {3, 4, 5, 8}) sums.at(column) += std::stoll(row[column]);
        }
        EXPECT_EQ(sums[3], events("crossing", "forward"));
        EXPECT_EQ(sums[4], events("crossing", "backward"));
        EXPECT_EQ(sums[5], events("enter"));
        EXPECT_EQ(sums[8], events("leave"));
    }

    void expect_report_to_equal_events() const {
        EXPECT_THAT(folder.read("r.html"),
                    HasSubstr(fmt::format("<td>count<td>person<td>{}<td>{}\n", events("crossing", "forward"),
                                          events("crossing", "backward"))));
    }

    Scratch folder;
    std::string chain = chain_of_walks(folder, 38);
    std::string counter = "exec framelane process in.mp4 --live on --backend cpu " + chain + " ";
    std::string outputs = "--events e.jsonl --totals t.csv --report r.html ";
};

TEST_F(Restart, FiftyKillsLoseAndDoubleNothing) {
    if (shell(folder, "PATH=$PATH:/usr/sbin command -v mosquitto").status != 0)
        GTEST_SKIP() << "mosquitto is not on the path";
    const int port = LoopbackServer::free_port();
    folder.write(
        "broker.conf",
        fmt::format("listener {} 127.0.0.1\nuser root\nallow_anonymous true\nmax_queued_messages 0\n", port));
    const Process broker(folder, "PATH=$PATH:/usr/sbin exec mosquitto -c broker.conf");
    ASSERT_TRUE(eventually([&] { return broker.err().find("running") != std::string::npos; }));
    const std::string subscribe = fmt::format("exec mosquitto_sub -h 127.0.0.1 -p {} ", port);
    const std::string listen = subscribe + "-c -i listener -q 1 -t shop/events ";
    shell(folder, listen + "-E");
    const Process listener(folder, listen + ">heard");
    const std::string command =
        outputs +
        fmt::format(
            "--every 2 -o 'out/{{segment}}.mp4' --segment 1 --events mqtt://127.0.0.1:{}/shop --events - ",
            port);

    const auto segments = [&] {
        std::set<std::string> names;
        for (const std::string& name : folder.listing())
            if (name.starts_with("out/0") && name.ends_with(".mp4")) names.insert(name);
        return names;
    };
    std::set<std::string> given_out, cut_off;
    std::mt19937 random(29);
    for (int kill = 0; kill < 50; ++kill) {
        Process process(folder, counter + command + (kill % 2 == 0 ? "--resume" : ""));
        // Every fifth kill comes while the run is still taking up the last one's work.
        if (kill % 5 != 4) eventually([&] { return !process.out().empty(); });
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % (kill % 5 == 4   ? 300
                                                                          : kill % 5 == 0 ? 2500
                                                                                          : 400)));
        process.signal(SIGKILL);
        const Outcome outcome = process.wait();
        ASSERT_EQ(outcome.status, 128 + SIGKILL) << outcome.err;
        for (const std::string& line : lines_of(outcome.out)) given_out.insert(line);
        if (const auto all = segments(); !all.empty()) cut_off.insert(*all.rbegin());
    }
    ASSERT_NO_FATAL_FAILURE(succeed(command + "--frames 60"));

    for (const std::string& line : lines_of(folder.read("heard"))) given_out.insert(line);
    const std::vector<std::string> lines = lines_of(folder.read("e.jsonl"));
    const std::set<std::string> written(lines.begin(), lines.end());
    EXPECT_EQ(written.size(), lines.size());
    EXPECT_GT(given_out.size(), 100);
    for (const std::string& line : given_out) EXPECT_TRUE(written.contains(line)) << line;
    EXPECT_EQ(events("enter"), events("leave"));
    EXPECT_EQ(events("offline"), events("online"));
    expect_totals_to_equal_events();
    expect_report_to_equal_events();
    EXPECT_EQ(shell(folder, subscribe + "-C 1 -W 5 -t shop/lines/count").out,
              fmt::format("{{\"forward\":{},\"backward\":{}}}\n", events("crossing", "forward"),
                          events("crossing", "backward")));
    int finished = 0;
    for (const std::string& segment : segments()) {
        if (cut_off.contains(segment)) continue;
        ++finished;
        const Outcome played = shell(folder, "ffmpeg -v error -xerror -i " + segment + " -f null -");
        EXPECT_EQ(played.status, 0) << segment;
        EXPECT_EQ(played.err, "") << segment;
    }
    EXPECT_GT(finished, 0);
}

TEST_F(Restart, TheSameCommandAddsToEverythingAndOnlyYStartsAfresh) {
    const std::string command =
        outputs + "--every 7d --frames 40 -o 'out/{segment}.ts' --segment 10 -o whole.mkv --results r.jsonl ";
    ASSERT_NO_FATAL_FAILURE(succeed(command));
    const std::string first_events = folder.read("e.jsonl"), first_segment = folder.read("out/000001.ts");
    const Outcome again = run(command);
    ASSERT_EQ(again.status, 0) << again.err;
    EXPECT_TRUE(folder.read("e.jsonl").starts_with(first_events));
    EXPECT_EQ(folder.read("out/000001.ts"), first_segment);
    EXPECT_THAT(folder.listing(),
                testing::IsSupersetOf<testing::Matcher<std::string>>(
                    {"out/000002.ts", "whole.mkv", testing::MatchesRegex(R"(whole\.20.*\.mkv)"),
                     testing::MatchesRegex(R"(r\.20.*\.jsonl)")}));
    EXPECT_THAT(again.err, HasSubstr("whole.mkv cannot be added to"));
    EXPECT_EQ(events("offline"), 1);
    EXPECT_EQ(events("online"), 1);
    EXPECT_THAT(folder.read("r.html"), HasSubstr("was offline once"));
    expect_totals_to_equal_events();
    expect_report_to_equal_events();

    ASSERT_NO_FATAL_FAILURE(succeed(command + "-y"));
    EXPECT_EQ(events("offline"), 0);
    expect_totals_to_equal_events();
    expect_report_to_equal_events();
}

TEST_F(Restart, SeveralInputsCarryOnSharedFilesUntilThoseAreDeleted) {
    fs::copy(folder / "in.mp4", folder / "other.mp4");
    const std::string command =
        "framelane process in.mp4 other.mp4 --live on --frames 30 --every 7d " + chain + " " + outputs;
    for (const int outages : {0, 2, 4}) {
        ASSERT_EQ(shell(folder, command).status, 0);
        EXPECT_EQ(events("offline"), outages);
        expect_totals_to_equal_events();
        expect_report_to_equal_events();
    }
    ASSERT_EQ(shell(folder, "rm e.jsonl t.csv r.html && " + command).status, 0);
    EXPECT_EQ(events("offline"), 0);
    expect_report_to_equal_events();
}

TEST_F(Restart, AHalfWrittenLineIsMendedAndAWholeOneKept) {
    const std::string command = outputs + "--frames 30";
    ASSERT_NO_FATAL_FAILURE(succeed(command));
    const std::string whole = folder.read("e.jsonl"), totals = folder.read("t.csv");
    for (const std::string& text :
         {whole + R"({"type":"cross)", whole + std::string(100, '\0'), whole.substr(0, whole.size() - 1)}) {
        folder.write("e.jsonl", text);
        folder.write("t.csv", totals + "2026-03-01T08:00:00+00:00,count,per");
        ASSERT_NO_FATAL_FAILURE(succeed(command));
        EXPECT_TRUE(folder.read("e.jsonl").starts_with(whole + R"({"type":"offline")"));
        expect_totals_to_equal_events();
    }
}

TEST_F(Restart, SomebodyElsesFileIsLeftAlone) {
    for (const auto& [option, name] :
         {std::pair{"--events", "a.jsonl"}, {"--events", "a.csv"}, {"--totals", "b.csv"}}) {
        folder.write(name, "name;price\ntea;3");
        const Outcome outcome = run(fmt::format("--frames 5 {} {}", option, name));
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("cannot be added to"));
        EXPECT_EQ(folder.read(name), "name;price\ntea;3");
    }
}

TEST_F(Restart, FilesOfEarlierReleasesAreCarriedOn) {
    const fs::path released = assets_folder().parent_path() / "tests/released";
    for (const char* name : {"events.csv", "events.jsonl", "totals.csv", "report.html"})
        fs::copy(released / "0.2" / name, folder / name);
    const std::string events = folder.read("events.csv"), page = folder.read("report.html");
    // The stored period of totals is still open by this clock.
    const Outcome outcome = shell(
        folder,
        "ffmpeg -v error -i in.mp4 -c copy -f nut - 2>/dev/null | TZ=UTC framelane process - --live on " +
            chain +
            " --frames 9 --clock 2026-03-01T08:05 --events events.csv --events events.jsonl --totals "
            "totals.csv --report report.html");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(folder.read("events.csv").starts_with(events + "enter,"));
    const auto all = json_lines(folder.read("events.jsonl"));
    const auto forward = std::ranges::count(
        all, "forward", [](const nlohmann::json& event) { return event.value("direction", ""); });
    EXPECT_GT(all.size(), 6);
    const std::vector<std::string> rows = lines_of(folder.read("totals.csv"));
    ASSERT_EQ(rows.size(), 3);
    EXPECT_THAT(rows[1],
                testing::StartsWith(fmt::format("2026-03-01T08:00:00+00:00,count,person,{},", forward)));
    EXPECT_EQ(shell(folder, "cat report.20*.html").out, page);
}

TEST_F(Restart, StoredEventsWithEvidenceAreCarriedOn) {
    fs::copy(assets_folder().parent_path() / "tests/released/0.3/events.csv", folder / "events.csv");
    const std::string events = folder.read("events.csv");
    ASSERT_NO_FATAL_FAILURE(succeed("--frames 9 --events events.csv --snapshots '{time}.jpg'"));
    EXPECT_THAT(folder.read("events.csv"), testing::StartsWith(events + "enter,"));
}

TEST_F(Restart, AStoredJournalGivesBackWhatItsRunHadCounted) {
    const fs::path released = assets_folder().parent_path() / "tests/released/0.3";
    fs::copy(released / "journal", folder / ".e.jsonl.journal");
    folder.write("e.jsonl", "");
    ASSERT_NO_FATAL_FAILURE(succeed(outputs + "--frames 1"));
    EXPECT_EQ(events("crossing"),
              std::stoll(shell(folder, "grep -c crossing '" + (released / "journal").string() + "'").out));
    EXPECT_GT(events("crossing"), 0);
    expect_totals_to_equal_events();
    expect_report_to_equal_events();
}

TEST_F(Restart, AVideoFromAWebServerIsNotCountedTwice) {
    FFMPEG(folder, "-i in.mp4 -c copy -movflags +faststart web.mp4");
    const std::string video = folder.read("web.mp4");
    const LoopbackServer server([&](int /*connection*/) {
        return fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", video.size(), video);
    });
    const std::string command = "framelane process " + server.url("/web.mp4 ") + chain + " --events e.jsonl ";
    ASSERT_EQ(shell(folder, command).status, 0);
    const std::string once = folder.read("e.jsonl");
    EXPECT_THAT(shell(folder, command).err, HasSubstr("e.jsonl exists"));
    EXPECT_THAT(shell(folder, command + "--resume").err, HasSubstr("complete already"));
    EXPECT_EQ(folder.read("e.jsonl"), once);
}

TEST_F(Restart, ACameraThatIsAbsentAtFirstIsOfflineAndThenJoins) {
    FFMPEG(folder, "-i in.mp4 -frames:v 1 frame.jpg");
    const std::string picture = folder.read("frame.jpg");
    const auto send_pictures = [&](const LoopbackServer::Send& send) {
        send("HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=b\r\n\r\n");
        while (send(fmt::format("--b\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                                picture.size(), picture)))
            std::this_thread::sleep_for(std::chrono::milliseconds(40));
    };
    std::atomic<bool> is_up = false;
    const LoopbackServer door(
        [&](const std::string& /*path*/, const LoopbackServer::Send& send) { send_pictures(send); });
    const LoopbackServer yard([&](const std::string& /*path*/, const LoopbackServer::Send& send) {
        if (is_up) return send_pictures(send);
        send("HTTP/1.1 503 Starting\r\nContent-Length: 0\r\n\r\n");
    });
    Process process(folder, fmt::format("exec framelane process {} {} {} {}", yard.url("/yard"),
                                        door.url("/door"), chain, outputs));
    const auto comes_to_have = [&](const std::string& type) {
        return eventually([&] {
            return folder.read("e.jsonl").find(
                       fmt::format(R"("{}","input":"{}")", type, yard.url("/yard"))) != std::string::npos;
        });
    };
    ASSERT_TRUE(comes_to_have("offline")) << process.err();
    is_up = true;
    EXPECT_TRUE(comes_to_have("crossing")) << process.err();
    process.signal(SIGTERM);
    process.wait();
    EXPECT_EQ(events("offline"), 1);
    EXPECT_EQ(events("online"), 1);
    expect_totals_to_equal_events();
}

TEST_F(Restart, AFullDiskStopsOnlyTheOutputsOnIt) {
    FFMPEG(folder, "-f lavfi -i testsrc2=s=768x160:r=25:d=12 -c:v mpeg4 -y in.mp4");
    const Outcome outcome =
        shell(folder, "set -o pipefail; (trap '' XFSZ; ulimit -f 40; " + counter +
                          "-o 'out/{segment}.ts' --segment 2 -o whole.mkv --events -) | cat");
    EXPECT_THAT(outcome.err, HasSubstr("it waits for room"));
    EXPECT_THAT(outcome.out, HasSubstr(R"("track":38)"));
    // A limit on the size of each file leaves room for a new one.
    EXPECT_EQ(shell(folder, "ffmpeg -v quiet -i out/000002.ts -frames:v 1 -f null -").status, 0);
    EXPECT_EQ(shell(folder, "ls whole.20*.mkv && ffmpeg -v quiet -i whole.mkv -frames:v 1 -f null -").status,
              0);
}

TEST(Overload, OnlyALastingLossOfFramesIsAnEvent) {
    const auto events_for = [](double rate, const std::function<bool(int)>& is_kept) {
        Overload overload;
        std::vector<SceneEvent::Type> types;
        for (int index = 0; index < 60 * rate; ++index) {
            SourceFrame frame;
            frame.time = index / rate;
            frame.index = index;
            if (const auto event = is_kept(index) ? overload.add(frame) : std::nullopt)
                types.push_back(event->type);
        }
        return types;
    };
    using enum SceneEvent::Type;
    EXPECT_THAT(events_for(30, [](int index) { return index < 300 || index > 330; }), testing::IsEmpty());
    EXPECT_THAT(events_for(60, [](int index) { return index % 3 != 0; }), testing::IsEmpty());
    EXPECT_THAT(events_for(10, [](int index) { return index % 3 != 0; }), testing::ElementsAre(overloaded));
    EXPECT_THAT(events_for(30, [](int index) { return index > 600 || index % 4 == 0; }),
                testing::ElementsAre(overloaded, recovered));
}

}  // namespace
}  // namespace framelane::test
