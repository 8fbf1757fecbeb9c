// Recognising a network by its shapes, and reading its boxes. None of this needs ONNX Runtime.
#include <gmock/gmock.h>
#include "kernels/devices.hpp"
#include "pipeline/detection/neural/detector.hpp"
#include "pipeline/detection/neural/suppression.hpp"

#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

using namespace neural;
using testing::AllOf;
using testing::HasSubstr;

Tensor shaped(const std::string& name, std::vector<int64_t> shape, ElementType type = ElementType::float32) {
    return {name, type, std::move(shape)};
}

/// Its input has 84 cells.
Signature giving(Tensors outputs) {
    return {.file = "/nowhere/model.onnx",
            .inputs = {shaped("images", {1, 3, 64, 64})},
            .outputs = std::move(outputs)};
}

using Values = std::map<std::string, std::map<int, float>>;

/// The class and the box of the one candidate in outputs that are all `blank` but for `values`.
std::pair<int, Box> only_find(const Signature& signature, const Values& values, float blank = 0) {
    const auto backend = open_cpu_backend(1);
    Tensors outputs = signature.outputs;
    for (Tensor& output : outputs) {
        output.memory = backend->pool(Memory::host).take(output.bytes());
        std::fill_n(output.floats(), output.bytes() / sizeof(float), blank);
        if (values.contains(output.name))
            for (const auto& [place, value] : values.at(output.name)) output.floats()[place] = value;
    }
    const auto family = recognize(signature);
    const Predictions predictions = family->predictions(outputs);
    std::vector<Candidate> found(predictions.items());
    int count = 0;
    backend->list_candidates(predictions, 0.6F, found.data(), &count);
    EXPECT_EQ(count, 1);
    return {found[0].label, family->box_of(found[0], signature.input_size())};
}

const std::pair<int, Box> a_cat{1, {16, 8, 16, 16}};

TEST(Families, YoloxAndYunetGiveOffsetsFromCells) {
    Signature yolox = giving({shaped("output", {1, 84, 7})});
    const int row = 7 * (64 + 4 + 1);  // Stride 16, second row, second column.
    EXPECT_EQ(only_find(yolox, {{"output", {{row, 0.5}, {row + 4, 1}, {row + 6, 1}}}}), a_cat);
    EXPECT_EQ(recognize(yolox)->place({1920, 1080}, 0).input, (Size{640, 384}));

    yolox.operators = {"Exp"};
    EXPECT_EQ(only_find(yolox, {{"output", {{0, 24}, {1, 16}, {2, 16}, {3, 16}, {4, 1}, {6, 1}}}}), a_cat);
    EXPECT_EQ(recognize(yolox)->place({1920, 1080}, 0).input, (Size{64, 64}));

    Signature yunet = giving({});
    for (const int stride : grid_strides)
        for (const auto& [kind, columns] : {std::pair{"cls_", 1}, {"obj_", 1}, {"bbox_", 4}})
            yunet.outputs.push_back(
                shaped(kind + std::to_string(stride), {1, cells_in({64, 64}, stride), columns}));
    EXPECT_EQ(
        only_find(yunet, {{"cls_16", {{5, 1}}}, {"obj_16", {{5, 0.5}}}, {"bbox_16", {{20, 0.5}}}}).second,
        a_cat.second);
}

TEST(Families, CenterFaceGivesYBeforeX) {
    const Signature planes =
        giving({shaped("scores", {1, 1, 16, 16}), shaped("sizes", {1, 2, 16, 16}),
                shaped("offsets", {1, 2, 16, 16}), shaped("landmarks", {1, 10, 16, 16})});
    const int cell = 3 * 16 + 5;
    const Box box = only_find(planes, {{"scores", {{cell, 1}}},
                                       {"sizes", {{cell, std::log(4.0F)}}},
                                       {"offsets", {{cell, 0.5}, {256 + cell, -0.5}}}})
                        .second;
    EXPECT_GT(intersection_over_union(box, {18, 8, 4, 16}), 0.999);
}

TEST(Families, PlatesHaveTheirClassesAfterTheirCorners) {
    Signature plates = giving({shaped("output", {1, 3 * 84, 15})});
    EXPECT_EQ(recognize(plates)->traits.classes, 10);
    plates.inputs[0].name = "input";
    EXPECT_EQ(
        only_find(plates, {{"output", {{15, 24}, {16, 16}, {17, 16}, {18, 16}, {19, 1}, {20, 50}, {29, 1}}}}),
        a_cat);
    EXPECT_EQ(recognize(plates)->place({200, 100}, 0).content, (Rect{0, 16, 64, 32}));
}

TEST(Families, UltralyticsNamesItsClassesAndCentresThePicture) {
    Signature dense = giving({shaped("output0", {1, 6, 84})});
    dense.metadata = {
        {"author", "Ultralytics"}, {"task", "detect"}, {"names", R"({0: "dog's toy", 1: 'cat'})"}};
    EXPECT_EQ(only_find(dense, {{"output0", {{3, 24}, {87, 16}, {171, 16}, {255, 16}, {423, 1}}}}), a_cat);
    EXPECT_THAT(recognize(dense)->traits.class_names, testing::ElementsAre("dog's toy", "cat"));
    EXPECT_EQ(recognize(dense)->place({200, 100}, 0).content, (Rect{0, 16, 64, 32}));

    Signature end_to_end = dense;
    end_to_end.outputs = {shaped("output0", {1, 300, 6})};
    EXPECT_EQ(only_find(end_to_end, {{"output0", {{6, 16}, {7, 8}, {8, 32}, {9, 24}, {10, 1}, {11, 1}}}}),
              a_cat);

    dense.metadata["task"] = "pose";
    EXPECT_THAT(error_of([&] { recognize(dense); }), HasSubstr("'pose'"));
}

TEST(Families, Yolov5To7GivePixelsAndAnObjectness) {
    const std::map<int, float> row{{7, 24}, {8, 16}, {9, 16}, {10, 16}, {11, 1}, {13, 1}};
    for (const Tensors& outputs :
         {Tensors{shaped("output0", {1, 3 * 84, 7})}, Tensors{shaped("outputs", {1, 84, 7})},
          Tensors{shaped("output", {1, 3 * 85, 7}), shaped("raw", {1, 3, 8, 8, 7})}}) {
        EXPECT_EQ(only_find(giving(outputs), {{outputs[0].name, row}}), a_cat);
        EXPECT_FALSE(recognize(giving(outputs))->traits.coding.is_bgr);
    }
    Signature renamed = giving({shaped("outputs", {1, 84, 7})});
    renamed.operators = {"Slice"};
    EXPECT_EQ(recognize(renamed)->traits.name, "YOLOX");
    // With one class, it has as many columns as rows that are chosen already.
    Signature one_class = giving({shaped("output0", {1, 3 * 84, 6})});
    one_class.metadata = {{"names", "{0: 'plate'}"}};
    EXPECT_EQ(
        only_find(one_class, {{"output0", {{0, 24}, {1, 16}, {2, 16}, {3, 16}, {4, 1}, {5, 1}}}}).second,
        a_cat.second);
}

TEST(Families, AYoloThatSamplesAGridIsNoRtDetr) {
    Signature dense = giving({shaped("output0", {1, 6, 84})}),
              chosen = giving({shaped("output0", {1, 300, 6})});
    dense.operators = chosen.operators = {"GridSample"};
    chosen.metadata = {{"head", "Detect"}, {"names", "[dog, cat]"}};
    EXPECT_EQ(only_find(dense, {{"output0", {{3, 24}, {87, 16}, {171, 16}, {255, 16}, {423, 1}}}}), a_cat);
    EXPECT_EQ(only_find(chosen, {{"output0", {{6, 16}, {7, 8}, {8, 32}, {9, 24}, {10, 1}, {11, 1}}}}), a_cat);
}

TEST(Families, DetrAndItsSuccessorsGiveFractions) {
    Signature detr = giving({shaped("logits", {1, 100, 3}), shaped("pred_boxes", {1, 100, 4})});
    const Values values{{"logits", {{4, 9}}}, {"pred_boxes", {{4, 0.375}, {5, 0.25}, {6, 0.25}, {7, 0.25}}}};
    EXPECT_EQ(only_find(detr, values), a_cat);
    EXPECT_EQ(recognize(detr)->traits.classes, 2);
    detr.is_size_fixed = false;
    EXPECT_EQ(recognize(detr)->place({1920, 1080}, 0).input, (Size{1333, 750}));

    detr.operators = {"GridSample"};
    EXPECT_EQ(only_find(detr, values, -9), a_cat);
    EXPECT_EQ(recognize(detr)->traits.classes, 3);

    Signature chosen = giving(
        {shaped("labels", {1, 5}, ElementType::int64), shaped("boxes", {1, 5, 4}), shaped("scores", {1, 5})});
    chosen.inputs.push_back(shaped("orig_target_sizes", {1, 2}, ElementType::int64));
    EXPECT_EQ(
        only_find(chosen, {{"scores", {{0, 1}}}, {"boxes", {{0, 0.25}, {1, 0.125}, {2, 0.5}, {3, 0.375}}}})
            .second,
        a_cat.second);
}

TEST(Families, AnyOtherIsRefusedWithItsShapesAndTheKnownOnes) {
    EXPECT_THAT(error_of([] { recognize(giving({shaped("classes", {1, 1000})})); }),
                AllOf(HasSubstr("images 1x3x64x64"), HasSubstr("classes 1x1000"), HasSubstr("YOLOX")));
    EXPECT_THAT(error_of([] { recognize(giving({shaped("output0", {1, 168, 85})})); }),
                HasSubstr("1x168x85"));
}

TEST(Tiles, EverySmallObjectLiesWholeInOne) {
    for (const Size picture : {Size{3840, 2160}, Size{1080, 1920}, Size{333, 20}, Size{1, 1}})
        for (const int across : {2, 3, 7}) {
            const std::vector<Rect> tiles = tiles_of(picture, across);
            const Size object{std::max(tiles[0].width / 4, 1), std::max(tiles[0].height / 4, 1)};
            for (const Rect& tile : tiles) ASSERT_EQ(intersection(tile, picture), tile);
            for (int y = 0; y + object.height <= picture.height; y += 17)
                for (int x = 0; x + object.width <= picture.width; x += 17)
                    ASSERT_TRUE(std::ranges::any_of(tiles, [&](const Rect& tile) {
                        return intersection({x - tile.x, y - tile.y, object.width, object.height},
                                            tile.size())
                                   .size() == object;
                    }));
        }
}

TEST(Suppression, IsByClassButVehiclesAreOne) {
    const auto kept = [](double overlap) {
        std::string labels;
        for (const Detection& found : suppress_by_class({{{0, 0, 10, 10}, 0.5, "car"},
                                                         {{0, 0, 10, 11}, 0.6, "truck"},
                                                         {{0, 0, 10, 10}, 0.4, "person"},
                                                         {{1, 0, 10, 10}, 0.3, "person"}},
                                                        overlap))
            labels += found.label + " ";
        return labels;
    };
    EXPECT_EQ(kept(0.65), "truck person ");
    EXPECT_EQ(kept(1), "truck person person ");
}

}  // namespace
}  // namespace framelane::test
