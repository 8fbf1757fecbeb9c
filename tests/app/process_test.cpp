// The commands, as scripts see them.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "pipeline/base/assets.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(ProcessCommand, WritesEveryKindOfResult) {
    const Scratch folder;
    const Outcome outcome = shell(folder,
                                  "framelane process $SAMPLE -q -p gray,stats,hog --set hog.min_height=70 "
                                  "--start 0:04 --frames 2 -o new/%03d.png "
                                  "--results - --results r.csv --results r.txt --summary s.json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(folder.listing(),
                ElementsAre("new", "new/001.png", "new/002.png", "r.csv", "r.txt", "s.json"));

    const json first = json::parse(lines_of(outcome.out).at(0)), best = first["detections"].at(0);
    EXPECT_EQ(json({first["frame"], first["time"], first["width"], first["height"], best["label"]}),
              json({40, 4, 768, 576, "person"}));
    EXPECT_NEAR(first["stats"]["mean"].get<double>(), 120, 10);
    const std::string box = fmt::format("{},{},{},{},{}", best["x"].dump(), best["y"].dump(),
                                        best["width"].dump(), best["height"].dump(), best["score"].dump());
    const auto csv = lines_of(folder.read("r.csv")), mot = lines_of(folder.read("r.txt"));
    EXPECT_EQ(csv.at(0), "frame,time,x,y,width,height,score,label,track,interpolated");
    EXPECT_EQ(csv.at(1), "40,4," + box + ",person,,0");
    EXPECT_EQ(mot.at(0), "41,-1," + box + ",-1,-1,-1");

    const json summary = json::parse(folder.read("s.json"));
    EXPECT_EQ(json({summary["frames"], summary["dropped"], summary["detections"], summary["complete"]}),
              json({2, 0, mot.size(), true}));
    EXPECT_EQ(summary["decoder"], summary["backend"] == "cuda" ? "nvdec" : "software");
    EXPECT_GT(summary["stage_ms"]["hog"].get<double>(), 0);
    EXPECT_EQ(summary["preset"]["stage"][2]["min_height"], 70);
    EXPECT_EQ(summary["preset"]["stage"][2]["grouping"], "nms");

    const HostImage drawn = read_clip(folder / "new/001.png").frames.at(0).picture;
    const int x = best["x"].get<int>(), y = best["y"].get<int>() + 20;
    EXPECT_GT(drawn.at(x, y, 1), drawn.at(x, y, 0) + 100);
}

TEST(ProcessCommand, MistakesGetOneLineAndLeaveNothing) {
    const std::tuple<std::string, int, std::string> cases[] = {
        {"process smaple.mp4", 1, "smaple.mp4: No such file or directory; did you mean 'sample.mp4'?"},
        {"process notes.txt", 1, "error: notes.txt: "},
        {"process /dev", 1, "no video or picture in this folder"},
        {"process sample.mp4 sample.mp4", 2, "put {name} into each output's name"},
        {"process sample.mp4 -p hgo", 2, "did you mean 'hog'?"},
        {"process sample.mp4 --set hog.scale=0", 2, "scale must be between 1.005 and 10"},
        {"process sample.mp4 -p crop=x=900", 1, "crop: "},
        {"process sample.mp4 --preset nihgt", 2, "did you mean 'night'?"},
        {"process sample.mp4 --preset edges -p gray", 2, "excludes"},
        {"process sample.mp4 --backend gpu", 2, "--backend: unknown choice 'gpu'"},
        {"process sample.mp4 --frame 3", 2, "did you mean '--frames'?"},
        {"process sample.mp4 --start 99", 1, "after the last frame"},
        {"process sample.mp4 --start 2 --end 1", 2, "--end must be later"},
        {"process sample.mp4 --codec ffv1", 2, "unknown codec for .mp4"},
        {"process sample.mp4 --results r.json", 2, "did you mean '.jsonl'?"},
        {"process sample.mp4 --results out/r.csv", 2, "named for two outputs"},
        {"process sample.mp4 --results notes.txt/r.csv", 1, "Not a directory"},
        {"process sample.mp4 -p resize=width=20000:height=2", 1, "no encoder opens"},
        {"process sample.mp4 --backend cuda --device 999", 1, "cannot use CUDA"},
        {"process sample.mp4 --backend cpu --decoder nvdec", 1, "needs the CUDA backend"},
        {"proces sample.mp4", 2, "did you mean 'process'?"},
    };
    const Scratch folder;
    create_symlink(assets_folder() / "sample.mp4", folder / "sample.mp4");
    folder.write("notes.txt", std::string(3000, 'a'));
    for (const auto& [arguments, status, message] : cases) {
        const Outcome outcome =
            shell(folder, "framelane " + arguments + " -q -o out/v.mp4 --results out/r.csv --summary s.json");
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_THAT(lines_of(outcome.err),
                    ElementsAre(testing::AllOf(testing::StartsWith("error: "), HasSubstr(message))));
        EXPECT_THAT(folder.listing(), ElementsAre("notes.txt", "sample.mp4")) << arguments;
    }
}

TEST(ProcessCommand, ReplacesNothingUnaskedAndNeverAnInput) {
    const Scratch folder;
    const auto run = [&](const std::string& arguments) {
        return shell(folder, "framelane process -q -p gray --frames 1 " + arguments);
    };
    ASSERT_EQ(run("$SAMPLE -o %d.png --results r.csv && ln 1.png link.png").status, 0);
    const std::string picture = folder.read("1.png");
    EXPECT_THAT(run("$SAMPLE --results r.csv").err, HasSubstr("r.csv exists; add -y"));
    EXPECT_THAT(run("$SAMPLE -o %d.png").err, HasSubstr("1.png exists; add -y"));
    for (const char* arguments :
         {"1.png -o ./1.png", "1.png -o link.png", "%d.png -o %d.png", "- -o 1.png <1.png"})
        EXPECT_THAT(run(std::string("-y ") + arguments).err, HasSubstr("is an input")) << arguments;
    EXPECT_EQ(run("$SAMPLE -y -o 1.png --set gray.enabled=false --start 99").status, 1);
    EXPECT_EQ(folder.read("1.png"), picture);
    EXPECT_EQ(run("$SAMPLE -y -o 1.png --no-overlay").status, 0);
    EXPECT_EQ(read_clip(folder / "1.png").frames.at(0).picture.channels, 1);
}

TEST(ProcessCommand, LabelsAndNamesStayText) {
    const Scratch folder;
    json model = json::parse(shell(folder, "cat $(dirname $SAMPLE)/models/opencv.json").out);
    model["label"] = "=1+1,\"é\"\n";
    folder.write("model.json", model.dump());
    const Outcome outcome = shell(
        folder,
        R"(ln -s -- $SAMPLE $'-a"\xff.mp4'; framelane process -p hog=model=model.json --frames 1 --results - --results r.csv --summary s.json -- -a*)");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(json::parse(outcome.out)["detections"].at(0)["label"], model["label"]);
    EXPECT_THAT(folder.read("r.csv"), HasSubstr(",\"'=1+1,\"\"é\"\"\n\",,0\n"));
    EXPECT_EQ(json::parse(folder.read("s.json"))["input"], "-a\"\uFFFD.mp4");
}

TEST(ProcessCommand, WatchAppliesGoodEditsAndSurvivesBadOnes) {
    const Scratch folder;
    const auto save = [&](const std::string& stage) {
        std::filesystem::rename(folder.write("new", "[[stage]]\n" + stage + "\n"), folder / "p.toml");
    };
    save("name = 'stats'");
    Process run(folder,
                "exec framelane process --input-format lavfi testsrc2=size=64x48 --live on "
                "--preset p.toml --watch --results r.jsonl");
    const auto last_line_has = [&](const char* text) {
        const auto lines = lines_of(folder.read("r.jsonl"));
        return !lines.empty() && lines.back().find(text) != std::string::npos;
    };
    ASSERT_TRUE(eventually([&] { return last_line_has("\"stats\""); }));
    save("name = 'integral'");
    ASSERT_TRUE(eventually([&] { return last_line_has("square_sum"); }));
    for (const auto& edit :
         {std::pair{"name = 'sobol'", "p.toml:2: unknown stage"}, {"name = 'crop'\nx = 9999", "crop: "}}) {
        save(edit.first);
        EXPECT_TRUE(eventually([&] { return run.err().find(edit.second) != std::string::npos; }))
            << run.err();
    }
    const size_t so_far = lines_of(folder.read("r.jsonl")).size();
    EXPECT_TRUE(eventually([&] { return lines_of(folder.read("r.jsonl")).size() > so_far + 10; }));
    run.signal(SIGINT);
    EXPECT_EQ(run.wait().status, 130);
    EXPECT_TRUE(last_line_has("square_sum"));
}

TEST(ProcessCommand, ARefusedEditKeepsTheCountsTotals) {
    const Scratch folder;
    folder.write("in.txt", "1,7,0,0,10,20,1\n2,7,50,0,10,20,1\n");
    folder.write("p.toml", "[[stage]]\nname = 'import'\nfile = 'in.txt'\n[[stage]]\nname = 'count'\n");
    Process run(folder,
                "exec framelane process --input-format lavfi testsrc2=size=64x48 --live off "
                "--preset p.toml --watch --results r.jsonl --summary s.json");
    const auto frames = [&] { return lines_of(folder.read("r.jsonl")).size(); };
    ASSERT_TRUE(eventually([&] { return frames() > 2; }));
    rename(folder.write("draft", "[[stage]]\nname = 'crop'\nx = 9999\n"), folder / "p.toml");
    ASSERT_TRUE(eventually([&] { return run.err().find("crop: ") != std::string::npos; }));
    ASSERT_TRUE(eventually([&, so_far = frames()] { return frames() > so_far + 1; }));
    run.signal(SIGINT);
    run.wait();
    EXPECT_EQ(json::parse(folder.read("s.json"))["count"]["forward"], 1);
}

TEST(ProcessCommand, ShowsProgressOnATerminalOnly) {
    const Scratch folder;
    const std::string command = "framelane process $SAMPLE -p gray --live on --end 0.6";
    EXPECT_THAT(shell(folder, command).err, testing::Not(HasSubstr("\r")));
    EXPECT_THAT(shell(folder, "script -qc \"" + command + "\" /dev/null").out,
                testing::ContainsRegex("#\\.+\\] +[0-9]+%  [0-9]+ frames, [0-9]+ fps, 0:0[0-9] left"));
}

TEST(Listings, DescribeStagesAndDevices) {
    const Scratch folder;
    const json gaussian = json::parse(shell(folder, "framelane stages gaussian --json").out).at(0);
    const json& sigma = gaussian["parameters"].at(0);
    EXPECT_EQ(json({gaussian["name"], sigma["name"], sigma["default"], sigma["min"], sigma["unit"]}),
              json({"gaussian", "sigma", 2, 0.1, "px"}));
    EXPECT_THAT(shell(folder, "framelane stages").out, HasSubstr("grouping=nms"));
    EXPECT_THAT(shell(folder, "framelane devices").out, testing::ContainsRegex("CPU .*GPU .*NVDEC .*NVENC "));
    EXPECT_THAT(shell(folder, "framelane process --help").out, HasSubstr("--results"));
}

TEST(Listings, TheReferencePageIsCurrent) {
    const Outcome outcome =
        shell(Scratch(), "framelane stages --markdown | diff $(dirname $SAMPLE)/../docs/stages.md -");
    EXPECT_EQ(outcome.status, 0) << "run: build/framelane stages --markdown > docs/stages.md\n"
                                 << outcome.out << outcome.err;
}

}  // namespace
}  // namespace framelane::test
