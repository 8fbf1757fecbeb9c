// What runs a network, and what the user is told of it.
#include <nlohmann/json.hpp>

#include "pipeline/detection/neural/detector.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/onnx_writer.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

/// Its results are in OPTION.jsonl, and its summary on standard output.
Outcome detect_with(const Scratch& folder, const std::string& model, const std::string& option,
                    const std::string& before = "") {
    return shell(folder,
                 before + " framelane process $SAMPLE -y --frames 3 -p detect=size=64:threshold=0.1:model=" +
                     model + " --summary - --results " + option + ".jsonl --inference " + option);
}

std::string inference_in(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out).at("inference").at("detect");
}

TEST(InferenceChoice, TheCpuTakesOnnxRuntimeAndRefusesOurKernels) {
    SKIP_WITHOUT_NETWORKS();
    const Scratch folder;
    const Outcome usual = detect_with(folder, "yunet --backend cpu", "auto");
    EXPECT_EQ(inference_in(usual), "onnxruntime");
    EXPECT_THAT(usual.err, testing::Not(HasSubstr("ONNX Runtime")));
    const Outcome refused = detect_with(folder, "yunet --backend cpu", "builtin");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("our kernels need a GPU"));
}

class GpuInference : public GpuTest {
protected:
    void SetUp() override {
        SKIP_WITHOUT_NETWORKS();
        GpuTest::SetUp();
    }

    const Scratch folder;
    const std::string bare =
        "env -u FRAMELANE_ONNXRUNTIME -u FRAMELANE_FETCH_RUNTIME XDG_DATA_HOME=$PWD/none";
};

TEST_F(GpuInference, ThePublishedModelsNeedNoRuntime) {
    const Outcome outcome = detect_with(folder, inference::model_file("yolox-nano"), "auto", bare);
    EXPECT_EQ(inference_in(outcome), "builtin");
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("ONNX Runtime")));
    const std::string fetch = bare +
                              " FRAMELANE_MODELS=" + inference::model_file("yunet").parent_path().string() +
                              " framelane fetch --offline";
    EXPECT_EQ(shell(folder, fetch).status, 0);
    EXPECT_EQ(shell(folder, fetch + " onnxruntime").status, 1);
}

TEST_F(GpuInference, AnotherLayerFallsBackAndIsNamed) {
    folder.write("own.onnx", small_detector("Elu", 1));
    const Outcome usual = detect_with(folder, "own.onnx", "auto");
    EXPECT_EQ(inference_in(usual), "onnxruntime");
    for (const Outcome& outcome :
         {usual, detect_with(folder, "own.onnx", "builtin"), detect_with(folder, "own.onnx", "auto", bare)}) {
        EXPECT_EQ(outcome.status, outcome.out == usual.out ? 0 : 1);
        EXPECT_THAT(outcome.err, HasSubstr("a layer of the kind Elu"));
    }
}

TEST_F(GpuInference, AFrameThatOverflowsIsRunAgainInFullPrecision) {
    folder.write("own.onnx", small_detector("Relu", 3000));
    EXPECT_THAT(detect_with(folder, "own.onnx", "auto").err, HasSubstr("too large for half precision"));
    EXPECT_EQ(inference_in(detect_with(folder, "own.onnx", "onnxruntime")), "onnxruntime");
    EXPECT_THAT(folder.read("auto.jsonl"), HasSubstr(R"("label":"face")"));
    EXPECT_TRUE(folder.read("auto.jsonl") == folder.read("onnxruntime.jsonl"));
    for (const Outcome& outcome :
         {detect_with(folder, "own.onnx", "builtin"), detect_with(folder, "own.onnx", "auto", bare)}) {
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("too large for half precision"));
    }
}

TEST_F(GpuInference, EachModelFindsWhatItDoesOnTheCpuAndTheSameInAnyBatch) {
    const Picture picture = Frame(sample_frames(backend(), 1).at(0)).picture(backend());
    const HostImage image = download(backend(), picture);
    for (const char* name : {"yolox-nano", "yunet", "yunet-n", "centerface", "plates"}) {
        SKIP_WITHOUT_MODEL(name);
        SCOPED_TRACE(name);
        const neural::Detector detector({.model = name, .threshold = 0.0005});
        const auto alone = detector.start(backend(), picture, false);
        alone->wait();
        const std::vector<Detection> found = detector.detections(*alone);
        const Frame on_cpu =
            run_chain(*open_cpu_backend(), "detect=threshold=0.0005:model=" + std::string(name), image);
        ASSERT_FALSE(found.empty() || on_cpu.detections.empty());
        EXPECT_NEAR(found[0].score, on_cpu.detections[0].score, 0.01);
        EXPECT_GT(intersection_over_union(found[0].box, on_cpu.detections[0].box), 0.95);

        std::vector<std::shared_ptr<const neural::Search>> searches(40);
        for (auto& search : searches) search = detector.start(backend(), picture, false);
        for (const auto& search : {searches[1], searches[20], searches[39]}) {
            search->wait();
            EXPECT_TRUE(detector.detections(*search) == found);
        }
    }
}

}  // namespace
}  // namespace framelane::test
