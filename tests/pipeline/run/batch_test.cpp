// Many inputs in one command.
#include <csignal>
#include <nlohmann/json.hpp>

#include "kernels/devices.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/run/batch/batch_run.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

void link_samples(const Scratch& folder, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        create_directories((folder / name).parent_path());
        create_symlink(assets_folder() / "sample.mp4", folder / name);
    }
}

TEST(Batch, GivesEachInputTheResultsOfItsOwnRun) {
    const Scratch folder;
    link_samples(folder, {"in/a.mp4", "b c.MP4"});
    FFMPEG(folder, "-ss 3 -i $SAMPLE -frames:v 12 in/late.avi -frames:v 1 in/still.png");
    folder.write("in/notes.txt", "no input");
    const std::string process = "framelane process --frames 12 --set hog.min_height=80 ";
    const Outcome outcome = shell(folder, process + "in --jobs 3 'b c.MP4' --results 'out/{name}.jsonl'");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err,
                ContainsRegex("done +12 +0 +[0-9]+ +[0-9.]+  in/late.avi\n.*4 inputs: 4 done\n37 frames"));
    for (const std::filesystem::path input : {"in/a.mp4", "in/late.avi", "in/still.png", "b c.MP4"})
        EXPECT_EQ(folder.read("out/" + input.stem().string() + ".jsonl"),
                  shell(folder, process + "--results - '" + input.string() + "'").out)
            << input;
    EXPECT_THAT(folder.read("out/late.jsonl"), HasSubstr("\"track\":"));
}

TEST(Batch, GoesOnAfterBadInputsAndNamesThem) {
    const Scratch folder;
    link_samples(folder, {"in/good.mp4"});
    folder.write("in/bad.mp4", std::string(3000, 'a'));
    folder.write("empty/notes.txt", "");
    const Outcome outcome =
        shell(folder, "framelane process gone.mp4 empty in -j 1 -p stats --results '{name}.csv'");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                ContainsRegex("failed +gone.mp4: No such file.*\nfailed +empty: there is no video.*"
                              "\nfailed +in/bad.mp4: .*\ndone +80 .*error: 3 of 4 inputs failed\n"));
    EXPECT_THAT(folder.listing(),
                ElementsAre("empty", "empty/notes.txt", "good.csv", "in", "in/bad.mp4", "in/good.mp4"));
}

TEST(Batch, RefusesClashesBeforeAnythingStarts) {
    const Scratch folder;
    link_samples(folder, {"x/a.mp4", "x/a1.mp4", "y/a.avi", "[y,z]/a.mp4", "-a/a.mp4"});
    const auto before = folder.listing();
    const std::pair<std::string, std::string> cases[] = {
        {"x y --results '{name}.csv'", "x/a.mp4 and y/a.avi would both write a.csv"},
        {"x --results '{name}.csv' '[y,z]'", "x/a.mp4 and [y,z]/a.mp4"},
        {"x --results '{name}.csv' -- -a", "x/a.mp4 and -a/a.mp4"},
        {"x --results '{folder}.csv'", "would both write x.csv"},
        {"x -o '{name}%d.png'", "would both write"},
        {"x --results '{name}.csv' --summary s.json", "s.json cannot take several inputs"},
        {"x --results -", "standard output cannot take several inputs"},
        {"y/a.avi x/a1.mp4 -y --resume -o 'x/{name}1.mp4'", "x/a1.mp4 is an input"},
        {"- - --results '{number}.csv'", "only once"},
        {"x -p hog=model=peple --results '{name}.csv'", "did you mean 'people'?"}};
    for (const auto& [arguments, message] : cases) {
        const Outcome outcome = shell(folder, "framelane process -q " + arguments);
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr(message)));
        EXPECT_EQ(folder.listing(), before) << arguments;
    }
}

TEST(Batch, NamesOutputsAfterAnyKindOfInput) {
    const std::pair<std::string, std::string> cases[] = {
        {"/a/b/c.d.mp4", "b/c.d-7"},
        {"/a/frames/%06d.jpg", "a/frames-7"},
        {"-", "stdin/stdin-7"},
        {"/a/...mp4", "a/_-7"},
        {"rtsp://me:se/cret@cam.example:554/live/main.sdp?token=x", "cam.example_554/main-7"},
        {"udp://239.0.0.1:5000/", "239.0.0.1_5000/239.0.0.1_5000-7"},
        {"http://../..", "_/_-7"}};
    for (const auto& [input, name] : cases)
        EXPECT_EQ(outputs_for({.summary = "{folder}/{name}-{number}"}, input, 7).summary, name) << input;

    const Scratch folder;
    const OutputSettings filled = outputs_for({.sinks = {{"{name}.png"}}, .summary = "{name}"},
                                              folder.write("5%d {number}.mp4", ""), 1);
    EXPECT_THAT(filled.paths(), ElementsAre("5_d {number}.png", "5%d {number}"));
}

TEST(Batch, ResumeRedoesExactlyWhatIsNotComplete) {
    const Scratch folder;
    link_samples(folder, {"in/a.mp4", "in/b.mp4", "in/c.mp4", "in/d.mp4"});
    const std::string process =
        "framelane process -p stats --results '{name}.jsonl' --summary '{name}.json' ";
    ASSERT_EQ(shell(folder, process + "in/a.mp4 in/b.mp4").status, 0);
    const std::string whole = folder.read("a.jsonl");
    folder.write("a.jsonl", "kept");
    folder.write("b.json", "kept");
    std::filesystem::remove(folder / "b.jsonl");

    Process killed(folder, "exec " + process + "in/c.mp4 --live on");
    ASSERT_TRUE(eventually([&] { return !folder.read("c.jsonl").empty(); }));
    killed.signal(SIGSTOP);
    EXPECT_THAT(shell(folder, process + "in/c.mp4 --resume").err, HasSubstr("being written by another run"));
    killed.signal(SIGKILL);
    killed.wait();

    const auto plan = lines_of(shell(folder, process + "in --resume --dry-run").out);
    EXPECT_EQ(plan.at(0),
              R"({"input":"in/a.mp4","outputs":["a.jsonl","a.json"],"complete":true,"summary":"a.json"})");
    EXPECT_EQ(nlohmann::json::parse(plan.at(2))["complete"], false);
    EXPECT_THAT(shell(folder, process + "in --resume").err, HasSubstr("4 inputs: 3 done, 1 skipped\n"));
    EXPECT_EQ(folder.read("a.jsonl") + folder.read("b.json"), "keptkept");
    for (const char* name : {"b.jsonl", "c.jsonl", "d.jsonl"}) EXPECT_EQ(folder.read(name), whole) << name;
    EXPECT_THAT(folder.listing(), testing::Each(testing::Not(HasSubstr("incomplete"))));
    EXPECT_THAT(shell(folder, process + "in --resume").err, HasSubstr("4 inputs: 4 skipped\n"));
}

TEST(Batch, AFileEmptiedByAFailedRunDoesNotPassForComplete) {
    const Scratch folder;
    folder.write("r.jsonl", "from an earlier run");
    const std::string process = "framelane process $SAMPLE -p stats --frames 1 --results r.jsonl ";
    ASSERT_EQ(shell(folder, "ulimit -f 0; " + process + "-y").status, 1);
    ASSERT_EQ(shell(folder, process + "--resume").status, 0);
    EXPECT_THAT(folder.read("r.jsonl"), HasSubstr("\"stats\""));
}

TEST(Batch, LiveInputsAllRunWhateverTheJobs) {
    const Scratch folder;
    Process run(folder,
                "exec framelane process --input-format lavfi testsrc2=size=64x48 testsrc2=size=48x48 "
                "testsrc2=size=32x32 --live on --jobs 1 -p stats --results '{number}.jsonl'");
    EXPECT_TRUE(eventually([&] {
        return std::ranges::all_of(std::array{"1.jsonl", "2.jsonl", "3.jsonl"},
                                   [&](const char* name) { return lines_of(folder.read(name)).size() > 5; });
    })) << run.err();
    run.signal(SIGINT);
    EXPECT_EQ(run.wait().status, 130);
    EXPECT_THAT(folder.listing(), ElementsAre("1.jsonl", "2.jsonl", "3.jsonl"));
}

TEST(Batch, SpreadsOverDevices) {
    const Scratch folder;
    std::vector<std::unique_ptr<Backend>> devices;
    for (const int threads : {1, 2}) devices.push_back(open_cpu_backend(threads));
    if (devices[0]->description() == devices[1]->description())
        GTEST_SKIP() << "one core cannot tell them apart";
    batch::Plan plan{{.chain = parse_chain("stats"), .output = {.summary = folder / "{number}"}}};
    batch::add_entries(plan, std::vector<std::string>(2, assets_folder() / "sample.mp4"));
    run_batch(plan, devices);
    EXPECT_EQ(nlohmann::json::parse(folder.read("1"))["device"], devices[0]->description());
    EXPECT_EQ(nlohmann::json::parse(folder.read("2"))["device"], devices[1]->description());
}

}  // namespace
}  // namespace framelane::test
