// What is transparent stays unseen.
#include <fmt/format.h>

#include "tests/support/backends.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Transparency);

/// The picture is light gray throughout. `alpha` is an expression of X.
std::string making(const std::string& alpha, const std::string& output) {
    return fmt::format(
        "-f lavfi -i \"color=s=96x32:d=0.04,format=gbrap,geq=r=200:g=200:b=200:a='{}'\" -frames:v 1 {}",
        alpha, output);
}

TEST_P(Transparency, APictureIsLaidOverBlack) {
    const Scratch folder;
    for (const std::string output :
         {"-pix_fmt rgba a.png", "-pix_fmt rgba64be b.png", "-pix_fmt ya8 c.png", "-pix_fmt ya16be d.png",
          "-pix_fmt rgba a.tiff", "-c:v qtrle a.mov", "-c:v prores_ks -pix_fmt yuva444p10le b.mov",
          "-c:v ffv1 -pix_fmt yuva420p a.mkv", "-c:v libvpx-vp9 -pix_fmt yuva420p a.webm"}) {
        SCOPED_TRACE(output);
        FFMPEG(folder, making("min(floor(X/32)*128,255)", output));
        const InputSettings input{.name = folder / output.substr(output.rfind(' ') + 1)};
        const HostImage picture = read_clip(backend(), input).frames.at(0).picture;
        for (int channel = 0; channel < std::min(picture.channels, 3); ++channel)
            for (const int third : {0, 1, 2})
                EXPECT_NEAR(picture.at(32 * third + 16, 16, channel), 100 * third, 4);
    }
}

TEST_P(Transparency, OnlyInACaptureDoesAnAlphaOfNothingMeanNothing) {
    const Scratch folder;
    FFMPEG(folder, making("0", "-pix_fmt rgba erased.png -c:v rawvideo -pix_fmt bgra capture.avi"));
    EXPECT_EQ(read_clip(backend(), {.name = folder / "erased.png"}).frames.at(0).picture.at(9, 9, 0), 0);
    EXPECT_EQ(read_clip(backend(), {.name = folder / "capture.avi"}).frames.at(0).picture.at(9, 9, 0), 200);
}

}  // namespace
}  // namespace framelane::test
