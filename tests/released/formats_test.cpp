// Files as released versions wrote them, in a folder for each release. They are never edited or made anew.
#include <fstream>
#include <nlohmann/json.hpp>

#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/labels/box_file.hpp"
#include "pipeline/output/provenance.hpp"
#include "pipeline/review/analysis.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/settings/command_text.hpp"
#include "pipeline/settings/job_file.hpp"
#include "tests/support/program.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using Json = nlohmann::json;

class Released : public testing::TestWithParam<const char*> {
protected:
    static std::filesystem::path stored(const std::string& name) {
        return assets_folder().parent_path() / "tests/released" / GetParam() / name;
    }
    static std::string text_of(const std::string& name) { return read_text_file(stored(name), 1 << 20); }

    /// The command that wrote the stored results.
    void process(const std::string& outputs) const {
        const Outcome outcome = shell(folder, "framelane process $SAMPLE --frames 12 --preset '" +
                                                  stored("results.toml").string() + "' " + outputs);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    Scratch folder;
};

void expect_all_fields(const Json& then, const Json& now, const std::string& place) {
    ASSERT_STREQ(now.type_name(), then.type_name()) << place;
    if (then.is_array() && !then.empty()) expect_all_fields(then.at(0), now.at(0), place + "[0]");
    if (!then.is_object()) return;
    for (const auto& [key, value] : then.items())
        expect_all_fields(value, now.value(key, Json()), (std::filesystem::path(place) / key).string());
}

class ReleasedPreset : public Released {};

INSTANTIATE_TEST_SUITE_P(Formats, ReleasedPreset, testing::Values("0.1", "0.3"));

TEST_P(ReleasedPreset, KeepsEveryStageAndValue) {
    const std::vector<std::string> now =
        lines_of(preset_text(load_preset(stored("every_stage.toml")), stored("every_stage.toml")));
    auto position = now.begin();
    for (const std::string& line : lines_of(text_of("every_stage.toml"))) {
        if (line.starts_with("version")) continue;
        position = std::find(position, now.end(), line);
        ASSERT_NE(position, now.end()) << line;
    }
}

TEST_P(Released, ModelsFindWhatTheyFound) {
    for (const std::string model : {"template", "forest"}) {
        const Outcome outcome =
            shell(folder,
                  "framelane process $SAMPLE --frames 1 -y --results r.txt -p \"hog=min_height=60:scale=1.1:"
                  "threshold=0.3:padding=0:model='" +
                      stored(model + ".json").string() + "'\"");
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        const auto then = labels::read_box_file(stored(model + ".txt")).at(0),
                   now = labels::read_box_file(folder / "r.txt").at(0);
        ASSERT_GE(then.size(), 2);
        for (const Detection& found : then)
            EXPECT_TRUE(std::ranges::any_of(now,
                                            [&](const Detection& again) {
                                                return intersection_over_union(found.box, again.box) > 0.9 &&
                                                       std::abs(found.score - again.score) < 0.05;
                                            }))
                << model << " at " << found.box.x;
    }
}

TEST_P(Released, ResultsAreReadWhole) {
    for (const char* name : {"results.jsonl", "results.csv", "results.txt"}) {
        const labels::BoxFile file = labels::read_box_file(stored(name));
        for (const std::string& line : lines_of(text_of("results.jsonl"))) {
            const Json frame = Json::parse(line), &then = frame["detections"];
            const std::vector<Detection>& now = file.at(frame["frame"]);
            ASSERT_EQ(now.size(), then.size()) << name;
            for (size_t i = 0; i < now.size(); ++i) {
                const Box& box = now[i].box;
                EXPECT_EQ(Json({box.x, box.y, box.width, box.height, now[i].track.value_or(-1)}),
                          Json({then[i]["x"], then[i]["y"], then[i]["width"], then[i]["height"],
                                then[i]["track"]}));
                EXPECT_NEAR(now[i].score, then[i]["score"].get<double>(), 1e-6) << name;
            }
        }
    }
}

TEST_P(Released, ResultsKeepTheirFields) {
    process("--results r.jsonl --results r.csv --results r.txt --summary s.json");
    expect_all_fields(Json::parse(lines_of(text_of("results.jsonl")).back()),
                      Json::parse(lines_of(folder.read("r.jsonl")).back()), "results");
    expect_all_fields(Json::parse(text_of("summary.json")), Json::parse(folder.read("s.json")), "summary");
    EXPECT_THAT(folder.read("r.csv"), testing::StartsWith(lines_of(text_of("results.csv")).at(0)));
    EXPECT_EQ(std::ranges::count(lines_of(folder.read("r.txt")).at(0), ','),
              std::ranges::count(lines_of(text_of("results.txt")).at(0), ','));
}

INSTANTIATE_TEST_SUITE_P(Formats, Released, testing::Values("0.1"));

class ReleasedReview : public Released {};

TEST_P(ReleasedReview, EditsOpenWhole) {
    const review::EditsFile file = review::parse_edits(text_of("edits.toml"), "edits.toml");
    EXPECT_EQ(file, (review::EditsFile{
                        {.video = review::VideoIdentity{"street.mp4", "4d72574188eb5509c17efb78dccf042b"},
                         .keeps = {{80, {305, 50}}},
                         .splits = {{120, {340, 60}}},
                         .joins = {{{{30, {100, 200}}, {55, {180, 210}}}}},
                         .hides = {{{{10, {100, 280, 40, 40}}, {70, {400, 280, 40, 40}, true}}}},
                         .masks = {{{648, 40, 67, 61}}},
                         .mutes = {{{12, 14.5}, true}}},
                        {7, 23}}));
}

class ReleasedRedaction : public Released {};

INSTANTIATE_TEST_SUITE_P(Formats, ReleasedRedaction, testing::Values("0.3"));

TEST_P(ReleasedRedaction, EditsOpenWhole) {
    EXPECT_EQ(review::parse_edits(text_of("edits.toml"), "edits.toml").edits,
              (review::Edits{.hides = {{{{10, {100, 280, 40, 40}}}, Size{1280, 720}}},
                             .masks = {{{648, 40, 67, 61}, Size{768, 576}}},
                             .mutes = {{{12, 14.5}}, {{20, 21}, true}, {{30, 31}, false, true}},
                             .dismissals = {{10, {160, 60}, Box{150, 50, 20, 24}}}}));
}

TEST_P(ReleasedRedaction, AnAnalysisOpensWhole) {
    review::Analysis analysis;
    std::ifstream file(stored("analysis"), std::ios::binary);
    analysis.read(file);
    EXPECT_EQ(analysis.frames(), (review::Span{0, 3}));
    EXPECT_EQ(analysis.frame(3).detections, (std::vector<Detection>{{{10, 20, 30, 40}, 0.5, "person", 1}}));
    EXPECT_EQ(analysis.stage_results(3).reports.back(), (Report{"track", {{"tracks", int64_t{1}}}}));
    EXPECT_EQ(analysis.stage_results(3).outlines.at(0).caption, "1 inside");
    EXPECT_EQ(analysis.portraits(1).size(), 1U);
    EXPECT_EQ(analysis.track_index().breaks, (std::vector<review::Break>{{{2, 1}, 1}}));
}

TEST_P(ReleasedRedaction, EditsOfFieldsStillFitTheirVideo) {
    const std::string run = "framelane process $SAMPLE --frames 1 --results - --edits '" +
                            stored("edits_of_fields.toml").string() + "' -p deinterlace=rate=";
    const Outcome outcome = shell(folder, run + "field,redact=list=true");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(json_lines(outcome.out).at(0)["covers"][0]["x"], 203);
    EXPECT_EQ(shell(folder, run + "frame,redact").status, 1);
}

TEST_P(ReleasedRedaction, ARedactionsResultsAreReadBackAndKeepTheirFieldsAsItsRecordDoes) {
    folder.write("mask.toml", "version = 2\n[[mask]]\nbox = [648, 40, 67, 61]\n");
    const Outcome outcome = shell(folder,
                                  "framelane process $SAMPLE --frames 2 --edits mask.toml --results - "
                                  "--summary s.json -p \"import=file='" +
                                      stored("results.jsonl").string() + "',redact=list=true:hold=1\"");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto then = json_lines(text_of("results.jsonl")), now = json_lines(outcome.out);
    for (const size_t frame : {0, 1}) {
        expect_all_fields(then.at(frame), now.at(frame), "results");
        EXPECT_EQ(now.at(frame)["detections"], then.at(frame)["detections"]);
    }
    Json record = Json::parse(text_of("summary.json"));
    record.erase("warnings");  // They are about the file of boxes that it had.
    expect_all_fields(record, Json::parse(folder.read("s.json")), "record");
}

class ReleasedEvents : public Released {};

INSTANTIATE_TEST_SUITE_P(Formats, ReleasedEvents, testing::Values("0.2", "0.3"));

TEST_P(ReleasedEvents, AndTotalsKeepTheirFields) {
    const std::string chain = chain_of_walks(folder, 2);
    ASSERT_EQ(shell(folder,
                    "TZ=UTC framelane process - <$SAMPLE --frames 12 --clock 2026-03-01T08:00 --events "
                    "e.jsonl --events e.csv --totals t.csv --clips 'clips/{time}.mp4' --snapshots "
                    "'snapshots/{time}.jpg' " +
                        chain)
                  .status,
              0);
    const auto stored_events = json_lines(text_of("events.jsonl"));
    const auto events = json_lines(folder.read("e.jsonl"));
    ASSERT_EQ(events.size(), stored_events.size());
    for (size_t i = 0; i < events.size(); ++i) expect_all_fields(stored_events[i], events[i], "events");
    for (const auto& [then, now] : {std::pair{"events.csv", "e.csv"}, {"totals.csv", "t.csv"}})
        for (const size_t row : {0, 1})
            EXPECT_THAT(lines_of(folder.read(now)).at(row),
                        testing::StartsWith(lines_of(text_of(then)).at(row)));
}

TEST_P(ReleasedReview, AKernelAndItsPresetStillRun) {
    const Outcome outcome =
        shell(folder,
              "XDG_CACHE_HOME=$PWD framelane process $SAMPLE --frames 2 --results - --allow-code --preset '" +
                  stored("restore.toml").string() + "'");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(json_lines(outcome.out).at(1)["kernel"]["mean"], 2.0 * 576 / 768);
}

INSTANTIATE_TEST_SUITE_P(Formats, ReleasedReview, testing::Values("0.2"));

TEST(ReleasedJob, OpensWhole) {
    const std::filesystem::path folder = assets_folder().parent_path() / "tests/released/0.3";
    EXPECT_EQ(
        command_text(make_spec(parse_job(read_text_file(folder / "job.toml", 1 << 20), "job.toml"))),
        "framelane process door.mp4 rtsp://camera/live --preset traffic --append stats --set count.x1=500 "
        "--set track.motion=false --start 90 --clock 2026-03-01T08:00:00Z --input-option rtsp_transport=udp "
        "-o '{name}.mp4' --events events.csv --events mqtt://broker/site --quality best --no-audio");
}

/// The digests are from records that the program wrote in version 1.
TEST(ReleasedRecord, HasTheSameDigestOfItsOptions) {
    const auto digests = [](const std::string& job) {
        const RunSpec spec = make_spec(parse_job("frames = 2\n" + job, "job.toml"));
        std::vector<std::string> all;
        for (const SinkSettings& sink : spec.make_outputs().sinks)
            all.push_back(options_digest_1(spec.input, {}, &sink));
        return all;
    };
    EXPECT_THAT(digests("clock = '2026-03-01T08:00Z'\noutput = ['a.mp4', 'a.png']\ncodec = 'h264'\nbitrate = "
                        "'1M'\nno_audio = true\nno_overlay = true"),
                testing::ElementsAre("c12fa0afb06d7b0e25fd233133644efd", "e0f11cbbe0762259f8ac6c5a748343c9"));
    EXPECT_THAT(digests("start = 1.5\noutput = 'b{segment}.mp4'\nsegment = '10m'\nquality = 'best'"),
                testing::ElementsAre("0efc4c7c5f8d045e94a6a94d748763b3"));
}

}  // namespace
}  // namespace framelane::test
