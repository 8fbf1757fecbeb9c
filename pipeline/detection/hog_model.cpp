#include "pipeline/detection/hog_model.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "kernels/error.hpp"
#include "pipeline/assets.hpp"
#include "pipeline/text.hpp"

namespace framelane {
namespace {

using nlohmann::json;

constexpr int format_version = 1, max_window_side = 512;
constexpr size_t max_model_bytes = 16 << 20;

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
    return {x, y, field("width", 1, window.width - x), field("height", 1, window.height - y)};
}

HogModel read_model(const json& root) {
    const double version = number(member(root, "version"), "version", 1, 1e9);
    if (version != format_version)
        throw Error(fmt::format("this is a model of version {}, and this program reads version {}", version,
                                format_version));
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
    return model;
}

}  // namespace

HogModel parse_hog_model(std::string_view text, const std::string& file_name) {
    check_nesting(text, file_name);
    try {
        return read_model(json::parse(text));
    } catch (const json::exception& error) {
        const std::string_view reason = error.what();
        throw Error(
            fmt::format("{}: not a model file: {}", file_name, reason.substr(reason.find("] ") + 2, 160)));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file_name, error.what()));
    }
}

HogModel load_hog_model(const std::string& name_or_path) {
    constexpr std::array<std::string_view, 1> built_in{"opencv"};
    std::filesystem::path path = name_or_path;
    if (std::ranges::find(built_in, name_or_path) != built_in.end())
        path = assets_folder() / "models" / (name_or_path + ".json");
    else if (std::error_code ignored;
             !path.has_extension() && !path.has_parent_path() && !exists(path, ignored))
        throw UsageError(unknown_name("model", name_or_path, built_in));
    return parse_hog_model(read_text_file(path, max_model_bytes), path.string());
}

}  // namespace framelane
