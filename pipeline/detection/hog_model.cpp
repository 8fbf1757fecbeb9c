#include "pipeline/detection/hog_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/json_text.hpp"
#include "pipeline/base/shared_file.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/detection/opencv_files.hpp"

namespace framelane {
namespace {

using nlohmann::json;

constexpr int format_version = 2;

double number(const json& value, std::string_view name, double low, double high) {
    if (!value.is_number() || value.get<double>() < low || value.get<double>() > high)
        throw Error(fmt::format("'{}' must be a number from {} to {}", name, low, high));
    return value.get<double>();
}

const json& member(const json& object, const char* name) {
    if (!object.contains(name)) throw Error(fmt::format("'{}' is missing", name));
    return object[name];
}

int window_side(const json& window, const char* name) {
    const double side = number(member(window, name), name, 2 * hog::cell_size, max_window_side);
    if (std::fmod(side, hog::cell_size) != 0)
        throw Error(fmt::format("the window's {} must be a multiple of 8", name));
    return static_cast<int>(side);
}

Box object_box(const json& object, Size window) {
    const auto field = [&](const char* name, double low, double high) {
        return number(member(object, name), name, low, high);
    };
    const double x = field("x", 0, window.width), y = field("y", 0, window.height);
    return {x, y, field("width", 1, window.width - x + 0.01), field("height", 1, window.height - y + 0.01)};
}

Forest read_forest(const json& root) {
    const auto real = [&](const char* name) {
        return static_cast<float>(number(member(root, name), name, -1e6, 1e6));
    };
    const auto side = [&](const char* name) {
        return static_cast<int>(number(member(member(root, "cells"), name), name, 1, patch::max_side));
    };
    Forest forest{{side("width"), side("height")}, real("least_peak"), real("bias"), real("template_share")};
    if (!patch::fits(forest.cells))
        throw Error(fmt::format("a forest has at most {} cells", patch::max_cells));

    const json &tests = member(root, "tests"), &leaves = member(root, "leaves");
    const size_t trees = leaves.size() / Forest::leaves_per_tree;
    if (!tests.is_array() || !leaves.is_array() || trees == 0 || trees > max_trees ||
        leaves.size() != trees * Forest::leaves_per_tree ||
        tests.size() != 3 * trees * Forest::tests_per_tree)
        throw Error(fmt::format("a forest has 1 to {} trees, each with {} tests of 3 numbers and {} leaves",
                                max_trees, Forest::tests_per_tree, Forest::leaves_per_tree));
    const auto value = [&](size_t i) {
        return static_cast<uint16_t>(
            number(tests[i], "tests", 0, patch::channels * static_cast<double>(forest.cells.area())));
    };
    for (size_t i = 0; i < tests.size(); i += 3)
        forest.tests.push_back(
            {value(i), value(i + 1), static_cast<int32_t>(number(tests[i + 2], "tests", -256, 256))});
    for (const json& leaf : leaves)
        forest.leaves.push_back(static_cast<int16_t>(number(leaf, "leaves", INT16_MIN, INT16_MAX)));
    return forest;
}

HogModel read_model(const json& root) {
    const double version = number(member(root, "version"), "version", 1, 1e9);
    if (version > format_version)
        throw Error(fmt::format("this is a model of version {}, and this program reads up to version {}",
                                version, format_version));
    if (member(root, "type") != "hog") throw Error("'type' must be \"hog\"");
    if (!member(root, "label").is_string()) throw Error("'label' must be text");

    const Size window{window_side(member(root, "window"), "width"),
                      window_side(member(root, "window"), "height")};
    const json& weights = member(root, "weights");
    const auto expected = static_cast<size_t>(hog::blocks_in(window).area() * hog::block_features);
    if (!weights.is_array() || weights.size() != expected)
        throw Error(
            fmt::format("a {}x{} window needs a list of {} weights", window.width, window.height, expected));

    HogModel model{root["label"].get<std::string>(),
                   {window, {}, static_cast<float>(number(member(root, "bias"), "bias", -1e6, 1e6))},
                   object_box(member(root, "object"), window)};
    for (const json& weight : weights)
        model.classifier.weights.push_back(static_cast<float>(number(weight, "weights", -1e6, 1e6)));
    if (root.contains("origin") && root["origin"].is_string())
        model.origin = root["origin"].get<std::string>();
    if (version >= 2 && root.contains("forest")) model.forest = read_forest(root["forest"]);
    return model;
}

}  // namespace

HogModel parse_hog_model(std::string_view text, const std::string& file_name) {
    try {
        if (trimmed(text).starts_with('<') || trimmed(text).starts_with("%YAML"))
            return parse_opencv_hog(text);
        return read_model(json::parse(text));
    } catch (const json::exception& error) {
        const std::string_view reason = error.what();
        throw Error(
            fmt::format("{}: not a model file: {}", file_name, reason.substr(reason.find("] ") + 2, 160)));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file_name, error.what()));
    }
}

std::shared_ptr<const HogModel> load_hog_model(const std::string& name_or_path) {
    return load_shared<HogModel>(
        find_model(name_or_path, built_in_hog_models, ".json"), [](const auto& path) {
            return parse_hog_model(read_text_file(path, max_model_bytes), path.string());
        });
}

std::string hog_model_text(const HogModel& model) {
    const HogTemplate& classifier = model.classifier;
    std::string text = fmt::format(
        R"({{"version":{},"type":"hog","label":{},)"
        "\n"
        R"("origin":{},)"
        "\n"
        R"("window":{{"width":{},"height":{}}},"object":{{"x":{:g},"y":{:g},"width":{:g},"height":{:g}}},)"
        "\n"
        R"("bias":{},"weights":[{}])",
        format_version, json_string(model.label), json_string(model.origin), classifier.window.width,
        classifier.window.height, model.object.x, model.object.y, model.object.width, model.object.height,
        classifier.bias, fmt::join(classifier.weights, ","));
    if (const auto& forest = model.forest) {
        std::vector<int> tests;
        for (const TreeTest& test : forest->tests)
            tests.insert(tests.end(), {test.value, test.other, test.margin});
        text += fmt::format(
            ",\n"
            R"("forest":{{"cells":{{"width":{},"height":{}}},"least_peak":{},"bias":{},"template_share":{},)"
            "\n"
            R"("tests":[{}],)"
            "\n"
            R"("leaves":[{}]}})",
            forest->cells.width, forest->cells.height, forest->least_peak, forest->bias,
            forest->template_share, fmt::join(tests, ","), fmt::join(forest->leaves, ","));
    }
    return text + "}\n";
}

}  // namespace framelane
