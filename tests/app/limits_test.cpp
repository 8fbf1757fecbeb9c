// What is past a limit is refused, and what is out of range still gives valid results.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kernels/devices.hpp"
#include "pipeline/output/results/json_lines_writer.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

/// A process's count includes that of the children it has waited for.
constexpr const char* print_bytes_read = "sed -n 's/^rchar: //p' /proc/$$/io";

TEST(Limits, AFilePastItsLimitIsRefusedUnread) {
    const Scratch folder;
    for (const auto& [file, option, limit] : {std::tuple{"a.csv", "-p import=file=", "1024 MB"},
                                              {"a.cube", "-p lut=file=", "512 MB"},
                                              {"a.json", "-p hog=model=", "64 MB"},
                                              {"a.xml", "-p cascade=model=", "64 MB"},
                                              {"a.cu", "-p kernel=file=", "256 kB"},
                                              {"a.toml", "--preset ", "1 MB"},
                                              {"b.toml", "--preset redact --edits ", "16 MB"}}) {
        resize_file(folder.write(file, ""), uintmax_t{3} << 30);
        const Outcome outcome =
            shell(folder, fmt::format("framelane process $SAMPLE --backend cpu --results r.jsonl {}{}; {}",
                                      option, file, print_bytes_read));
        EXPECT_THAT(outcome.err, HasSubstr(fmt::format("{}: larger than the limit of {}", file, limit)));
        if (!outcome.out.empty()) {
            EXPECT_LT(std::stoll(outcome.out), 10'000'000) << file;
        }
    }
}

TEST(Limits, ResultsAreJsonWhateverAModelReturns) {
    Frame frame(sample_frames(*open_cpu_backend(), 1).at(0));
    for (const double odd : {HUGE_VAL, -HUGE_VAL, std::nan("")}) {
        frame.detections = {{{odd, odd, odd, odd}, odd, "\xff\"\n"}};
        frame.reports = {{"own", {{"a\"b", odd}}}};
        const nlohmann::json results = nlohmann::json::parse(json_line(frame));
        for (const char* field : {"x", "y", "width", "height", "score"})
            EXPECT_TRUE(results["detections"][0][field].is_number()) << field;
        EXPECT_TRUE(results["own"]["a\"b"].is_null());
    }
}

}  // namespace
}  // namespace framelane::test
