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

constexpr Rect inset{1000, 700, 768, 576};

HostImage within_4k(const HostImage& small) {
    return generate({3840, 2160}, 4, [&](int x, int y, int channel) {
        return box_of(small.size).contains({x + 0.5 - inset.x, y + 0.5 - inset.y})
                   ? small.at(x - inset.x, y - inset.y, channel)
                   : 114;
    });
}

Box in_inset(const Box& box) {
    return {box.x + inset.x, box.y + inset.y, box.width, box.height};
}

TEST_P(Networks, TilesFindWhatIsTooSmallForTheWholePicture) {
    const std::vector<Detection> people = found_by("detect=classes=person:threshold=0.7", sample());
    const HostImage large = within_4k(sample());
    EXPECT_LT(found_by("detect=classes=person:threshold=0.7", large).size(), people.size());
    const std::vector<Detection> tiled = found_by("detect=classes=person:threshold=0.7:tiles=5", large);
    EXPECT_EQ(tiled.size(), people.size());
    for (const Detection& person : people) EXPECT_GT(best_overlap(in_inset(person.box), tiled), 0.7);
}

TEST_P(Networks, WithinFindsWhatIsSmallInsideAnEarlierDetectionOfItsClasses) {
    const std::vector<Detection> people = found_by("detect=classes=person:threshold=0.7", sample());
    const Scratch folder;
    folder.write("b.csv",
                 fmt::format("frame_from_0,x,y,width,height,label\n0,{},{},{},{},tv\n0,9,9,50,50,car\n",
                             inset.x, inset.y, inset.width, inset.height));
    const auto found_within = [&](const char* classes) {
        return found_by(fmt::format("import=file={},detect=classes=person:threshold=0.6:size=640:within={}",
                                    (folder / "b.csv").string(), classes),
                        within_4k(sample()));
    };
    const std::vector<Detection> inside = found_within("tv");
    for (const Detection& person : people) EXPECT_GT(best_overlap(in_inset(person.box), inside), 0.7);
    EXPECT_LT(found_within("car").size(), inside.size());
}

TEST_P(Networks, WithinRefusesAClassThatNoEarlierStageGives) {
    const Scratch folder;
    const Outcome outcome =
        shell(folder, "framelane process $SAMPLE -q --frames 1 -p detect,detect@parts=within=truk");
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(
        outcome.err,
        HasSubstr(
            "parts cannot search inside 'truk', which no detector before it finds; did you mean 'truck'?"));
}

TEST_P(Networks, TurnsFindInATurnedPictureWhatIsFoundUpright) {
    const std::string detect = "detect=classes=person:threshold=0.7";
    const std::vector<Detection> people = found_by(detect, sample());
    for (const int angle : {90, 180, 270}) {
        const std::string turned = fmt::format("rotate=angle={},{}", angle, detect);
        EXPECT_LT(found_by(turned, sample()).size(), people.size());
        for (const char* turns : {":turns=all", ":turns=auto"}) {
            const std::vector<Detection> found = found_by(turned + turns, sample());
            for (const Detection& person : people)
                EXPECT_GT(best_overlap(person.box, found), 0.8) << angle << turns;
        }
    }
}

TEST_P(Networks, WithoutEnlargingASmallFrameIsSeenAtItsOwnSizeOrTheModels) {
    for (const auto& [width, size] : {std::pair{320, 416}, {500, 500}, {700, 640}}) {
        const std::string detect = fmt::format("resize=width={},detect=", width);
        EXPECT_TRUE(found_by(detect + "enlarge=false", sample()) ==
                    found_by(fmt::format("{}size={}", detect, size), sample()))
            << width;
    }
}

TEST_P(Networks, AnotherThresholdReusesTheRunAndGivesWhatAFreshOneWould) {
    const Picture picture = sample_picture();
    const neural::Detector strict({.threshold = 0.7});
    const neural::Detector lenient({.threshold = 0.1});
    const auto first = strict.start(backend(), picture, true);
    const auto second = lenient.start(backend(), picture, true);
    const auto fresh = lenient.start(backend(), picture, false);
    EXPECT_EQ(first->listings().at(0).second.run, second->listings().at(0).second.run);
    EXPECT_NE(first->listings()[0].second.run,
              lenient.start(backend(), copied(backend(), picture), true)->listings()[0].second.run);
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
