// A redacted picture is for publishing, so nothing is drawn on it unasked.
#include <fmt/format.h>

#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

TEST(RedactedOutputs, HaveAnOverlayOnlyIfItIsAskedFor) {
    const Scratch folder;
    folder.write("boxes.txt", "1,1,100,100,80,200,1\n");
    for (const char* name : {"out.png", "out.mkv", "out.m3u8"}) {
        const auto picture = [&](const char* stages, const char* option) {
            const Outcome outcome =
                shell(folder,
                      fmt::format(
                          "framelane process $SAMPLE -y --frames 1 -p import=file=boxes.txt{0} {1} -o {2} && "
                          "ffmpeg -v error -i {2} -f rawvideo - | md5sum",
                          stages, option, name));
            EXPECT_EQ(outcome.status, 0) << outcome.err;
            return outcome.out;
        };
        const std::string redacted = picture(",redact", "");
        EXPECT_EQ(redacted, picture(",redact", "--no-overlay")) << name;
        EXPECT_NE(redacted, picture(",redact", "--overlay")) << name;
        EXPECT_NE(picture("", ""), picture("", "--no-overlay")) << name;
    }
}

}  // namespace
}  // namespace framelane::test
