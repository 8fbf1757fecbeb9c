// Users' own kernels.
#include <csignal>

#include <fmt/format.h>

#include "kernels/devices.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/code/program.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/misses.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view redder = R"(PARAM(gain, 1.5, 0, 4, "How much redder.")
Color pixel(int x, int y) {
    Color color = input(x, y);
    color.r *= gain;
    return color;
}
float measure(int x, int y) { return input(x, y).g > 0.5f; }
)";

/// What people write without thinking of either compiler.
constexpr std::string_view everyday_code = R"(#include <cmath>
#include <algorithm>
PARAM(radius, 1.f, -0, 1e1, "In \"pixels\".");  // PARAM(unused, 0, 0, 1, "")
static constexpr int count = 3;
const float weights[count] = {0.25, 0.5, 0.25};
float sum = 0;
__device__ float wave(float t) const { return std::sin(t * M_PI) + powf(t, 2) + std::pow(t, 2) + std::abs(t) + abs(-t); }
Color pixel(int x, int y) {
    for (int i = 0; i < count; ++i) sum += weights[i] * input(x + (i - 1) * radius, y).g;
    uint8_t level = std::min(255.f, std::max(0.f, sum * 255 + 0.5f));
    return {level / 255.0, wave(0.5f) / 4, std::clamp(floor(time) + min(width, 0.5) + fmod(x, 1) * sqrt(x * x + y), 0.0, 1.0)};
}
)";

class Kernels : public BackendTest {
protected:
    std::string chain_with(std::string_view code) const {
        return "kernel=file=" + folder.write("my.cu", code).string();
    }
    std::string process() const { return "exec framelane process $SAMPLE -q --backend " + GetParam() + " "; }
    ptrdiff_t compiled() const {
        return std::distance(std::filesystem::directory_iterator(folder / "cache/framelane/kernels"), {});
    }

    Scratch folder;
    CacheIn cache{folder};
};
INSTANTIATE_TEST_SUITE_P(, Kernels, testing::Values("cuda", "cpu"),
                         [](const auto& named) { return named.param; });

TEST_P(Kernels, ADamagedCacheIsCompiledAgain) {
    const std::string command = process() + "--frames 1 --results - -p " + chain_with(redder);
    const Outcome first = shell(folder, command);
    ASSERT_EQ(first.status, 0) << first.err;
    for (const std::string damage : {"truncate -s 0 $file", "truncate -s -1000 $file",
                                     "dd if=/dev/zero of=$file seek=1 count=9 conv=notrunc"}) {
        const Outcome again =
            shell(folder, fmt::format("file=$(ls cache/framelane/kernels/*); {} 2>log; {}", damage, command));
        EXPECT_EQ(again.status, 0) << damage << again.err;
        EXPECT_EQ(again.out, first.out) << damage;
    }
    EXPECT_EQ(compiled(), 1);
}

TEST_P(Kernels, PixelsAndMeasuresMatchReferenceAndAValueCompilesNothing) {
    const std::string chain = chain_with(redder);
    double gain = 0;
    for (const Size size : ragged_sizes) {
        gain += 0.25;
        const HostImage in = noise(size, 4);
        Frame frame = run_chain(backend(), chain + ":gain=" + to_text(gain), in);
        const HostImage expected =
            generate(size, 4, [&](int x, int y, int c) { return in.at(x, y, c) * (c == 0 ? gain : 1); });
        EXPECT_TRUE(images_near(download(backend(), frame.picture(backend())), expected, 1));
        double count = 0;
        for (size_t i = 1; i < in.bytes.size(); i += 4) count += in.bytes[i] > 127 ? 1 : 0;
        const auto area = static_cast<double>(size.area());
        EXPECT_EQ(field<double>(frame, "kernel", "sum"), count);
        EXPECT_EQ(field<double>(frame, "kernel", "mean"), count / area);
        EXPECT_EQ(field<double>(frame, "kernel", "min"), count == area ? 1 : 0);
        EXPECT_EQ(field<double>(frame, "kernel", "max"), count > 0 ? 1 : 0);
    }
    EXPECT_EQ(compiled(), 1);
    EXPECT_EQ(shell(folder, process() + "--frames 1 -p " + chain).status, 0);
    EXPECT_EQ(compiled(), 1);
}

TEST_P(Kernels, ReadsStayInsideAndSeeTheSourceAndThePreviousOutput) {
    const std::string chain = chain_with(R"(Color pixel(int x, int y) {
        return {input(x - 2000000000, y + 2000000000).r, source(x + 3, y).g, previous(x, y).b + time};
    })");
    const std::vector images{noise({33, 17}, 4, 1), noise({33, 17}, 4, 2), noise({33, 17}, 4, 3)};
    std::vector<Frame> frames = run_frames(backend(), parse_chain("levels=invert=true," + chain), images);
    const HostImage expected = generate({33, 17}, 4, [&](int x, int y, int c) -> double {
        if (c == 0) return 255 - images[2].at(0, 16, 0);
        return c == 1 ? images[2].at(std::min(x + 3, 32), y, 1)
                      : 255 - images[0].at(x, y, 2) + 255 * (0.04 + 0.08);
    });
    EXPECT_TRUE(images_near(download(backend(), frames[2].picture(backend())), expected, 1));
}

TEST_P(Kernels, EverydayCodeAndTheExamplesAgreeWithTheCpu) {
    const HostImage flat = picture_after(backend(), chain_with(everyday_code), HostImage({9, 9}, 1, 100));
    EXPECT_TRUE(images_near(flat, generate({9, 9}, 4, [](int, int, int c) {
                                return c == 0 ? 100 : c == 1 ? 159 : 128;
                            })));
    const auto cpu = open_cpu_backend(1);
    const std::vector images{noise({70, 40}, 4), scene({70, 40}, 4)};
    for (const std::string_view example : code::examples) {
        const Chain chain = parse_chain("kernel=file=" + std::string(example));
        const HostImage ours =
            download(backend(), run_frames(backend(), chain, images).at(1).picture(backend()));
        EXPECT_TRUE(images_near(ours, download(*cpu, run_frames(*cpu, chain, images).at(1).picture(*cpu)), 1))
            << example;
        EXPECT_FALSE(images_near(ours, images[1], 20)) << example;
    }
}

TEST_P(Kernels, ASlipNamesTheUsersLineBeforeAnythingIsWritten) {
    folder.write("out.jsonl", "precious");
    for (const char* slip :
         {"\r\nColor pixel(int x, int y) {\r\n  return colour;\r\n}", "\n\nColor pixel(int x, int y) { }"}) {
        const Outcome outcome = shell(folder, process() + "-y --results out.jsonl -p " + chain_with(slip));
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, testing::ContainsRegex("my.cu[:(]3[:)].*error"));
    }
    EXPECT_EQ(folder.read("out.jsonl"), "precious");
}

TEST_P(Kernels, WatchAppliesEachSaveAndSurvivesBadOnes) {
    const auto measuring = [](const std::string& value) {
        return "PARAM(a, 0, 0, 9, \"\")\nfloat measure(int, int) { return a + " + value + "; }";
    };
    FFMPEG(folder, "-stream_loop 20 -i $SAMPLE -c copy long.mp4");
    Process run(folder, "exec framelane process long.mp4 --live on --backend " + GetParam() +
                            " --watch --results r.jsonl -p " + chain_with(measuring("1")) + ":a=5");
    const auto reports = [&](const char* mean) {
        return eventually([&] {
            return folder.read("r.jsonl").find(std::string("\"mean\":") + mean) != std::string::npos;
        });
    };
    const auto says = [&](const char* part) {
        return eventually([&] { return run.err().find(part) != std::string::npos; });
    };
    ASSERT_TRUE(reports("6")) << run.err();
    folder.write("my.cu", measuring("nothing"));
    EXPECT_TRUE(says("keeping the last good chain")) << run.err();
    folder.write("my.cu", "PARAM(a)");
    EXPECT_TRUE(says("my.cu:1: write PARAM")) << run.err();
    folder.write("my.cu", measuring("2"));
    EXPECT_TRUE(reports("7")) << run.err();
    run.signal(SIGINT);
    run.wait();
}

TEST(KernelFiles, APresetsCodeRunsOnlyWhenAllowed) {
    const Scratch folder;
    const CacheIn cache(folder);
    folder.write("my.cu", redder);
    folder.write("p.toml", "[[stage]]\nname = 'kernel'\ngain = 2\nfile = 'my.cu'\n");
    const std::string process = "framelane process $SAMPLE --frames 1 --backend cpu --preset ";
    const Outcome refused = shell(folder, process + "p.toml");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--allow-code"));
    EXPECT_FALSE(exists(folder / "cache"));
    EXPECT_THAT(shell(folder, "CXX=no-such-c++ " + process + "p.toml --allow-code").err,
                HasSubstr("no-such-c++ cannot be started"));
    EXPECT_EQ(shell(folder, process + "p.toml --allow-code --set kernel.gain=3").status, 0);
    folder.write("example.toml", "[[stage]]\nname = 'kernel'\nfile = 'trails'\n");
    EXPECT_EQ(shell(folder, process + "example.toml").status, 0);
}

TEST(KernelFiles, ParametersAreLikeAnyStagesAndOutliveAnEdit) {
    const Scratch folder;
    const std::string file =
        folder.write("my.cu", "PARAM(a, 1, 0, 9, \"A.\") PARAM(b, 1, 0, 9, \"B.\") Color pixel();");
    Chain chain = parse_chain("kernel=a=8:file=" + file);
    EXPECT_EQ(parse_chain(chain_text(chain)), chain);
    EXPECT_THAT(error_of([&] { apply_override(chain, "kernel.b=10"); }), HasSubstr("between 0 and 9"));
    folder.write("my.cu",
                 "PARAM(c, 3, 0, 9, \"\") PARAM(b, 2, 0, 9, \"\") PARAM(a, 1, 0, 5, \"\") Color pixel();");
    chain[0].set("file", file);
    EXPECT_EQ(chain[0].values, (std::vector<Value>{file, 3.0, 2.0, 5.0}));
}

TEST(KernelFiles, MistakesInDeclarationsAreNamed) {
    const auto mistake = [](const char* text) {
        return error_of([&] { code::read_declarations(text, "k.cu"); });
    };
    EXPECT_THAT(mistake("// Color pixel(int x, int y)"), HasSubstr("k.cu: there is no function"));
    EXPECT_THAT(mistake("\nPARAM(a, 1, 0, 2)"), HasSubstr("k.cu:2: write PARAM(name, default"));
    EXPECT_THAT(mistake("PARAM(a, 1, 0, 2, \xe2\x80\x9c"
                        "A\xe2\x80\x9d)"),
                HasSubstr("straight quotes"));
    EXPECT_THAT(mistake("PARAM(a, 3, 0, 2, \"\")"), HasSubstr("a default between"));
    EXPECT_THAT(mistake("PARAM(width, 1, 0, 2, \"\")"), HasSubstr("'width' is taken"));
}

// NVRTC needs no GPU, so this runs wherever the toolkit is.
TEST(KernelFiles, CompileForTheOldestGpu) {
    const Scratch folder;
    const auto compile = [&](std::string_view text) {
        return error_of([&] {
            code::compile_for_gpu(code::Program(text, "k.cu").whole_text(), "sm_75", folder / "k.cubin");
        });
    };
    const std::string outcome = compile(everyday_code);
    if (outcome.find("libnvrtc.so") != std::string::npos) GTEST_SKIP() << outcome;
    EXPECT_EQ(outcome, "no error");
    for (const std::string_view example : code::examples)
        EXPECT_EQ(compile(code::read_kernel(code::kernel_file(std::string(example)))), "no error");
    EXPECT_THAT(compile("\nColor pixel(int x, int y) { }"), HasSubstr("k.cu(2): error"));
}

}  // namespace
}  // namespace framelane::test
