#include "gui/chain_document.hpp"
#include "gui/code_document.hpp"
#include "gui/user_files.hpp"
#include "pipeline/chain/preset.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

class Editing : public testing::Test {
protected:
    void SetUp() override { setenv("XDG_STATE_HOME", folder.path().c_str(), 1); }
    void TearDown() override { unsetenv("XDG_STATE_HOME"); }

    Scratch folder;
    gui::ChainDocument document{parse_chain("gaussian"), {}};
};

TEST_F(Editing, AGestureIsOneStepAndANewEditEndsRedo) {
    for (const double sigma : {3, 4, 5}) document.chain[0].set("sigma", sigma);
    document.commit();
    document.undo();
    EXPECT_EQ(chain_text(document.chain), "gaussian");
    EXPECT_FALSE(document.can_undo() || document.is_modified());
    document.redo();
    EXPECT_EQ(chain_text(document.chain), "gaussian=sigma=5");
    document.undo();
    document.chain.clear();
    document.commit();
    EXPECT_FALSE(document.can_redo());
}

TEST_F(Editing, TypedCodeOutlivesTheProgramAndAnotherEditor) {
    const std::filesystem::path file = folder.write("my.cu", "first");
    gui::CodeDocument(file).edit("typed");
    gui::CodeDocument code(file);
    EXPECT_EQ(code.text(), "typed");
    EXPECT_EQ(folder.read("my.cu"), "first");

    const auto write_elsewhere = [&](const char* text) {
        const auto later = last_write_time(file) + std::chrono::seconds(1);
        last_write_time(folder.write("my.cu", text), later);
        // A save has to rest before it is read.
        eventually([&] { return code.refresh() || code.is_outdated(); });
    };
    write_elsewhere("second");
    EXPECT_EQ(code.text(), "typed");
    EXPECT_TRUE(code.is_outdated());
    code.save();
    EXPECT_EQ(folder.read("my.cu"), "typed");
    write_elsewhere("third");
    EXPECT_EQ(code.text(), "third");
    EXPECT_EQ(gui::CodeDocument(file).text(), "third");
}

TEST_F(Editing, ADraftStaysUntilItsChainIsSaved) {
    document.chain = parse_chain("box=radius=9");
    document.replace(parse_chain("gray"), {});
    document.update_draft();
    ASSERT_EQ(gui::unsaved_chains().size(), 1U);

    document.restore(load_preset(gui::unsaved_chains()[0]), gui::unsaved_chains()[0]);
    EXPECT_ANY_THROW(document.save(folder.write("file", "") / "mine.toml"));
    EXPECT_EQ(gui::unsaved_chains().size(), 1U);
    document.save(folder / "new/mine.toml");
    EXPECT_EQ(chain_text(load_preset(folder / "new/mine.toml")), "box=radius=9");
    EXPECT_TRUE(gui::unsaved_chains().empty());
}

TEST_F(Editing, RecentInputsHoldNoSecretsAndNoRepeats) {
    for (const char* name : {"/a.mp4", "/b.mp4", "rtsp://me:secret@camera/1", "/a.mp4"})
        gui::note_recent_input(name);
    EXPECT_THAT(gui::recent_inputs(), testing::ElementsAre("/a.mp4", "/b.mp4"));
}

}  // namespace
}  // namespace framelane::test
