// Writes small ONNX models, with seeded weights.
#pragma once

#include <cmath>
#include <map>
#include <random>

#include "pipeline/inference/graph/tensor.hpp"
#include "pipeline/inference/graph/wire.hpp"

namespace framelane::test {

class OnnxWriter {
public:
    using Shape = inference::Shape;
    using Name = std::string;

    /// An integer, a list of them, or text.
    struct Setting {
        Setting(int number) : fields(integer(3, number) + integer(20, 2)) {}
        Setting(std::initializer_list<int> numbers) : fields(integer(20, 7)) {
            for (const int number : numbers) fields += integer(8, number);
        }
        Setting(const char* text) : fields(bytes(4, text) + integer(20, 3)) {}

        std::string fields;
    };
    using Settings = std::map<std::string, Setting>;

    static constexpr const char* picture = "picture";

    explicit OnnxWriter(unsigned seed = 1) : random_(seed) {}

    Name floats(const Shape& shape, const std::vector<float>& values) { return constant(shape, 1, values); }
    Name integers(const Shape& values) { return constant({std::ssize(values)}, 7, values); }
    Name integer_scalar(int64_t value) { return constant({}, 7, Shape{value}); }
    Name random(const Shape& shape, float low, float high) {
        std::vector<float> values(inference::Tensor{.shape = shape}.elements());
        for (float& value : values) value = std::uniform_real_distribution(low, high)(random_);
        return floats(shape, values);
    }

    std::vector<Name> node(const std::string& kind, const std::vector<Name>& inputs, const Settings& settings,
                           int outputs) {
        std::string fields = bytes(4, kind);
        for (const Name& input : inputs) fields += bytes(1, input);
        std::vector<Name> names(outputs);
        for (Name& name : names) fields += bytes(2, name = next_name());
        for (const auto& [name, setting] : settings) fields += bytes(5, bytes(1, name) + setting.fields);
        graph_ += bytes(1, fields);
        return names;
    }
    Name node(const std::string& kind, const std::vector<Name>& inputs, const Settings& settings = {}) {
        return node(kind, inputs, settings, 1)[0];
    }

    /// Its results are about `gain` times as large as its inputs.
    Name convolution(const Name& input, int from, int to, int side = 1, int stride = 1, int groups = 1,
                     float gain = 1) {
        const int inputs = from / groups, pad = (side - 1) / 2;
        const float reach = gain * std::sqrt(3.0F / static_cast<float>(inputs * side * side));
        return node("Conv", {input, random({to, inputs, side, side}, -reach, reach), random({to}, -0.5, 0.5)},
                    {{"strides", {stride, stride}}, {"pads", {pad, pad, pad, pad}}, {"group", groups}});
    }
    Name silu(const Name& input) { return node("Mul", {input, node("Sigmoid", {input})}); }
    Name reshape(const Name& input, const Shape& shape) { return node("Reshape", {input, integers(shape)}); }
    Name slice(const Name& input, int axis, int64_t first, int64_t end, int64_t step = 1) {
        return node("Slice", {input, integers({first}), integers({end}), integers({axis}), integers({step})});
    }

    /// The model. It declares a small picture, and its layers take any.
    std::string giving(const std::vector<Name>& outputs) const {
        std::string lengths;
        for (const int length : {1, 3, 32, 32}) lengths += bytes(1, integer(1, length));
        std::string graph = graph_ + bytes(11, declaration(picture, bytes(2, lengths)));
        for (const Name& output : outputs) graph += bytes(12, declaration(output, ""));
        return integer(1, 7) + bytes(7, graph) + bytes(8, integer(2, 13));
    }

private:
    static constexpr auto bytes = inference::wire::delimited_field;
    static constexpr auto integer = inference::wire::integer_field;

    static std::string declaration(const Name& name, const std::string& shape) {
        return bytes(1, name) + bytes(2, bytes(1, integer(1, 1) + shape));
    }

    Name next_name() { return std::to_string(names_++); }

    template <class T>
    Name constant(const Shape& shape, int type, const std::vector<T>& values) {
        Name name = next_name();
        std::string fields = bytes(8, name) + integer(2, type);
        for (const int64_t length : shape) fields += integer(1, length);
        graph_ += bytes(
            5, fields + bytes(9, {reinterpret_cast<const char*>(values.data()), sizeof(T) * values.size()}));
        return name;
    }

    std::mt19937 random_;
    std::string graph_;
    int names_ = 0;
};

/// It has CenterFace's outputs. Its first layer multiplies by `gain`, and its last undo that.
inline std::string small_detector(const std::string& activation, float gain) {
    OnnxWriter net;
    const std::string features =
        net.node(activation, {net.convolution(OnnxWriter::picture, 3, 8, 6, 4, 1, gain)});
    const auto head = [&](int planes) {
        return net.convolution(features, 8, planes, 1, 1, 1, 0.005F / gain);
    };
    return net.giving({net.node("Sigmoid", {head(1)}), head(2), head(2), head(10)});
}

}  // namespace framelane::test
