// Users' files that have a known family's shapes, and mean something else by them.
#include <gmock/gmock.h>

#include "kernels/devices.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/onnx_writer.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

constexpr int cells_of_32 = 16 + 4 + 1;

/// With a model that gives `row` so many times, whatever it sees. As columns, they are YOLOv8's.
std::vector<Detection> found_with(const std::vector<float>& row, int count, bool as_columns,
                                  const std::string& settings = "") {
    OnnxWriter net;
    const std::string nothing =
        net.node("Mul", {net.node("ReduceMax", {OnnxWriter::picture}, {{"keepdims", 0}}),
                         net.floats({1, count, 1}, std::vector<float>(count))});
    const std::string rows = net.node("Add", {nothing, net.floats({std::ssize(row)}, row)});
    const Scratch folder;
    folder.write("own.onnx",
                 net.giving({as_columns ? net.node("Transpose", {rows}, {{"perm", {0, 2, 1}}}) : rows}));
    return run_chain(*open_cpu_backend(1),
                     "detect=size=32:model=" + (folder / "own.onnx").string() + settings, HostImage({32, 32}))
        .detections;
}

TEST(OwnModels, OneThatDoesNotBehaveLikeItsFamilyIsRefused) {
    SKIP_WITHOUT_NETWORKS();
    const auto refusal = [](const std::vector<float>& row, bool as_columns) {
        return error_of([&] { found_with(row, cells_of_32, as_columns); });
    };
    EXPECT_FALSE(found_with({0.5, 0.5, 0, 0, 1, 0.9F}, cells_of_32, false).empty());
    EXPECT_THAT(refusal({4, 4, 20, 20, 0.9F, 0}, false),
                HasSubstr("shapes of YOLOX, but most of its boxes lie far outside"));
    EXPECT_FALSE(found_with({16, 16, 8, 8, 0.9F}, cells_of_32, true).empty());
    EXPECT_THAT(refusal({16, 16, 8, 8, 0.9F, 14, 15, 1}, true), HasSubstr("its scores reach 15"));
    EXPECT_THAT(refusal({0.5, 0.5, 0.25, 0.25, 0.9F}, true), HasSubstr("fractions"));
    EXPECT_THAT(refusal({16, 16, 8, 8, NAN}, true), HasSubstr("no numbers"));
}

TEST(OwnModels, ClassesOfAnUnknownNumberAreNotCocosUnlessAskedFor) {
    SKIP_WITHOUT_NETWORKS();
    const auto label = [](const std::string& settings) {
        return found_with({4, 4, 20, 20, 0.9F, 2}, 300, false, settings).at(0).label;
    };
    EXPECT_EQ(label(""), "2");
    EXPECT_EQ(label(":classes=2"), "2");
    EXPECT_EQ(label(":names=coco:classes=car"), "car");
    EXPECT_THAT(error_of([&] { label(":classes=car"); }), HasSubstr("names=coco"));
}

}  // namespace
}  // namespace framelane::test
