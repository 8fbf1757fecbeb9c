// Planning needs no GPU. The reference runs each plan, and ONNX Runtime says what should come out.
#include <gmock/gmock.h>

#include "kernels/devices.hpp"
#include "pipeline/inference/graph/onnx_file.hpp"
#include "pipeline/inference/model.hpp"
#include "tests/reference/network.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/onnx_writer.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using inference::Plan;
using testing::HasSubstr;
using Name = OnnxWriter::Name;

Plan plan_of(const std::string& bytes, Size size = {64, 32}) {
    const inference::Graph graph = inference::read_graph(bytes);
    return plan_for(graph, size, graph.outputs);
}

/// On noise of up to that level.
void expect_as_runtime(const std::filesystem::path& file, Size size, float brightest) {
    const inference::Model model(file);
    const auto host = open_cpu_backend(1);
    const inference::Tensors inputs = model.make_inputs(*host, size);
    const std::span planes(inputs[0].floats(), inputs[0].elements());
    std::mt19937 random(3);
    for (float& value : planes) value = std::uniform_real_distribution<float>(0, brightest)(random);
    inference::RuntimeSession session = model.open(inputs, std::nullopt, 1);
    inference::Tensors expected = session.try_out();
    for (inference::Tensor& output : expected) output.memory = host->pool(Memory::host).take(output.bytes());
    session.bind_outputs(expected);
    session.run();

    const Plan plan = model.plan(size, model.signature().outputs);
    reference::Workspace workspace(plan.program);
    workspace.put_picture(plan.program, planes);
    workspace.run(plan.program);
    const float* ours = &workspace.floats[plan.outputs_offset / sizeof(float)];
    ASSERT_EQ(plan.outputs.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
        ASSERT_EQ(plan.outputs[i].shape, expected[i].shape);
        for (const float value : std::span(expected[i].floats(), expected[i].elements()))
            ASSERT_NEAR(*ours++, value, 1e-3 * std::max(std::abs(value), 1.0F)) << expected[i].name;
    }
}

void expect_as_runtime(const std::string& bytes, Size size) {
    const Scratch folder;
    folder.write("model.onnx", bytes);
    expect_as_runtime(folder / "model.onnx", size, 1);
}

TEST(Planning, ThePublishedModelsGiveWhatOnnxRuntimeDoes) {
    for (const char* name : {"yolox-nano", "yunet", "yunet-n", "centerface", "plates"}) {
        SKIP_WITHOUT_MODEL(name);
        SCOPED_TRACE(name);
        const bool is_fixed = name == std::string("plates");
        expect_as_runtime(inference::model_file(name), is_fixed ? Size{320, 320} : Size{160, 96},
                          is_fixed ? 1 : 255);
    }
}

/// YOLOv8's kinds of block, and its head with anchors that are worked out from the shapes.
std::string small_yolov8() {
    OnnxWriter net;
    const auto block = [&](const Name& input, int from, int to, int side, int stride = 1) {
        return net.silu(net.convolution(input, from, to, side, stride));
    };
    const Name stem = block(block(OnnxWriter::picture, 3, 16, 6, 2), 16, 32, 3, 2);
    const auto halves = net.node("Split", {block(stem, 32, 32, 1)}, {{"axis", 1}}, 2);
    const Name residual = net.node("Add", {halves[1], block(block(halves[1], 16, 16, 3), 16, 16, 3)});
    const Name features =
        block(net.node("Concat", {halves[0], halves[1], residual}, {{"axis", 1}}), 48, 24, 1);

    const Name both = net.node(
        "Concat", {net.convolution(features, 24, 4 * 6), net.convolution(features, 24, 3)}, {{"axis", 1}});
    const auto parts =
        net.node("Split", {net.reshape(both, {1, 27, -1}), net.integers({24, 3})}, {{"axis", 1}}, 2);
    const Name bins = net.node("Transpose", {net.reshape(parts[0], {1, 4, 6, -1})}, {{"perm", {0, 2, 1, 3}}});
    const Name mean = net.node(
        "Conv", {net.node("Softmax", {bins}, {{"axis", 1}}), net.floats({1, 6, 1, 1}, {0, 1, 2, 3, 4, 5})});

    const Name shape = net.node("Shape", {features});
    const Name width = net.node("Gather", {shape, net.integer_scalar(3)});
    const Name columns = net.node(
        "Cast", {net.node("Range", {net.integer_scalar(0), width, net.integer_scalar(1)})}, {{"to", 1}});
    const Name anchors = net.reshape(
        net.node("Expand", {net.node("Unsqueeze", {columns, net.integers({0})}), net.slice(shape, 0, 2, 4)}),
        {-1});
    const Name boxes = net.node(
        "Div",
        {net.node("Sub", {anchors, net.node("Squeeze", {mean, net.integers({1})})}), net.floats({}, {2})});
    return net.giving({net.node("Concat", {boxes, net.node("Sigmoid", {parts[1]})}, {{"axis", 1}})});
}

TEST(Planning, Yolov8sLayersGiveWhatOnnxRuntimeDoes) {
    SKIP_WITHOUT_NETWORKS();
    expect_as_runtime(small_yolov8(), {72, 40});
}

/// Each step reads any earlier result, so that layers have siblings, and several readers or none.
std::string random_network(unsigned seed) {
    struct Features {
        Name name;
        int channels, level;
    };
    OnnxWriter net(seed);
    std::mt19937 random(seed);
    const auto any = [&](std::initializer_list<int> choices) {
        return choices.begin()[random() % choices.size()];
    };
    const auto activated = [&](const Name& name) {
        return any({0, 1}) == 0 ? name : any({0, 1}) == 0 ? net.node("Relu", {name}) : net.silu(name);
    };
    const auto pooled = [&](const Name& name, int side, int stride) {
        const int pad = (side - 1) / 2;
        return net.node(
            "MaxPool", {name},
            {{"kernel_shape", {side, side}}, {"strides", {stride, stride}}, {"pads", {pad, pad, pad, pad}}});
    };
    std::vector<Features> all{
        {activated(net.convolution(OnnxWriter::picture, 3, 16, any({2, 3, 5, 6}), 2)), 16, 0}};
    std::vector<Name> outputs;
    for (int step = 0; step < 14; ++step) {
        auto [name, channels, level] = random() % 3 == 0 ? all[random() % all.size()] : all.back();
        const int stride = level < 3 ? any({1, 1, 2}) : 1, wanted = any({3, 8, 16, 24, 40, 104});
        switch (random() % 10) {
            case 0:
            case 1: name = activated(net.convolution(name, std::exchange(channels, wanted), wanted)); break;
            case 2:
                name = activated(net.convolution(name, std::exchange(channels, wanted), wanted, 3));
                break;
            case 3:
            case 4:
                name = activated(net.convolution(name, channels, channels, 3, stride, channels));
                level += stride - 1;
                break;
            case 5:
                outputs.push_back(pooled(name, 3, 1));
                name = pooled(name, stride == 2 ? 2 : 7, stride);
                level += stride - 1;
                break;
            case 6: {
                const Name shortcut = net.convolution(name, channels, 16);
                name = net.node("Add", {shortcut, activated(net.convolution(
                                                      net.convolution(shortcut, 16, 16, 3, 1, 16), 16, 16))});
                channels = 16;
                break;
            }
            case 7:
                name = net.node("Concat",
                                {net.convolution(name, channels, 8), net.slice(name, 1, 1, channels, 2)},
                                {{"axis", 1}});
                channels = 8 + channels / 2;
                break;
            case 8:
                if (level-- == 0) continue;
                name = net.node("Resize", {name, "", net.floats({4}, {1, 1, 2, 2})});
                break;
            default:
                if (level-- == 0) continue;
                name = net.node("ConvTranspose", {name, net.random({channels, 8, 2, 2}, -0.3F, 0.3F)},
                                {{"strides", {2, 2}}});
                name = net.node("BatchNormalization", {name, net.random({8}, 1, 2), net.random({8}, -1, 1),
                                                       net.random({8}, -1, 1), net.random({8}, 1, 2)});
                channels = 8;
        }
        all.push_back({name, channels, level});
    }
    outputs.push_back(all.back().name);
    outputs.push_back(net.node("Exp", {net.node("Sigmoid", {all[all.size() / 2].name})}));
    return net.giving(outputs);
}

TEST(Planning, RandomNetworksGiveWhatOnnxRuntimeDoes) {
    SKIP_WITHOUT_NETWORKS();
    for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        expect_as_runtime(random_network(seed), {48, 32});
    }
}

TEST(Planning, AnInvertedResidualIsOneLayerAndMapsShareMemory) {
    OnnxWriter net;
    Name features = net.convolution(OnnxWriter::picture, 3, 16, 3, 2);
    for (int block = 0; block < 10; ++block) {
        const Name wide = net.node("Relu", {net.convolution(features, 16, 96)});
        features = net.node(
            "Add", {features, net.convolution(net.silu(net.convolution(wide, 96, 96, 3, 1, 96)), 96, 16)});
    }
    net.convolution(features, 16, 16);  // No output needs it.
    const Plan plan = plan_of(net.giving({net.node("Sigmoid", {features})}));
    EXPECT_EQ(plan.program.layers.size(), 11);
    EXPECT_EQ(plan.program.passes.size(), 1);
    EXPECT_EQ(plan.outputs_offset, 2 * (32 * 16 * 16 * 2));
}

TEST(Planning, WhatOurKernelsLackIsNamed) {
    const auto reason = [](auto extend) {
        OnnxWriter net;
        const Name last = extend(net, net.convolution(OnnxWriter::picture, 3, 16, 3, 2));
        return error_of([&] { plan_of(net.giving({last})); });
    };
    EXPECT_EQ(reason([](OnnxWriter& net, const Name& x) { return net.node("MatMul", {x, x}); }),
              "it has a layer of the kind MatMul");
    EXPECT_THAT(reason([](OnnxWriter& net, const Name& x) { return net.convolution(x, 16, 16, 3, 1, 4); }),
                HasSubstr("its Conv layer has groups"));
    EXPECT_THAT(
        reason([](OnnxWriter& net, const Name& x) { return net.convolution(x, 16, 8, 1, 1, 1, 1e6); }),
        HasSubstr("too large for half precision"));
    EXPECT_THAT(reason([](OnnxWriter& net, const Name& x) {
                    return net.convolution(net.node("Mul", {x, x}), 16, 8);
                }),
                HasSubstr("arithmetic"));
    EXPECT_THAT(reason([](OnnxWriter& net, const Name& x) {
                    return net.node("Resize", {x, "", net.floats({4}, {1, 1, 2, 2})}, {{"mode", "linear"}});
                }),
                HasSubstr("its Resize layer"));
    EXPECT_THAT(reason([](OnnxWriter& net, const Name& x) {
                    return net.node("Expand", {x, net.integers({1 << 20, 1, 1, 1})});
                }),
                HasSubstr("too large"));
    EXPECT_THAT(reason([](OnnxWriter& net, const Name& x) { return net.convolution(x, 24, 8); }),
                HasSubstr("do not fit"));
    EXPECT_THAT(
        reason([](OnnxWriter& net, const Name& /*x*/) { return net.convolution(OnnxWriter::picture, 3, 8); }),
        HasSubstr("odd stride"));
}

TEST(Planning, ADamagedFileIsRefusedOrPlannedWithinItsWorkspace) {
    const std::string whole = small_yolov8();
    const inference::Graph graph = inference::read_graph(whole);
    std::vector<size_t> places;
    for (size_t place = 0; place < whole.size(); ++place) {
        const auto is_weight = [&](const auto& entry) {
            return &whole[place] > entry.second.data() + 40 &&
                   &whole[place] < entry.second.data() + entry.second.size();
        };
        if (std::ranges::none_of(graph.constants, is_weight)) places.push_back(place);
    }
    std::mt19937 random(4);
    int planned = 0, refused = 0;
    for (int round = 0; round < 1500; ++round) {
        std::string damaged = whole;
        damaged[places[random() % places.size()]] ^= static_cast<char>(1 << random() % 8);
        try {
            const Plan plan = plan_of(damaged, {8, 8});
            reference::Workspace(plan.program).run(plan.program);  // It throws for what lies outside.
            ++planned;
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(planned, 20);
    EXPECT_GT(refused, 500);
}

TEST(OnnxBytes, OnlyShapesChangeAndNoCutIsReadBeyond) {
    constexpr auto field = inference::wire::delimited_field;
    const auto value = [&](const std::string& name, const std::string& shape) {
        return field(1, name) + field(2, field(1, "\x08\x01" + shape));
    };
    const std::string old_shape = field(2, field(1, "\x08\x07"));
    const std::string kept =
        field(1, field(2, "y") + field(4, "Conv")) + field(11, value("weights", old_shape));
    const std::string model = field(
        7, kept + field(11, value("x", old_shape)) + field(12, value("y", old_shape)) + field(13, "inner"));
    EXPECT_EQ(inference::with_input_shapes(model, {{.name = "x", .shape = {300}}}),
              field(7, kept + field(11, value("x", field(2, field(1, "\x08\xAC\x02")))) +
                           field(12, value("y", ""))));
    // From version 4 on, weights among the inputs halve the runtime's speed.
    EXPECT_THAT(inference::with_input_shapes("\x08\x04" + model, {{.name = "x", .shape = {300}}}),
                testing::Not(HasSubstr("weights")));
    EXPECT_EQ(inference::read_graph(model).nodes.at(0).kind, "Conv");
    for (size_t length = 0; length < model.size(); ++length)
        EXPECT_THAT(error_of([&] { inference::read_graph(model.substr(0, length)); }),
                    HasSubstr("no ONNX file"));

    std::string crowded;
    for (int i = 0; i <= 1'000'000; ++i) crowded += field(1, "");
    EXPECT_THAT(error_of([&] { inference::read_graph(field(7, crowded)); }),
                HasSubstr("more than 1000000 parts"));
}

}  // namespace
}  // namespace framelane::test
