// What a run does to the files around it, and what it says of them.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "pipeline/input/input_members.hpp"
#include "pipeline/run/batch/plan.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace {
thread_local std::function<void(int)> on_sync;
}

/// Takes the C library's place in the test program, so that a test can see what is synced, and when.
extern "C" int fsync(int descriptor) {
    if (on_sync) on_sync(descriptor);
    return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace framelane::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string process_sample = "framelane process $SAMPLE -q -p resize=width=32 ";

TEST(UserFiles, AnOutputThatTurnsIntoAnInputAfterItsClaimIsNotOpened) {
    const Scratch folder;
    OutputFiles files(true);
    files.inputs().add_file(folder.write("in.mp4", "footage"));
    files.claim(folder / "out.mp4");
    files.begin();
    create_hard_link(folder / "in.mp4", folder / "out.mp4");
    EXPECT_THAT(error_of([&] { files.create(folder / "out.mp4"); }), HasSubstr("is an input"));
    EXPECT_EQ(folder.read("in.mp4"), "footage");
}

TEST(UserFiles, PresetsLabelsAndRedirectedOutputAreProtectedToo) {
    const Scratch folder;
    const std::string preset = "version = 1\n[[stage]]\nname = 'stats'\n";
    const std::string labels = "1,1,300,200,40,90,1\n";
    folder.write("p.toml", preset);
    folder.write("labels.svg", labels);
    for (const char* command : {"process $SAMPLE --preset p.toml -y --summary new/../p.toml",
                                "process $SAMPLE --preset p.toml --results - >>p.toml",
                                "eval labels.svg labels.svg -y --plot new/../labels.svg",
                                "train $SAMPLE labels.svg -y -o new/../labels.svg"}) {
        EXPECT_THAT(shell(folder, std::string("framelane ") + command).err, HasSubstr("is an input"))
            << command;
        EXPECT_EQ(folder.read("p.toml"), preset);
        EXPECT_EQ(folder.read("labels.svg"), labels);
    }
}

TEST(UserFiles, PlaylistsNameTheirMembers) {
    EXPECT_THAT(playlist_entries("ffconcat version 1.0\r\nfile 'a b.mp4'\r\nduration 3\r\nfile c[1].mp4", ""),
                ElementsAre("a b.mp4", "c\\[1].mp4"));
    EXPECT_THAT(playlist_entries("#EXTM3U\n#EXT-X-MAP:URI=\"head.mp4\"\n#EXTINF:2,\nparts/1.m4s\n", ""),
                ElementsAre("head.mp4", "parts/1.m4s"));
    EXPECT_THAT(playlist_entries("<MPD><Period><AdaptationSet><SegmentTemplate "
                                 "media='$RepresentationID$-$Number%05d$.m4s'/><Representation id='v'/>"
                                 "</AdaptationSet></Period></MPD>",
                                 ""),
                testing::Contains("v-[0-9]*.m4s"));
}

TEST(UserFiles, DraftsOfOneProcessNeverShareAName) {
    const Scratch folder;
    Draft first(folder / "a.mp4");
    Draft second(folder / "b.mp4");
    first.take_file().write("first");
    second.take_file().write("second");
    first.commit();
    second.commit();
    EXPECT_THAT(folder.listing(), ElementsAre("a.mp4", "b.mp4"));
    EXPECT_EQ(folder.read("a.mp4"), "first");
}

TEST(UserFiles, OutputsAreOnTheDiskBeforeTheirMarkersGo) {
    const Scratch folder;
    OutputFiles files(false);
    files.claim(folder / "r.csv");
    files.claim(folder / "new/%d.png", true);
    files.begin();
    files.create(folder / "r.csv").write("rows");
    files.create_next(folder / "new/%d.png").write("pixels");

    std::set<std::string> synced_while_marked;
    on_sync = [&](int descriptor) {
        const fs::path file = fs::read_symlink(fmt::format("/proc/self/fd/{}", descriptor));
        if (exists(folder / "r.csv.incomplete") && exists(folder / "new/%d.png.incomplete"))
            synced_while_marked.insert(relative(file, folder.path()));
    };
    files.mark_complete();
    on_sync = nullptr;
    EXPECT_THAT(synced_while_marked, ElementsAre(".", "new", "new/1.png", "r.csv"));
    EXPECT_THAT(folder.listing(), ElementsAre("new", "new/1.png", "r.csv"));
}

TEST(UserFiles, AShorterSequenceWarnsOfTheOldTailAndLeavesIt) {
    const Scratch folder;
    const std::string command = process_sample + "-y -o out/%02d.png --frames ";
    EXPECT_EQ(shell(folder, command + "5 && " + command + "5").err, "");
    EXPECT_THAT(
        shell(folder, command + "2").err,
        HasSubstr("warning: 3 pictures are left from an earlier sequence, from out/03.png to out/05.png"));
    EXPECT_TRUE(exists(folder / "out/05.png"));
}

TEST(UserFiles, APlanListsEachFolderOnceAndTellsSimilarSequencesApart) {
    const Scratch folder;
    for (const char* name : {"in/a.mp4", "in/a1.mp4", "out/a-01.png", "out/a-1.png", "out/a1-02.png"})
        folder.write(name, "");
    batch::Plan plan{{.output = {.sinks = {SinkSettings{folder / "out/{name}-%02d.png"}}}}};
    batch::add_entries(plan, std::vector<std::string>{folder / "in"});
    folder.write("out/a-03.png", "");
    const auto numbers = [&](const char* name) {
        return plan.context.sequences->existing(SequencePattern::parse(folder / name).value());
    };
    EXPECT_THAT(numbers("out/a-%02d.png"), ElementsAre(1));
    EXPECT_THAT(numbers("out/a1-%02d.png"), ElementsAre(2));
}

TEST(UserFiles, AFolderSaysWhatItSkips) {
    const Scratch folder;
    for (const char* name : {"in/a.png", "in/notes.txt", "in/more/b.png"}) folder.write(name, "");
    const std::string command = "framelane process in --dry-run";
    EXPECT_THAT(shell(folder, command).err, HasSubstr("note: in: skipped notes.txt, the subfolder more"));
    folder.write("in/c.cr3", "");
    folder.write("in/d.CR3", "");
    EXPECT_THAT(shell(folder, command).err, HasSubstr("warning: in: skipped c.cr3 and 1 more like it"));
}

TEST(UserFiles, ANameThatOnlyLooksLikeAPatternOrUrlIsNotTakenQuietly) {
    for (const char* name : {"%03d.mp4", "%03d/a.png", "%Y-%m.png", "{nmae}.png", "####.png", "pipe:1.mkv"})
        EXPECT_THAT(shell(Scratch(), fmt::format("{} --frames 1 -o '{}'", process_sample, name)).err,
                    HasSubstr("is taken literally"))
            << name;
    for (const char* name : {"%03d.png", "50%off.png", "{name}.png"})
        EXPECT_EQ(shell(Scratch(), fmt::format("{} --frames 1 -o '{}'", process_sample, name)).err, "")
            << name;

    const Scratch folder;
    EXPECT_EQ(shell(folder, process_sample + "--results s3://bucket/r.csv").status, 2);
    EXPECT_THAT(folder.listing(), testing::IsEmpty());
}

TEST(UserFiles, DamageShowsInTheSummaryAndTheTable) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i testsrc2=s=160x120:d=2 -c:v mpeg4 -movflags faststart whole.mp4");
    const std::string whole = folder.read("whole.mp4");
    folder.write("cut.mp4", whole.substr(0, whole.size() / 2));
    const Outcome outcome =
        shell(folder, "framelane process whole.mp4 cut.mp4 -p gray --summary {name}.json");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err,
                testing::ContainsRegex("  whole.mp4\n.*  cut.mp4 \\(damaged\\)\n.*1 of them damaged"));
    const auto summary = nlohmann::json::parse(folder.read("cut.json"));
    EXPECT_EQ(summary.at("damaged"), true);
    EXPECT_THAT(summary.at("warnings").at(0).get<std::string>(), HasSubstr("cut.mp4"));
    EXPECT_THAT(folder.read("whole.json"), Not(HasSubstr("damaged")));
}

/// An endless input, so that only the signal can end the run.
const std::string process_endless = "exec framelane process --input-format lavfi testsrc2=s=320x240 ";

class StuckReader : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, StuckReader,
                         testing::Values("--results - >pipe.jsonl", "--results pipe.jsonl", "-o pipe.mkv"));

TEST_P(StuckReader, DoesNotKeepASignalFromEndingTheRunWithItsSummary) {
    const Scratch folder;
    const std::string option = GetParam();
    const fs::path pipe = folder / option.substr(option.find("pipe"));
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const FileDescriptor reader(open(pipe.c_str(), O_RDWR | O_CLOEXEC));
    fcntl(reader.get(), F_SETPIPE_SZ, 4096);
    Process run(folder, process_endless + "-p histogram --summary s.json " + option);
    ASSERT_TRUE(eventually([&] {
        int waiting = 0;
        return ioctl(reader.get(), FIONREAD, &waiting) == 0 && waiting > 0;
    })) << run.err();
    run.signal(SIGTERM);
    EXPECT_EQ(run.wait().status, 130);
    EXPECT_EQ(nlohmann::json::parse(folder.read("s.json"))["complete"], false);
}

TEST(UserFiles, ASignalEndsTheWaitForTheOtherEndOfAFifo) {
    for (const char* arguments :
         {"$SAMPLE -p gray --results pipe.csv", "$SAMPLE -p import=file=pipe.csv", "pipe.csv -p gray"}) {
        const Outcome outcome = shell(
            Scratch(), fmt::format("mkfifo pipe.csv; timeout --preserve-status -k 30 1 framelane process {}",
                                   arguments));
        EXPECT_THAT(outcome.status, testing::AnyOf(130, 128 + SIGTERM)) << arguments << outcome.err;
    }
}

}  // namespace
}  // namespace framelane::test
