#include "pipeline/detection/opencv_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <pugixml.hpp>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

using Numbers = std::vector<double>;
using Settings = std::map<std::string, std::string, std::less<>>;

Numbers numbers_in(std::string_view text, std::string_view name) {
    constexpr std::string_view separators = " \t\r\n,[]";
    Numbers numbers;
    for (size_t at = text.find_first_not_of(separators); at < text.size();
         at = text.find_first_not_of(separators, at)) {
        const std::string_view word = text.substr(at, text.find_first_of(separators, at) - at);
        const auto number = parse_number(word);
        if (!number || std::abs(*number) > UINT32_MAX)
            throw Error(fmt::format("{} must hold numbers, got '{:.40}'", name, word));
        numbers.push_back(*number);
        at += word.size();
    }
    return numbers;
}

/// The one object that the file stores.
pugi::xml_node stored_in(pugi::xml_document& document, std::string_view text) {
    if (const auto outcome =
            document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        !outcome)
        throw Error(fmt::format("not valid XML, in line {}: {}",
                                1 + std::ranges::count(text.substr(0, outcome.offset), '\n'),
                                outcome.description()));
    const pugi::xml_node stored = document.child("opencv_storage").first_child();
    if (!stored) throw Error("not a file of OpenCV's: <opencv_storage> is missing or empty");
    return stored;
}

Settings xml_settings(std::string_view text) {
    pugi::xml_document document;
    const pugi::xml_node stored = stored_in(document, text);
    if (stored.child("stages")) throw Error("this is a cascade, which the stage 'cascade' takes");
    Settings settings;
    for (const pugi::xml_node setting : stored.children()) settings[setting.name()] = setting.child_value();
    return settings;
}

/// OpenCV's dialect is refused by YAML libraries, and this file is only a flat list of names and numbers.
Settings yaml_settings(std::string_view text) {
    Settings settings;
    for (std::string name; !text.empty();) {
        const std::string_view whole = text.substr(0, text.find('\n'));
        std::string_view line = whole.substr(0, whole.find('#'));
        text.remove_prefix(std::min(whole.size() + 1, text.size()));
        if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
            name = trimmed(line.substr(0, colon));
            line.remove_prefix(colon + 1);
        }
        if (trimmed(line) != "...") (settings[name] += line) += ' ';
    }
    return settings;
}

Numbers numbers_of(pugi::xml_node parent, const char* name, size_t count) {
    Numbers numbers = numbers_in(parent.child_value(name), name);
    if (numbers.size() != count)
        throw Error(fmt::format("<{}> must hold {} number{}", name, count, count == 1 ? "" : "s"));
    return numbers;
}

int within(double number, std::string_view name, int low, int high) {
    if (number < low || number > high || number != std::floor(number))
        throw Error(fmt::format("{} must be a whole number from {} to {}, got {}", name, low, high, number));
    return static_cast<int>(number);
}

std::vector<Rect> cascade_cells(pugi::xml_node cascade, Size window) {
    std::vector<Rect> cells;
    for (const pugi::xml_node feature : cascade.child("features").children("_")) {
        const Numbers rect = numbers_of(feature, "rect", 4);
        const int x = within(rect[0], "a feature's x", 0, window.width),
                  y = within(rect[1], "a feature's y", 0, window.height);
        cells.push_back({x, y, within(rect[2], "a feature's width", 1, (window.width - x) / 3),
                         within(rect[3], "a feature's height", 1, (window.height - y) / 3)});
    }
    return cells;
}

CascadeStump cascade_stump(pugi::xml_node weak, std::span<const Rect> cells) {
    if (numbers_in(weak.child_value("leafValues"), "leafValues").size() > 2)
        throw Error("a maxDepth above 1 is not supported");
    const Numbers node = numbers_of(weak, "internalNodes", 11), leaves = numbers_of(weak, "leafValues", 2);
    CascadeStump stump{cells[within(node[2], "a feature's index", 0, static_cast<int>(cells.size()) - 1)],
                       {},
                       static_cast<float>(leaves[0]),
                       static_cast<float>(leaves[1])};
    for (size_t i = 0; i < std::size(stump.patterns); ++i)
        stump.patterns[i] = static_cast<uint32_t>(static_cast<int64_t>(node[3 + i]));
    return stump;
}

}  // namespace

HogModel parse_opencv_hog(std::string_view text) {
    const Settings settings = trimmed(text).starts_with('<') ? xml_settings(text) : yaml_settings(text);
    const auto numbers = [&](std::string_view name) {
        const auto found = settings.find(name);
        if (found == settings.end())
            throw Error(fmt::format("{} is missing; save a HOGDescriptor after setSVMDetector", name));
        return numbers_in(found->second, name);
    };
    const auto require = [&](std::string_view name, const Numbers& supported) {
        const auto near = [](double a, double b) { return std::abs(a - b) < 1e-6; };
        if (settings.contains(name) && !std::ranges::equal(numbers(name), supported, near))
            throw Error(fmt::format("{} = {} is not supported; it must be {}", name,
                                    fmt::join(numbers(name), " "), fmt::join(supported, " ")));
    };
    const Numbers size = numbers("winSize");
    require("blockSize", {16, 16});
    require("blockStride", {8, 8});
    require("cellSize", {8, 8});
    require("nbins", {hog::bins});
    require("histogramNormType", {0});
    require("L2HysThreshold", {hog::clip});

    require("signedGradient", {0});
    if (settings.contains("winSigma") && numbers("winSigma") != Numbers{-1}) require("winSigma", {4});

    if (size.size() != 2 || std::fmod(size[0], hog::cell_size) != 0 ||
        std::fmod(size[1], hog::cell_size) != 0)
        throw Error("winSize must be two multiples of 8");
    const Size window{within(size[0], "winSize", 16, max_window_side),
                      within(size[1], "winSize", 16, max_window_side)};
    const Numbers weights = numbers("SVMDetector");
    const int64_t expected = hog::blocks_in(window).area() * hog::block_features;
    if (std::ssize(weights) != expected && std::ssize(weights) != expected + 1)
        throw Error(fmt::format("SVMDetector has {} numbers, but a {}x{} window needs {} and a bias",
                                weights.size(), window.width, window.height, expected));
    return {"object",
            {window,
             {weights.begin(), weights.begin() + expected},
             std::ssize(weights) > expected ? static_cast<float>(weights.back()) : 0,
             numbers("gammaCorrection") != Numbers{0}},
            box_of(window)};
}

CascadeModel parse_opencv_cascade(std::string_view text) {
    pugi::xml_document document;
    const pugi::xml_node cascade = stored_in(document, text);
    if (!cascade.child("stages")) throw Error("not a cascade: <stages> is missing");
    if (const std::string_view type = trimmed(cascade.child_value("featureType")); type != "LBP")
        throw Error(fmt::format("the featureType {} is not supported; use an LBP cascade",
                                type.empty() ? "HAAR" : type));

    const auto side = [&](const char* name) {
        return within(numbers_of(cascade, name, 1)[0], name, 3, max_window_side);
    };
    CascadeModel model{{side("width"), side("height")}};
    const std::vector<Rect> cells = cascade_cells(cascade, model.window);
    for (const pugi::xml_node stage : cascade.child("stages").children("_")) {
        for (const pugi::xml_node weak : stage.child("weakClassifiers").children("_"))
            model.stumps.push_back(cascade_stump(weak, cells));
        constexpr float tolerance = 1e-5F;  // OpenCV's.
        model.stages.push_back({static_cast<int>(model.stumps.size()),
                                static_cast<float>(numbers_of(stage, "stageThreshold", 1)[0]) - tolerance});
    }
    if (model.stumps.empty()) throw Error("the cascade has no classifier");
    return model;
}

}  // namespace framelane
