// The program as `cmake --install` leaves it.
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

TEST(Installed, FindsPeopleAndHasItsManualAndCompletion) {
    const Scratch folder;
    const std::string build = "$(dirname $(type -P framelane))";
    if (shell(folder, "test -f " + build + "/cmake_install.cmake").status != 0)
        GTEST_SKIP() << "the tests were moved out of their build folder";
    ASSERT_EQ(shell(folder, "cmake --install " + build + " --prefix first && mv first moved").status, 0);
    const auto said = [&](const std::string& command) {
        return shell(folder, "PATH=$PWD/moved/bin:$PATH; " + command).out;
    };
    EXPECT_THAT(said("framelane process moved/share/framelane/sample.mp4 --frames 10 --results -"),
                testing::HasSubstr(R"("label":"person","track":)"));
    EXPECT_THAT(said("gzip -dc moved/share/man/man1/framelane.1.gz"), testing::HasSubstr(R"(\-\-resume)"));

    const auto completed = [&](const std::string& words) {
        return said(
            "source moved/share/bash-completion/completions/framelane; COMP_WORDS=(framelane " + words +
            "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
            "_framelane framelane \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo -n ${COMPREPLY[*]}");
    };
    EXPECT_EQ(completed("pro"), "process");
    EXPECT_EQ(completed("process --resu"), "--results --resume");
    EXPECT_EQ(completed("process --backend c"), "cuda cpu");
    EXPECT_EQ(completed("process --preset re"), "redact");
    EXPECT_EQ(completed("view -p gray,ga"), "gray,gaussian");
    EXPECT_EQ(completed("process --results x"), "");
}

}  // namespace
}  // namespace framelane::test
