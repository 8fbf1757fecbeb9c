#include <future>

#include "pipeline/base/assets.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/run/headless/run.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

/// Runs the sample into a video and results, with `fault` as a stage from frame 30 on. Returns the error.
std::string run_with_fault(Backend& backend, const Scratch& folder, void (*fault)(Backend&)) {
    const Chain chain{scripted_stage("faulty", {.order = true}, [fault](Step& step) {
        if (step.source().index >= 30) fault(step.backend());
    })};
    const OutputSettings output{.sinks = {{folder / "v.mp4"}, {folder / "r.jsonl", Content::results}}};
    return error_of([&] { Run({{.name = assets_folder() / "sample.mp4"}, chain, output}, backend).wait(); });
}

bool has_finished_files(const Scratch& folder) {
    const size_t lines = lines_of(folder.read("r.jsonl")).size();
    return lines >= 20 && read_clip(folder / "v.mp4").frames.size() == lines &&
           exists(folder / "v.mp4.incomplete");
}

TEST_F(GpuTest, RunningOutOfMemoryEndsWithAMessageAndFinishedFiles) {
    const Scratch folder;
    EXPECT_EQ(run_with_fault(backend(), folder, [](Backend& on) { on.array<char>(size_t{1} << 42); }),
              "faulty: the GPU is out of memory");
    EXPECT_TRUE(has_finished_files(folder));
}

TEST_F(GpuTest, DecodersThatComeAndGoSpoilNoRecording) {
    std::future<void> decoding = std::async(std::launch::async, [own = backend().fork()] {
        for (int round = 0; round < 12; ++round) {
            VideoReader reader({.name = assets_folder() / "sample.mp4",
                                .live = round % 2 == 0 ? Live::on : Live::off,
                                .decoders = 1},
                               *own, Log{}, {});
            EXPECT_TRUE(reader.next()->decoded_on_gpu);
        }
    });
    const Picture picture = backend().image({64, 64});
    int recordings = 0, spoilt = 0;
    for (; decoding.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready; ++recordings)
        spoilt += backend().record([&] {
            fill(backend(), picture, 1);
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        })
                      ? 0
                      : 1;
    EXPECT_GT(recordings, 0);
    EXPECT_EQ(spoilt, 0) << "of " << recordings;
}

// After such an error the process cannot use the GPU again, so this runs in one of its own.
TEST_F(GpuTest, AFatalCudaErrorEndsWithAMessageAndFinishedFiles) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [&] {
        const Scratch folder;
        std::cerr << run_with_fault(backend(), folder,
                                    [](Backend& on) { fill(on, {nullptr, {8, 8}, 8}, 0); });
        return has_finished_files(folder) ? 0 : 1;
    };
    EXPECT_EXIT(std::_Exit(run()), testing::ExitedWithCode(0), "CUDA failed: an illegal memory access");
}

}  // namespace
}  // namespace framelane::test
