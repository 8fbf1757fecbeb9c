// The sink contract, with the output of docs/adding-an-output.md as the build has cut it out of that page.
#include "examples/adding-an-output.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/run/headless/run.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Sinks);

TEST_P(Sinks, TheManualsExampleWritesItsTable) {
    const std::vector<Frame> frames =
        run_frames(backend(), after_detector({1}, "gray"), std::vector(2, scene({64, 48})));
    EXPECT_EQ(written_by(sink_type_of<TallyWriter>(), "heads.tsv", frames),
              "frame\tdetections\n0\t0\n1\t1\n");
}

TEST_P(Sinks, AnyNumberOfThemGetEveryFrame) {
    const Scratch folder;
    const OutputSettings output{
        .sinks = {{folder / "r.jsonl", Content::results},
                  {folder / "a.mp4"},
                  {.path = folder / "b.mkv", .values = {{{"codec", {"ffv1"}}, {"pixel_format", {"rgb"}}}}},
                  {folder / "%d.png"}}};
    framelane::Run(
        {{.name = assets_folder() / "sample.mp4", .frames = 5}, parse_chain("resize=width=96"), output},
        backend())
        .wait();
    EXPECT_EQ(lines_of(folder.read("r.jsonl")).size(), 5);
    const std::vector<Decoded> stills = read_clip(folder / "%d.png").frames;
    ASSERT_EQ(stills.size(), 5);
    EXPECT_TRUE(images_near(read_clip(folder / "b.mkv").frames.at(4).picture, stills[4].picture));
    EXPECT_LT(mean_error(read_clip(folder / "a.mp4").frames.at(4).picture, stills[4].picture), 6);
}

TEST_P(Sinks, AnyReportIsValidJson) {
    const Chain chain{scripted_stage("s", {}, [](Step& step) {
        step.report("text", std::string("a \"b\"\n"));
        step.report("ratios", std::vector{std::nan(""), HUGE_VAL, 0.5});
    })};
    EXPECT_THAT(written_by(*find_sink_type("r.jsonl", Content::results), "r.jsonl",
                           run_frames(backend(), chain, {scene({8, 8})})),
                testing::HasSubstr(R"("s":{"text":"a \"b\"\n","ratios":[null,null,0.5]})"));
}

}  // namespace
}  // namespace framelane::test
