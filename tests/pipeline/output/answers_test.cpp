// Events, totals and reports in files.
#include <csignal>

#include "pipeline/base/clock_time.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/output/report/page.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Answers : public testing::Test {
protected:
    Outcome process(const std::string& arguments) const {
        return shell(
            folder,
            "ln -sf $SAMPLE a.mp4; ln -sf $SAMPLE b.mp4; TZ=CET-1CEST,M3.5.0,M10.5.0/3 framelane process " +
                arguments);
    }

    Scratch folder;
    std::string chain = chain_of_walks(folder, 15);
};

TEST_F(Answers, EventsTotalsReportAndSummaryAgree) {
    const Outcome outcome = process(
        "a.mp4 -q --frames 76 --events - --events e.csv --totals t.csv --every 4s --report r.html --summary "
        "s.json " +
        chain);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto events = json_lines(outcome.out);
    ASSERT_EQ(events.size(), 44U);
    EXPECT_EQ(
        events[1],
        nlohmann::json::parse(
            R"({"type":"crossing","input":"a.mp4","stage":"count","frame":6,"time":0.6,"track":1,"label":"person","direction":"forward","version":1,
                "box":{"x":380,"y":100,"width":20,"height":50}})"));
    EXPECT_EQ(events.back()["cut_short"], true);
    EXPECT_EQ(lines_of(folder.read("e.csv")).at(3), "leave,a.mp4,zone,8,0.8,,1,person,,0.4,,,,1");
    EXPECT_THAT(
        lines_of(folder.read("t.csv")),
        ElementsAre(StartsWith("start,stage,label,forward,backward,entered,peak,mean_seconds,"),
                    "0,count,person,4,3,0,0,,0,40,a.mp4,,1", "0,zone,person,0,0,8,1,0.4,7,40,a.mp4,,1",
                    "4,count,person,3,4,0,0,,0,36,a.mp4,,1", "4,zone,person,0,0,7,1,0.375,8,36,a.mp4,,1"));
    const auto summary = nlohmann::json::parse(folder.read("s.json"));
    EXPECT_EQ(summary["count"].dump(), R"({"backward":7,"forward":7})");
    EXPECT_EQ(summary["zone"].dump(), R"({"entered":15,"mean_seconds":0.387,"peak":1})");
    EXPECT_THAT(folder.read("r.html"), testing::AllOf(HasSubstr("<td>count<td>person<td>7<td>7"),
                                                      HasSubstr("<td>zone<td>person<td>15<td>1<td>0.4 s"),
                                                      HasSubstr("data:image/jpeg;base64,/9j/"),
                                                      Not(HasSubstr("http:")), Not(HasSubstr("<script"))));
}

TEST_F(Answers, PeriodsFollowTheLocalClockThroughTheEndOfSummerTime) {
    const auto starts = [&](const std::string& every) {
        return process("a.mp4 -q --clock 2026-10-25T00:59:56Z --totals - --every " + every + " " + chain +
                       " | grep ,count, | cut -d, -f1")
            .out;
    };
    EXPECT_EQ(starts("1h"), "2026-10-25T02:00:00+02:00\n2026-10-25T02:00:00+01:00\n");
    EXPECT_EQ(starts("1d"), "2026-10-25T00:00:00+02:00\n");
}

TEST_F(Answers, AFileHasTheClockThatItStatesOrTheUserDoes) {
    FFMPEG(folder, "-i $SAMPLE -c copy -metadata creation_time=2026-01-05T07:00:00Z dated.mp4");
    const auto first_clock = [&](const std::string& arguments) {
        return json_lines(process(arguments + " -q --events - " + chain).out).at(0).value("clock", "none");
    };
    EXPECT_EQ(first_clock("dated.mp4"), "2026-01-05T08:00:00.400000+01:00");
    EXPECT_EQ(first_clock("dated.mp4 --clock '2026-07-01 12:30'"), "2026-07-01T12:30:00.400000+02:00");
    EXPECT_EQ(first_clock("a.mp4"), "none");
}

TEST_F(Answers, SeveralInputsShareOneOfEachAlsoWhenResumed) {
    const std::string batch =
        "a.mp4 b.mp4 --events e.csv --totals t.csv --report r.html --results '{name}.jsonl' --resume " +
        chain;
    for (int run = 0; run < 2; ++run) {
        ASSERT_EQ(process(batch).status, 0);
        EXPECT_EQ(lines_of(folder.read("e.csv")).size(), 1 + 2 * 45U);
        EXPECT_EQ(lines_of(folder.read("t.csv")).size(), 1 + 2 * 2U);
        EXPECT_THAT(folder.read("r.html"), HasSubstr("<td>count<td>person<td>16<td>14"));
        EXPECT_THAT(folder.listing(), Not(testing::Contains(testing::EndsWith(".incomplete"))));
    }
    EXPECT_THAT(process("a.mp4 b.mp4 --totals t.csv " + chain).err, HasSubstr("t.csv exists"));
    EXPECT_EQ(process("a.mp4 b.mp4 -y --totals walks.csv " + chain).status, 2);
    EXPECT_EQ(process("a.mp4 missing.mp4 -y --totals t.csv " + chain).status, 1);
    EXPECT_TRUE(exists(folder / "t.csv.incomplete"));
}

TEST_F(Answers, UsersTextStaysText) {
    chain = chain_of_walks(folder, 2, "=1+<b>");
    ASSERT_EQ(shell(folder,
                    "ln -s $SAMPLE '@<i>.mp4'; framelane process '@<i>.mp4' --events e.csv --totals t.csv "
                    "--report r.html " +
                        chain)
                  .status,
              0);
    for (const char* table : {"e.csv", "t.csv"})
        EXPECT_THAT(folder.read(table), testing::AllOf(HasSubstr(",'=1+<b>,"), HasSubstr(",'@<i>.mp4,")));
    EXPECT_THAT(folder.read("r.html"),
                testing::AllOf(HasSubstr("=1+&#60;b&#62;"), Not(HasSubstr("<b>")), Not(HasSubstr("<i>"))));
}

TEST_F(Answers, WhatWouldSurpriseIsSaid) {
    const std::string zone = "a.mp4 -p \"import=file=walks.csv,zone=polygon='0 0 200 0 200 576 0 576'";
    EXPECT_THAT(process(zone + ":keep=inside,count=x1=390:x2=390:y2=576\"").err,
                HasSubstr("count: nothing is counted, because a zone"));
    EXPECT_THAT(process(zone + ",count=x1=390:x2=390:y2=576\"").err, Not(HasSubstr("warning")));
    EXPECT_THAT(process("a.mp4 --results r.csv " + chain).err,
                HasSubstr("r.csv holds only boxes; for what zone reports, add --totals"));
    EXPECT_THAT(process("a.mp4 -p gray --totals t.csv").err, HasSubstr("the chain has no line or zone"));
    EXPECT_THAT(process("a.mp4 --frames 2 -p zone,track --events -").err, HasSubstr("put it after track"));
    for (const char* wrong : {"--every 1m", "--totals t.xlsx", "--totals u.csv --every 5x",
                              "--events ftp://127.0.0.1/e", "--report -", "--clock 2026-02-30T08:00",
                              "--events mqtt://127.0.0.1/a/+", "--events 'mqtt://127.0.0.1/#'"})
        EXPECT_EQ(process(std::string("a.mp4 ") + wrong).status, 2) << wrong;
}

TEST_F(Answers, ASilentCameraGetsItsFramesFlushedAndAnOutageIsTold) {
    FFMPEG(folder, "-i $SAMPLE -frames:v 10 -vf scale=128:96 -bf 0 clip.ts");
    const std::string answer = "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + folder.read("clip.ts");
    std::atomic<bool> is_up = true;
    const LoopbackServer camera(
        [&](int /*connection*/) { return is_up.exchange(false) ? answer : "HTTP/1.1 503 Busy\r\n\r\n"; });
    Process run(folder,
                "exec framelane process -p track=prompt=false,count --results r.jsonl --events e.jsonl "
                "--totals t.csv --every 1s --summary s.json " +
                    camera.url("/a.ts"));
    ASSERT_TRUE(eventually([&] {
        return lines_of(folder.read("t.csv")).size() > 1 && !folder.read("e.jsonl").empty();
    })) << run.err();
    EXPECT_EQ(json_lines(folder.read("r.jsonl")).back()["frame"], 9);
    is_up = true;
    ASSERT_TRUE(eventually([&] { return lines_of(folder.read("e.jsonl")).size() >= 2; })) << run.err();
    run.signal(SIGINT);
    run.wait();
    const auto events = json_lines(folder.read("e.jsonl"));
    EXPECT_EQ(events[0]["type"], "offline");
    EXPECT_EQ(events[1]["type"], "online");
    EXPECT_LT(parse_clock_time(events[0]["clock"].get<std::string>()).value(),
              parse_clock_time(events[1]["clock"].get<std::string>()).value());
}

TEST(ReportHistory, AMonthBecomesDaysAndLosesNothing) {
    report::History history(1);
    const std::array counter_states{CounterState{.stage_id = "door"}};
    for (int minute = 0; minute < 30 * 1440; ++minute) {
        if (minute / 1440 == 3) continue;
        history.add({.time = 60.0 * minute, .duration = 60}, counter_states);
        history.add({.type = SceneEvent::Type::crossing,
                     .is_forward = true,
                     .stage_id = "door",
                     .time = 60.0 * minute});
    }
    EXPECT_EQ(history.period(), 86400);
    EXPECT_EQ(history.periods().size(), 29U);
    for (const auto& [day, totals] : history.periods())
        EXPECT_EQ(totals.find("door")->all.forward, 1440) << day;
    EXPECT_THAT(report::section_for("x", history, "").html, HasSubstr("no video"));
}

TEST(TypedAmounts, AreReadAsPeopleWriteThem) {
    for (const char* text : {"90", "90s", "1.5m", " 1.5 MIN ", "1:30", "0.025h"})
        EXPECT_DOUBLE_EQ(parse_duration(text), 90) << text;
    for (const char* text : {"4M", "4m", "4000k", "4000000"})
        EXPECT_EQ(parse_bit_rate(text), 4'000'000) << text;
    for (const char* text : {"", "0", "-1m", "m", "500ms", "1e99"}) {
        EXPECT_THAT(error_of([&] { parse_duration(text); }), HasSubstr("is not a length")) << text;
        EXPECT_THAT(error_of([&] { parse_bit_rate(text); }), HasSubstr("is not a bit rate")) << text;
    }
    for (const char* text :
         {"1970-01-02T01:00+01:00", "1970-01-02 00:00:00Z", "1970-01-01T19:00:00.000-0500"})
        EXPECT_EQ(parse_clock_time(text), ClockTime(std::chrono::days(1))) << text;
}

}  // namespace
}  // namespace framelane::test
