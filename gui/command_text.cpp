#include "gui/command_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "pipeline/review/edits_file.hpp"

namespace framelane::gui {
namespace {

std::string shell_word(const std::string& word) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-+=,.:/@%").find(letter) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

}  // namespace

std::string command_text(const InputSettings& input, const Chain& chain, const std::filesystem::path& edits) {
    std::string name = input.name.empty() ? "INPUT" : masked_url(input.name);
    if (name.size() > 1 && name.starts_with('-')) name = "./" + name;
    std::string text =
        fmt::format("framelane process {} -p {}", shell_word(name), shell_word(chain_text(chain)));
    const auto add = [&](std::string_view option, const auto& value) {
        text += fmt::format(" --{} {}", option, shell_word(fmt::format("{}", value)));
    };
    if (!edits.empty()) add("edits", edits.string());
    // The viewer takes one file, where `process` would add the one beside the input.
    if (std::error_code ignored; !edits.empty() && exists(review::edits_beside(input.name), ignored) &&
                                 !equivalent(edits, review::edits_beside(input.name), ignored))
        text += " --no-edits";
    if (input.start > 0) add("start", input.start);
    if (input.end) add("end", *input.end);
    if (input.frames) add("frames", *input.frames);
    if (input.live != Live::automatic) add("live", input.live == Live::on ? "on" : "off");
    if (input.camera.width > 0)
        add("camera-size", fmt::format("{}x{}", input.camera.width, input.camera.height));
    if (input.camera.rate > 0) add("camera-rate", input.camera.rate);
    if (!input.format.empty()) add("input-format", input.format);
    for (const auto& [key, value] : input.options)
        add("input-option", fmt::format("{}={}", key, masked_option(key, value)));
    if (is_picture_folder(input)) text += " --sequence";
    if (input.strict_tls.has_value()) text += *input.strict_tls ? " --strict-tls" : " --no-strict-tls";
    return text + " --results results.jsonl";
}

}  // namespace framelane::gui
