// People in the sample clip.
#include <gmock/gmock.h>

#include "kernels/devices.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Detecting);

std::vector<Detection> detect(Backend& backend, std::string_view chain, const SourcePointer& source) {
    Engine engine(backend, parse_chain(chain));
    engine.push(source);
    return engine.pop(Wait::to_the_end).value().detections;
}

double best_overlap(const Box& box, const std::vector<Detection>& detections) {
    double best = 0;
    for (const Detection& detection : detections)
        best = std::max(best, intersection_over_union(box, detection.box));
    return best;
}

TEST_P(Detecting, DefaultsFindTheSmallPeopleInTheSample) {
    // Model-labelled, from looking at this frame.
    const Box people[] = {{206, 161, 24, 69}, {360, 211, 36, 82}, {502, 223, 30, 85},
                          {590, 219, 34, 88}, {589, 131, 27, 70}, {679, 106, 20, 52}};
    const SourcePointer source = sample_frames(backend(), 1, 4).at(0);
    const auto found = detect(backend(), "hog", source);
    for (const Box& person : people) EXPECT_GT(best_overlap(person, found), 0.6) << person.x;
    EXPECT_LE(found.size(), 9);
    EXPECT_TRUE(std::ranges::is_sorted(found, std::greater{}, &Detection::score));
    EXPECT_TRUE(found == detect(backend(), "gray,hog", source));
    EXPECT_TRUE(found == detect(backend(), "gaussian,source,hog", source));

    for (const char* chain : {"crop=x=481:y=151,hog=min_height=70",
                              "crop=x=400,resize=width=500:height=800,hog=min_height=70:max_height=100",
                              "hog=grouping=opencv:min_height=70"})
        EXPECT_GT(best_overlap(people[3], detect(backend(), chain, source)), 0.6) << chain;
    for (const Detection& tall :
         detect(backend(), "hog=min_height=100:max_height=130:threshold=-1:padding=0:boxes=window", source))
        EXPECT_THAT(tall.box.height * 0.75, testing::AllOf(testing::Gt(99.5), testing::Lt(130.5)));
    EXPECT_TRUE(run_chain(backend(), "hog", scene({1, 1})).detections.empty());
}

TEST_F(GpuTest, BackendsFindTheSamePeopleInTheWholeSample) {
    const auto cpu = open_cpu_backend();
    const auto on_gpu = sample_frames(backend(), 80), on_cpu = sample_frames(*cpu, 80);
    std::array<int, 2> found{}, matched{};
    for (size_t i = 0; i < on_gpu.size(); ++i) {
        const std::array sides{detect(backend(), "hog", on_gpu[i]), detect(*cpu, "hog", on_cpu[i])};
        for (const int side : {0, 1})
            for (const Detection& detection : sides[side]) {
                ++found[side];
                matched[side] += best_overlap(detection.box, sides[1 - side]) >= 0.5 ? 1 : 0;
            }
    }
    EXPECT_TRUE(on_gpu.at(0)->decoded_on_gpu);
    for (const int side : {0, 1}) EXPECT_GE(matched[side], 0.98 * std::max(found[side], 400));
}

}  // namespace
}  // namespace framelane::test
