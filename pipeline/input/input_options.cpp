// The options that say how an input is read.
#include <fmt/format.h>

#include <climits>
#include <cmath>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/value_forms.hpp"
#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/input_settings.hpp"

namespace framelane {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* rate_key = "framerate";
constexpr double least_rate = 0.001, most_rate = 999;

bool is_input_rate(const std::string& key, const std::string& value) {
    const double rate = parse_number(value).value_or(0);
    return key == rate_key && rate >= least_rate && rate <= most_rate;
}

/// It is one of FFmpeg's options, under a name of ours.
Option<InputSettings> rate_option() {
    return {{.name = "input_rate",
             .placeholder = "FPS",
             .help = "The rate of a raw stream or of pictures, which state none (default: 25)",
             .shapes_output = true,
             .type = OptionType::number},
            [](InputSettings& input, const std::string& text) {
                const auto form = forms::number(least_rate, most_rate);
                input.options[rate_key] = form.print(form.parse(text));
            },
            [](const InputSettings& input) {
                const auto rate = input.options.find(rate_key);
                return rate != input.options.end() && is_input_rate(rate_key, rate->second)
                           ? Texts{rate->second}
                           : Texts();
            }};
}

Option<InputSettings> ffmpeg_option() {
    const auto mask = [](const std::string& text) {
        const size_t sign = text.find('=');
        return text.substr(0, sign + 1) + masked_option(text.substr(0, sign), text.substr(sign + 1));
    };
    return {{.name = "input_option",
             .placeholder = "KEY=VALUE",
             .help = "Passed to FFmpeg",
             .shapes_output = true,
             .mask = mask,
             .type = OptionType::table,
             .repeats = true},
            [](InputSettings& input, const std::string& text) {
                const size_t sign = text.find('=');
                // The text may be a header with a token in it, so the message does not repeat it.
                if (sign == std::string::npos) throw UsageError("the option is not KEY=VALUE");
                input.options[text.substr(0, sign)] = text.substr(sign + 1);
            },
            [](const InputSettings& input) {
                Texts texts;
                for (const auto& [key, value] : input.options)
                    if (!is_input_rate(key, value)) texts.push_back(fmt::format("{}={}", key, value));
                return texts;
            }};
}

Option<InputSettings> camera_size_option() {
    return {{.name = "camera_size",
             .placeholder = "WxH",
             .help = "A camera's size (default: its best mode)",
             .type = OptionType::size},
            [](InputSettings& input, const std::string& text) {
                const size_t by = text.find('x');
                if (by == std::string::npos)
                    throw UsageError(fmt::format("'{}' is not a size such as 1280x720", text));
                input.camera.width = forms::integer(1, max_side).parse(text.substr(0, by));
                input.camera.height = forms::integer(1, max_side).parse(text.substr(by + 1));
            },
            [](const InputSettings& input) {
                return Texts(input.camera.width > 0 ? 1 : 0,
                             fmt::format("{}x{}", input.camera.width, input.camera.height));
            }};
}

Option<InputSettings> camera_rate_option() {
    return {
        {.name = "camera_rate", .placeholder = "FPS", .help = "A camera's rate", .type = OptionType::number},
        [](InputSettings& input, const std::string& text) {
            input.camera.rate = forms::number(0.1, 1000).parse(text);
        },
        [](const InputSettings& input) {
            return Texts(input.camera.rate > 0 ? 1 : 0, fmt::format("{}", input.camera.rate));
        }};
}

void declare_decoding(Options<InputSettings>& options) {
    constexpr size_t megabyte = 1'000'000;
    options.begin_group("Hardware", frontend::reader);
    options.add(&InputSettings::decoder, forms::choice<DecoderChoice>({"auto", "nvdec", "software"}),
                {.name = "decoder",
                 .help = "Where frames are decoded",
                 .frontends = frontend::view | frontend::reader});
    options.add(&InputSettings::decoders, forms::integer(0, 64),
                {.name = "decoders",
                 .placeholder = "N",
                 .help = "How many decode one file at once (default: enough for the GPU's NVDEC engines)"});
    options.add(
        &InputSettings::decode_budget,
        forms::converted<size_t>(
            forms::integer(0, INT_MAX), [](int count) { return megabyte * count; },
            [](size_t bytes) { return bytes / megabyte; }),
        {.name = "decode_memory",
         .placeholder = "MB",
         .help =
             "For the frames that they hold (default: 2000, or a quarter of the GPU's free memory if less)"});
}

}  // namespace

void InputSettings::declare(Options<InputSettings>& options) {
    using std::chrono::milliseconds;
    options.begin_group("Input", frontend::view | frontend::reader);
    options.add(&InputSettings::start, forms::time(),
                {.name = "start",
                 .placeholder = "TIME",
                 .help = "Seconds or [HH:]MM:SS[.f]",
                 .shapes_output = true,
                 .describes_input = true});
    options.add(&InputSettings::end, forms::time(),
                {.name = "end",
                 .placeholder = "TIME",
                 .help = "Stops before this time",
                 .shapes_output = true,
                 .describes_input = true});
    options.add(&InputSettings::frames,
                forms::converted<int64_t>(forms::integer(1, INT_MAX), std::identity{}, std::identity{}),
                {.name = "frames",
                 .placeholder = "N",
                 .help = "Stops after this many",
                 .shapes_output = true,
                 .describes_input = true});
    options.add(&InputSettings::live, forms::choice<Live>({"auto", "on", "off"}),
                {.name = "live", .help = "Whether to drop old frames and reconnect"});
    options.add(&InputSettings::timeout,
                forms::converted<milliseconds>(
                    forms::number(0.1, 3600),
                    [](double seconds) { return milliseconds(std::lround(1000 * seconds)); },
                    [](milliseconds time) { return std::chrono::duration<double>(time).count(); }),
                {.name = "timeout",
                 .placeholder = "SECONDS",
                 .help = "How long a stream, camera or receiver may be silent (default: 5)",
                 .frontends = frontend::view | frontend::reader | frontend::writer});
    options.add(rate_option());
    options.add(&InputSettings::clock, forms::clock(),
                {.name = "clock",
                 .placeholder = "TIME",
                 .help = "When the input began, such as 2026-03-01T08:00 (default: as it says)",
                 .shapes_output = true,
                 .describes_input = true});
    options.add(camera_size_option());
    options.add(camera_rate_option());
    options.add(&InputSettings::format, forms::text(),
                {.name = "input_format",
                 .placeholder = "NAME",
                 .help = "FFmpeg's name of a demuxer or device",
                 .shapes_output = true,
                 .describes_input = true});
    options.add(ffmpeg_option());
    options.add_flag(
        &InputSettings::reads_folder,
        {.name = "sequence", .help = "Reads a folder's pictures as one input, in natural order"});
    options.add_flag(
        &InputSettings::strict_tls,
        {.name = "strict_tls", .help = "Refuses a server whose certificate fails the check (default)"});
    options.add_flag(&InputSettings::strict_tls,
                     {.name = "no_strict_tls",
                      .help = "Goes on with such a server, and sends it any password",
                      .excludes = "strict_tls"},
                     false);
    declare_decoding(options);
}

bool InputSettings::operator==(const InputSettings& other) const {
    return name == other.name && Options<InputSettings>::declared().are_equal(*this, other);
}

InputSettings InputSettings::for_another(const std::string& other_name) const {
    InputSettings other{.name = other_name};
    for (const Option<InputSettings>& option : Options<InputSettings>::declared())
        for (const std::string& text : option.get(*this))
            if (!option.describes_input) option.set(other, text);
    return other;
}

}  // namespace framelane
