// The `detect` stage with the real models.
#include <fmt/format.h>
#include "kernels/devices.hpp"
#include "pipeline/detection/neural/detector.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

class Networks : public BackendTest {
protected:
    void SetUp() override {
        SKIP_WITHOUT_NETWORKS();
        BackendTest::SetUp();
    }

    Picture sample_picture() { return Frame(sample_frames(backend(), 1).at(0)).picture(backend()); }
    HostImage sample() { return download(backend(), sample_picture()); }
    std::vector<Detection> found_by(const std::string& chain, const HostImage& image) {
        return run_chain(backend(), chain, image).detections;
    }
};
INSTANTIATE_TEST_SUITE_P(, Networks, testing::Values("cuda", "cpu"),
                         [](const auto& named) { return named.param; });

double best_overlap(const Box& box, std::span<const Detection> others) {
    double best = 0;
    for (const Detection& other : others) best = std::max(best, intersection_over_union(box, other.box));
    return best;
}

TEST_P(Networks, FindThePeopleThatHogFindsAndAgreeBetweenBackends) {
    const HostImage image = sample();
    const std::vector<Detection> people = found_by("detect=classes=person:threshold=0.7", image);
    const std::vector<Detection> by_hog = found_by("hog=threshold=1", image);
    ASSERT_GE(by_hog.size(), 3);
    for (const Detection& person : by_hog) EXPECT_GT(best_overlap(person.box, people), 0.5);
    const Frame on_one_core = run_chain(*open_cpu_backend(1), "detect=classes=person:threshold=0.68", image);
    for (const Detection& person : people) {
        EXPECT_EQ(person.label, "person");
        EXPECT_GT(best_overlap(person.box, on_one_core.detections), 0.98);
    }
    EXPECT_GT(found_by("detect", image).size(), people.size());  // There are cars too.
    const std::vector<Detection> after_crop = found_by("crop=x=100:y=60,resize=width=900,gray,detect", image);
    EXPECT_GT(best_overlap(people[0].box, after_crop), 0.7);
}

TEST_P(Networks, RunWhereTheBackendDoes) {
    const neural::Detector detector({});
    detector.start(backend(), sample_picture(), false);
    EXPECT_EQ(detector.execution().inference,
              backend().cuda_handles() ? Inference::builtin : Inference::onnxruntime);
    EXPECT_EQ(detector.execution().gpu_failure, "");
}

TEST_P(Networks, TilesFindWhatIsTooSmallForTheWholePicture) {
    const HostImage small = sample();
    const std::vector<Detection> people = found_by("detect=classes=person:threshold=0.7", small);
    const HostImage large = generate({3840, 2160}, 4, [&](int x, int y, int channel) {
        const bool is_inside =
            x >= 1000 && y >= 700 && x < 1000 + small.size.width && y < 700 + small.size.height;
        return is_inside ? small.at(x - 1000, y - 700, channel) : 114;
    });
    EXPECT_LT(found_by("detect=classes=person:threshold=0.7", large).size(), people.size());
    const std::vector<Detection> tiled = found_by("detect=classes=person:threshold=0.7:tiles=5", large);
    EXPECT_EQ(tiled.size(), people.size());
    for (const Detection& person : people)
        EXPECT_GT(best_overlap({person.box.x + 1000, person.box.y + 700, person.box.width, person.box.height},
                               tiled),
                  0.7);
}

TEST_P(Networks, AnotherThresholdReusesTheRunAndGivesWhatAFreshOneWould) {
    const Picture picture = sample_picture();
    const neural::Detector strict({.threshold = 0.7});
    const neural::Detector lenient({.threshold = 0.1});
    const auto first = strict.start(backend(), picture, true);
    const auto second = lenient.start(backend(), picture, true);
    const auto fresh = lenient.start(backend(), picture, false);
    EXPECT_EQ(first->listings.at(0).second.run, second->listings.at(0).second.run);
    EXPECT_NE(first->listings[0].second.run,
              lenient.start(backend(), copied(backend(), picture), true)->listings[0].second.run);
    second->wait();
    fresh->wait();
    EXPECT_TRUE(lenient.detections(*second) == lenient.detections(*fresh));
    EXPECT_LT(strict.detections(*first).size(), lenient.detections(*second).size());
}

TEST_P(Networks, DecodersAndOtherInputsChangeNoResult) {
    const Scratch folder;
    FFMPEG(folder, "-stream_loop 1 -i $SAMPLE -s 384x288 -c:v libx264 -preset ultrafast -g 20 a.mp4");
    const std::string process =
        "framelane process -q --preset objects --set detect.size=256 --set detect.threshold=0.2 --backend " +
        GetParam();
    const Outcome outcome = shell(
        folder,
        fmt::format(
            "cp a.mp4 b.mp4 && {0} a.mp4 --decoders 1 --results one.jsonl && "
            "{0} a.mp4 --decoders 3 --results three.jsonl && {0} a.mp4 b.mp4 --results '{{name}}.jsonl'",
            process));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(folder.read("one.jsonl"), HasSubstr(R"("label":"person")"));
    for (const char* other : {"three.jsonl", "a.jsonl", "b.jsonl"})
        EXPECT_TRUE(folder.read(other) == folder.read("one.jsonl")) << other;
}

TEST_P(Networks, TakeAnySizeAndNameEachMistake) {
    for (const Size size : {Size{1, 1}, Size{2000, 1}, Size{31, 33}})
        EXPECT_THAT(found_by("detect=threshold=0.9,detect=model=yunet:threshold=0.9", HostImage(size)),
                    testing::IsEmpty());
    const Scratch folder;
    const std::string whole = inference::model_file("yunet");
    shell(folder, fmt::format("head -c 9999 '{}' >cut.onnx; echo PK >best.pt", whole));
    for (const auto& [chain, reason] : std::map<std::string, std::string>{
             {"detect=classes=persn", "did you mean 'person'"},
             {"detect=classes='traffic light'", "traffic_light"},
             {"detect=model=yunet:classes=person", "face"},
             {"detect=names='a b'", "has 80 classes"},
             {"detect=model=yolox", "did you mean 'yolox-nano'"},
             {"detect=model=missing.onnx", "missing.onnx: No such file"},
             {"detect=model=" + (folder / "cut.onnx").string(), "not a whole one"},
             {"detect=model=" + (folder / "best.pt").string(), "export the model to ONNX"}})
        EXPECT_THAT(error_of([&, text = chain] { found_by(text, HostImage({8, 8})); }), HasSubstr(reason));
}

}  // namespace
}  // namespace framelane::test
