#include <gmock/gmock.h>

#include "pipeline/output/provenance.hpp"
#include "pipeline/settings/command_text.hpp"
#include "pipeline/settings/job_file.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Arguments typed(std::initializer_list<std::pair<const char*, std::string>> options) {
    Arguments arguments;
    for (const auto& [name, text] : options) arguments.push_back({&find_run_option(name), text});
    return arguments;
}

RunSpec job(const std::string& text, const Arguments& further = {}) {
    return make_spec(overridden(parse_job(text, "jobs/j.toml"), further));
}

TEST(Jobs, NoTwoOptionsShareANameOrALetter) {
    std::set<std::string> taken;
    for (const RunOption& option : run_options()) {
        EXPECT_TRUE(taken.emplace(option.name).second) << option.name;
        EXPECT_TRUE(option.letter == 0 || taken.emplace(1, option.letter).second) << option.name;
        for (const std::string_view other : option.needs) EXPECT_NO_THROW(find_run_option(other));
        EXPECT_TRUE(option.excludes.empty() || find_run_option(option.excludes).name != option.name);
    }
}

TEST(Jobs, TakeValuesAsTomlWritesThem) {
    EXPECT_EQ(job(R"(
            start = 00:01:30
            end = "2:00"
            clock = 2026-03-01T08:00:00+01:00
            live = false
            camera_size = [1280, 720]
            overlay = false
            no_audio = false
            preset = "traffic"
            input_option = { rtsp_transport = "udp" }
            [set]
            count.x1 = 500.5
            "detect.classes" = ["car", "traffic light"]
            track.motion = false)"),
              make_spec(typed({{"start", "90"},
                               {"end", "120"},
                               {"clock", "2026-03-01T07:00Z"},
                               {"live", "off"},
                               {"camera_size", "1280x720"},
                               {"no_overlay", "true"},
                               {"preset", "traffic"},
                               {"input_option", "rtsp_transport=udp"},
                               {"set", "count.x1=500.5"},
                               {"set", "detect.classes=car traffic_light"},
                               {"set", "track.motion=false"}})));
}

TEST(Jobs, PathsAreRelativeToTheFile) {
    const RunSpec spec = job(R"(
        input = ["a.mp4", "/b.mp4", "-", "camera:0", "rtsp://host/live", "me:secret@host/live"]
        pipeline = "lut@a=file='my, look.cube':enabled=true,hog=model=opencv,import=file=/c.txt"
        set = { "hog.model" = "m.json", "hog.boxes" = "window" }
        events = ["e.csv", "mqtt://host/topic"])");
    EXPECT_THAT(spec.inputs, ElementsAre("jobs/a.mp4", "/b.mp4", "-", "camera:0", "rtsp://host/live",
                                         "me:secret@host/live"));
    EXPECT_EQ(spec.chain.pipeline,
              "lut@a=file='jobs/my, look.cube':enabled=true,hog=model=opencv,import=file=/c.txt");
    EXPECT_THAT(spec.chain.overrides, ElementsAre("hog.model=jobs/m.json", "hog.boxes=window"));
    EXPECT_THAT(spec.output.events, ElementsAre("jobs/e.csv", "mqtt://host/topic"));
    EXPECT_THAT(job("input = 'testsrc2'\ninput_format = 'lavfi'").inputs, ElementsAre("testsrc2"));
    EXPECT_THAT(parse_job("preset = 'p.toml'", "jobs/j.toml").at(0).text, "jobs/p.toml");
}

TEST(Jobs, FurtherOptionsReplaceOrAddUp) {
    const std::string text =
        "preset = 'edges'\noutput = ['/a.mp4', '/b.mp4']\nquality = 'low'\nframes = 9\nset = ['canny.low=1']";
    const RunSpec spec =
        job(text,
            typed({{"pipeline", "canny"}, {"output", "c.mp4"}, {"bitrate", "1M"}, {"set", "canny.high=9"}}));
    EXPECT_EQ(spec, make_spec(typed({{"pipeline", "canny"},
                                     {"output", "c.mp4"},
                                     {"bitrate", "1000k"},
                                     {"frames", "9"},
                                     {"set", "canny.low=1"},
                                     {"set", "canny.high=9"}})));
}

TEST(Jobs, AMistakeNamesItsLine) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"\nresutls = 'r.csv'", "jobs/j.toml:2: unknown key 'resutls'; did you mean 'results'?"},
             {"no-audio = true", "did you mean 'no_audio'?"},
             {"\n\nframes = 0", "jobs/j.toml:3: frames: it must be between 1 and"},
             {"backend = 'gpu'", "j.toml:1: backend: unknown choice 'gpu'"},
             {"overwrite = 'yes'", "j.toml:1: overwrite must be true or false"},
             {"summary = ['a', 'b']", "j.toml:1: summary takes a single value"},
             {"[output]\nresults = 'a.csv'", "j.toml:1: a job has no section [output]"},
             {"[set]\nresults = 'a.csv'", "j.toml:2: results stands within [set]"},
             {"results = '~/a.csv'", "j.toml:1: this file does not know ~; write ${HOME}"},
             {"results = ['$HOME/a.csv']", "j.toml:1: write the variable in braces, as ${HOME}"},
             {"input = '${A:-b}'", "j.toml:1: only a variable's name"},
             {"start = 5\nend = 2", "j.toml:2: end must be later than start"},
             {"pipeline = 'gray'\npreset = 'edges'", "j.toml:2: preset excludes pipeline"},
             {"every = '1h'", "j.toml:1: every needs totals or report"},
             {"\npipeline = 'gray,hgo'", "j.toml:2: unknown stage 'hgo'; did you mean 'hog'?"},
             {"\npreset = 'trafic'", "j.toml:2: unknown preset 'trafic'; did you mean 'traffic'?"},
             {"[set]\nhog.scale = 1.1\nhog.scael = 1.2", "j.toml:3: hog: unknown parameter 'scael'"},
             {"input = '${FRAMELANE_NO_SUCH}'",
              "j.toml:1: the environment variable FRAMELANE_NO_SUCH is not set"},
             {"input = a.mp4", "j.toml:1: "},
             {"version = 2", "j.toml:1: this program reads jobs of version 1"}})
        EXPECT_THAT(error_of([&, own = text] { job(own); }), HasSubstr(message));
}

TEST(Jobs, AnEmptyNameDropsAnOutputAndAnIdleOptionNamesItsLine) {
    EXPECT_TRUE(job("results = 'r.csv'", typed({{"results", ""}})).make_outputs().is_empty());
    const Scratch folder;
    EXPECT_THAT(error_of([&] { load_job(folder.write("j.toml", "\nsegment = '10m'")); }),
                HasSubstr("j.toml:2: --segment needs a video"));
}

TEST(Jobs, RunAsTheirCommandDoesFromAnyFolder) {
    const Scratch folder;
    const Outcome outcome = shell(folder, R"(set -e; mkdir there; cp $SAMPLE 'a ${x}.mp4'
        set -- 'a ${x}.mp4' -q --preset edges --prepend resize=width=200 --append stats --set canny.low=20 --frames 3
        framelane process "$@" --results typed.jsonl
        framelane process "$@" --results job.jsonl --print-job >there/j.toml
        test ! -e job.jsonl; cd there; framelane process --job j.toml)");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(folder.read("job.jsonl"), testing::AllOf(folder.read("typed.jsonl"), HasSubstr("\"stats\"")));
    EXPECT_THAT(shell(folder, "framelane process --job there/j.toml -y --summary there/j.toml").err,
                HasSubstr("is an input"));
}

TEST(Jobs, FurtherStagesLeaveThePresetItsIds) {
    const Chain chain = ChainSpec{.pipeline = "gaussian",
                                  .prepend = "gaussian,gray",
                                  .append = "gaussian@last",
                                  .overrides = {"gaussian.sigma=7"}}
                            .make();
    EXPECT_EQ(chain_text(chain), "gaussian@gaussian_2,gray,gaussian=sigma=7,gaussian@last");
}

TEST(Jobs, ShowSecretsOnlyIfAsked) {
    const Scratch folder;
    folder.write("j.toml", R"(input = "rtsp://me:${SECRET}@camera/live"
        input_option = { headers = "X-Key: ${SECRET}" }
        events = ["https://host/hook/${SECRET}", "mqtt://me:${SECRET}@host/a"]
        output = "rtmp://host/app/${SECRET}")");
    const std::string command = "SECRET=Hunter2 framelane process --job j.toml --print-job";
    EXPECT_THAT(shell(folder, command).out,
                testing::AllOf(HasSubstr("@camera/live"), testing::Not(HasSubstr("Hunter2"))));
    EXPECT_EQ(shell(folder, command + " --with-secrets | grep -o Hunter2 | wc -l").out, "5\n");
}

TEST(Jobs, CannotConsentToTheirOwnCode) {
    const Scratch folder;
    folder.write("v.mp4", "");
    folder.write("k.cu", "float measure(int, int) { return 1; }");
    folder.write("p.toml", "[[stage]]\nname = 'kernel'\nfile = 'k.cu'");
    for (const std::string chain : {"pipeline = 'kernel=file=k.cu'", "append = 'kernel=file=k.cu'",
                                    "preset = 'p.toml'", "pipeline = 'kernel'\nset = ['kernel.file=k.cu']"}) {
        folder.write("j.toml", "allow_code = true\ninput = 'v.mp4'\ndry_run = true\n" + chain);
        EXPECT_THAT(shell(folder, "framelane process --job j.toml").err, HasSubstr("then add --allow-code"))
            << chain;
        EXPECT_EQ(shell(folder, "framelane process --job j.toml --allow-code").status, 0) << chain;
    }
}

TEST(Jobs, TheCopiedCommandHasEveryOptionButNoSecret) {
    EXPECT_EQ(command_text(make_spec(typed({{"input", "rtsp://me:secret@camera/1"},
                                            {"clock", "2026-03-01T08:00Z"},
                                            {"input_option", "headers=X-Key: secret"},
                                            {"input_option", "rtsp_transport=udp"}}))),
              "framelane process 'rtsp://me:***@camera/1' --clock 2026-03-01T08:00:00Z --input-option "
              "'headers=***' --input-option rtsp_transport=udp");
}

TEST(Jobs, TheCopiedCommandSurvivesAShell) {
    const std::string command = command_text(make_spec(
        typed({{"input", "-it's $HOME.mp4"}, {"pipeline", "convolve=row='1 2 1'"}, {"start", "1.5"}})));
    EXPECT_THAT(lines_of(shell(Scratch(), "printf '%s\\n' " + command).out),
                ElementsAre("framelane", "process", "./-it's $HOME.mp4", "-p", "convolve=row='1 2 1'",
                            "--start", "1.5"));
}

TEST(Jobs, ARecordKnowsTheOptionsThatShapeItsOwnOutput) {
    const auto digests = [](const Arguments& further) {
        const RunSpec spec = job("output = 'v.mp4'\ntotals = 't.csv'", further);
        const OutputSettings output = spec.make_outputs();
        return std::pair(options_digest(spec.input, &output.sinks.at(0)),
                         options_digest(spec.input, &output.sinks.at(1)));
    };
    const auto [video, totals] = digests({});
    using testing::Ne;
    EXPECT_THAT(digests(typed({{"every", "1h"}})), testing::Pair(video, Ne(totals)));
    EXPECT_THAT(digests(typed({{"quality", "low"}})), testing::Pair(Ne(video), totals));
    EXPECT_THAT(digests(typed({{"start", "1"}})), testing::Pair(Ne(video), Ne(totals)));
    EXPECT_THAT(
        digests(typed({{"quality", "high"}, {"start", "0:00"}, {"decoders", "3"}, {"encoders", "2"}})),
        testing::Pair(video, totals));
}

}  // namespace
}  // namespace framelane::test
