// --resume and --refresh know what each complete output came from.
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/output/provenance.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Resume : public testing::Test {
protected:
    void SetUp() override {
        FFMPEG(folder, "-f lavfi -i testsrc2=s=64x48:d=0.2 a.avi -vf hflip b.avi -vf vflip other.avi");
        folder.write("boxes.txt", "1,1,10,10,20,20,1\n");
    }

    Outcome process(const std::string& arguments) const {
        return shell(folder, "XDG_STATE_HOME=" + state.path().string() + " framelane process --backend cpu " +
                                 arguments);
    }
    std::string batch(const std::string& options) const {
        return process("a.avi b.avi -p import=file=boxes.txt --results out/{name}.csv " + options).err;
    }

    Scratch folder, state;
};

TEST_F(Resume, WarnsOfAnotherInputAndRefreshMakesJustThatAgain) {
    batch("");
    EXPECT_THAT(shell(folder, "ls -A out").out, "a.csv\nb.csv\n");
    EXPECT_THAT(batch("--refresh"), HasSubstr("2 skipped"));
    shell(folder, "touch a.avi; cp other.avi b.avi");
    const std::string said = batch("--resume");
    EXPECT_THAT(said, HasSubstr("warning: out/b.csv is complete, but came from another input"));
    EXPECT_THAT(said, Not(HasSubstr("out/a.csv")));
    EXPECT_THAT(said, HasSubstr("2 skipped"));
    EXPECT_THAT(batch("--refresh"), testing::ContainsRegex("skipped +a.avi\ndone .* b.avi"));
    EXPECT_THAT(batch("--resume"), Not(HasSubstr("warning")));
}

TEST_F(Resume, NoticesAValueAFileOfTheChainAndAnOption) {
    batch("");
    EXPECT_THAT(batch("--resume --set import.threshold=0"), HasSubstr("came from another chain"));
    EXPECT_THAT(batch("--resume --frames 2"), HasSubstr("came from other options"));
    folder.write("boxes.txt", "1,1,11,10,20,20,1\n");
    EXPECT_THAT(batch("--refresh"), HasSubstr("2 done"));
    EXPECT_THAT(folder.read("out/a.csv"), HasSubstr("\n0,0,11,"));
}

TEST_F(Resume, TakesAnOutputWithoutARecordOrEditedSinceAsComplete) {
    batch("");
    shell(folder, "rm out/a.csv; echo mine >out/a.csv; echo more >>out/b.csv");
    EXPECT_THAT(batch("--refresh --set import.threshold=0"), HasSubstr("2 skipped"));
    EXPECT_EQ(folder.read("out/a.csv"), "mine\n");
}

TEST_F(Resume, KnowsVideosAndSequences) {
    for (const std::string output : {"v.mp4", "%d.png"}) {
        ASSERT_EQ(process("a.avi -p gray -o " + output).status, 0);
        EXPECT_THAT(process("a.avi -p gray --refresh -o " + output).err, HasSubstr("complete already"));
        EXPECT_THAT(process("a.avi -p gray --resume --no-overlay -o " + output).err,
                    HasSubstr("other options"));
    }
}

TEST_F(Resume, NeverAcceptsAnOutputThatMayHideLess) {
    const std::string hiding = "a.avi -p import=file=boxes.txt,redact -o v.mp4 ";
    ASSERT_EQ(process("a.avi -p import=file=boxes.txt -o v.mp4").status, 0);
    const std::string open = folder.read("v.mp4");
    EXPECT_THAT(process(hiding + "--resume").err,
                HasSubstr("error: v.mp4 came from another chain, so it may show"));
    EXPECT_EQ(folder.read("v.mp4"), open);
    EXPECT_EQ(process(hiding + "--refresh").status, 0);
    EXPECT_THAT(process(hiding + "--resume").err, HasSubstr("complete already"));
    folder.write("a.avi.edits.toml", "[[mask]]\nbox = [1, 1, 9, 9]");
    EXPECT_EQ(process(hiding + "--resume").status, 1);
    shell(folder, "rm v.mp4; echo mine >v.mp4");
    EXPECT_THAT(process(hiding + "--refresh").err, HasSubstr("error: v.mp4 has no record"));
    EXPECT_EQ(folder.read("v.mp4"), "mine\n");
}

TEST_F(Resume, ReadsTheRecordOfEachRelease) {
    const std::filesystem::path stored = assets_folder().parent_path() / "tests/released";
    copy_file(stored / "0.2/provenance.csv", folder / "r.csv");
    for (const char* release : {"0.2", "0.3"}) {
        const std::string record = read_text_file(stored / release / "provenance.json", 1 << 20);
        // Where a file system without extended attributes has it.
        state.write("framelane/provenance/" + fallback_record_of(folder / "r.csv").filename().string(),
                    record);
        const std::string command = "$SAMPLE --frames 2 --results r.csv --resume -p import=file=boxes.txt";
        EXPECT_THAT(process(command).err, Not(HasSubstr("warning"))) << release;
        EXPECT_THAT(process(command + ",gray").err, HasSubstr("came from another chain")) << release;
        EXPECT_THAT(process(command + " --start 0.1").err, HasSubstr("came from other options")) << release;
    }
}

}  // namespace
}  // namespace framelane::test
