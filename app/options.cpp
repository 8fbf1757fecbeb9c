#include "app/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::app {
namespace {

using Take = std::function<void(const std::string&)>;

/// Hands the option's text to `take`, and puts the option's name before whatever that throws.
CLI::Option* add(CLI::App& command, const std::string& names, const std::string& placeholder,
                 const std::string& help, const Take& take) {
    const auto take_each = [take, name = names.substr(names.rfind(',') + 1)](const CLI::results_t& texts) {
        try {
            for (const std::string& text : texts) take(text);
        } catch (const UsageError& error) {
            throw UsageError(name + ": " + error.what());
        }
        return true;
    };
    return command.add_option(names, CLI::callback_t(take_each), help)->type_name(placeholder)->expected(1);
}

template <class Text>
Take store_in(Text& target) {
    return [&target](const std::string& text) { target = text; };
}

CLI::Option* repeatable(CLI::Option* option) {
    return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// `choices` are in the order of the enum.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Enum& target,
                        const std::vector<std::string_view>& choices, const std::string& help) {
    return add(command, name, fmt::format("{}", fmt::join(choices, "|")), help,
               [&target, choices](const std::string& text) {
                   const auto found = std::ranges::find(choices, text);
                   if (found == choices.end()) throw UsageError(unknown_name("choice", text, choices));
                   target = static_cast<Enum>(found - choices.begin());
               });
}

double number(const std::string& text, ParamKind kind, double low, double high) {
    return std::get<double>(Param{.name = "it", .limits = {low, high}, .kind = kind}.accept(text));
}

int whole_number(const std::string& text, int low, int high) {
    return static_cast<int>(number(text, ParamKind::integer, low, high));
}

std::pair<std::string, std::string> split_at(const std::string& text, char separator, std::string_view form) {
    const size_t at = text.find(separator);
    if (at == std::string::npos) throw UsageError(fmt::format("'{}' is not {}", text, form));
    return {text.substr(0, at), text.substr(at + 1)};
}

void add_chain_options(CLI::App& command, PipelineOptions& options) {
    const std::string group = "Chain";
    auto* chain =
        add(command, "-p,--pipeline", "CHAIN",
            "Stages, such as gray,gaussian=sigma=2,hog=threshold=0.3:min_height=60", store_in(options.chain))
            ->group(group);
    add(command, "--preset", "NAME|FILE.toml", "A built-in or saved chain (default: people)",
        [&](const std::string& name) {
            options.preset = name;
            options.names_preset = true;
        })
        ->group(group)
        ->excludes(chain);
    repeatable(add(command, "--set", "STAGE.PARAM=VALUE", "Overrides one parameter; repeatable",
                   [&](const std::string& text) { options.overrides.push_back(text); }))
        ->group(group);
    command
        .add_flag("--watch", options.watch, "Applies the preset file, or a kernel's, whenever it is saved")
        ->group(group);
    command.add_flag("--allow-code", options.allow_code, "Runs the kernels that a preset file names")
        ->group(group);
    command.add_flag("--offline", options.offline, "Downloads nothing")->group(group);
}

void add_hardware_options(CLI::App& command, PipelineOptions& options) {
    const std::string group = "Hardware";
    add_choice(command, "--backend", options.backend, {"auto", "cuda", "cpu"}, "Where stages run")
        ->group(group);
    add_choice(command, "--inference", options.inference, {"auto", "builtin", "onnxruntime"},
               "What runs a network; auto takes our own kernels on a GPU if they know every layer")
        ->group(group);
    add(command, "--device", "N", "Which GPU, from 0", [&](const std::string& text) {
        options.device = whole_number(text, 0, 1023);
    })->group(group);
    add(command, "--threads", "N", "Of the CPU backend (default: one per core)",
        [&](const std::string& text) { options.threads = whole_number(text, 0, 4096); })
        ->group(group);
    add_choice(command, "--decoder", options.input.decoder, {"auto", "nvdec", "software"},
               "Where frames are decoded")
        ->group(group);
}

void add_decoding_options(CLI::App& command, InputSettings& input) {
    add(command, "--decoders", "N",
        "How many decode one file at once (default: enough for the GPU's NVDEC engines)",
        [&](const std::string& text) { input.decoders = whole_number(text, 0, 64); })
        ->group("Hardware");
    add(command, "--decode-memory", "MB",
        "For the frames that they hold (default: 2000, or a quarter of the GPU's free memory if less)",
        [&](const std::string& text) {
            input.decode_budget = size_t{1'000'000} * whole_number(text, 0, INT_MAX);
        })
        ->group("Hardware");
}

void add_input_options(CLI::App& command, InputSettings& input) {
    const auto option = [&](const std::string& name, const std::string& placeholder, const std::string& help,
                            const Take& take) {
        return add(command, name, placeholder, help, take)->group("Input");
    };
    option("--start", "TIME", "Seconds or [HH:]MM:SS[.f]",
           [&](const std::string& text) { input.start = parse_time(text); });
    option("--end", "TIME", "Stops before this time",
           [&](const std::string& text) { input.end = parse_time(text); });
    option("--frames", "N", "Stops after this many",
           [&](const std::string& text) { input.frames = whole_number(text, 1, INT_MAX); });
    add_choice(command, "--live", input.live, {"auto", "on", "off"},
               "Whether to drop old frames and reconnect")
        ->group("Input");
    option("--timeout", "SECONDS", "How long a stream, camera or receiver may be silent (default: 5)",
           [&](const std::string& text) {
               input.timeout =
                   std::chrono::milliseconds(std::lround(1000 * number(text, ParamKind::number, 0.1, 3600)));
           });
    option("--input-rate", "FPS", "The rate of a raw stream or of pictures, which state none (default: 25)",
           [&](const std::string& text) {
               input.options["framerate"] = fmt::format("{}", number(text, ParamKind::number, 0.001, 999));
           });
    option("--clock", "TIME", "When the input began, such as 2026-03-01T08:00 (default: as it says)",
           [&](const std::string& text) {
               input.clock = parse_clock_time(text);
               if (!input.clock)
                   throw UsageError(
                       fmt::format("'{}' is not a date and time such as 2026-03-01T08:00, or with a zone "
                                   "2026-03-01T08:00:00+01:00",
                                   text));
           });
    option("--camera-size", "WxH", "A camera's size (default: its best mode)", [&](const std::string& text) {
        const auto [width, height] = split_at(text, 'x', "a size such as 1280x720");
        input.camera.width = whole_number(width, 1, max_side);
        input.camera.height = whole_number(height, 1, max_side);
    });
    option("--camera-rate", "FPS", "A camera's rate",
           [&](const std::string& text) { input.camera.rate = number(text, ParamKind::number, 0.1, 1000); });
    option("--input-format", "NAME", "FFmpeg's name of a demuxer or device", store_in(input.format));
    repeatable(
        option("--input-option", "KEY=VALUE", "Passed to FFmpeg; repeatable", [&](const std::string& text) {
            // The text may be a header with a token in it, so the message does not repeat it.
            if (text.find('=') == std::string::npos) throw UsageError("the option is not KEY=VALUE");
            const auto [key, value] = split_at(text, '=', "KEY=VALUE");
            input.options[key] = value;
        }));
    command
        .add_flag("--sequence", input.reads_folder,
                  "Reads a folder's pictures as one input, in natural order")
        ->group("Input");
    auto* strict = command.add_flag_callback(
        "--strict-tls", [&] { input.strict_tls = true; },
        "Refuses a server whose certificate fails the check (default)");
    strict->group("Input");
    command
        .add_flag_callback(
            "--no-strict-tls", [&] { input.strict_tls = false; },
            "Goes on with such a server, and sends it any password")
        ->group("Input")
        ->excludes(strict);
}

void add_pipeline_options(CLI::App& command, PipelineOptions& options) {
    add_chain_options(command, options);
    add_input_options(command, options.input);
    add_hardware_options(command, options);
}

constexpr const char* kinds_of_input =
    "video, still, sequence (frames/%06d.jpg), camera:N, URL, or - for standard input";

void add_batch_options(CLI::App& command, ProcessOptions& options) {
    // The others arrive as extras. As a list, CLI11 would take a name in square brackets apart.
    add(command, "input...", "", std::string("Each a folder, ") + kinds_of_input,
        [&](const std::string& text) { options.inputs.push_back(text); });
    const std::string group = "Many inputs, with {name}, {folder} or {number} in the outputs' names";
    add(command, "-j,--jobs", "N", "How many at once; live ones all run (default: enough to fill the GPUs)",
        [&](const std::string& text) { options.jobs = whole_number(text, 0, 1024); })
        ->group(group);
    command.add_flag("--resume", options.resume, "Writes only the outputs that are missing or incomplete")
        ->group(group);
    command
        .add_flag("--refresh", options.refresh,
                  "As --resume, and also those that came from another input or chain")
        ->group(group);
    command.add_flag("--dry-run", options.dry_run, "Only lists the inputs and their outputs, as JSON Lines")
        ->group(group);
}

/// An empty name after -o adds no output, so that a script can leave the video out.
Take add_sink(OutputSettings& settings, Content content) {
    return [&settings, content](const std::string& text) {
        if (!text.empty() || content != Content::pictures) settings.sinks.push_back({text, content});
    };
}

void add_overlay_options(CLI::App& command, SinkSettings& pictures) {
    auto* off = command.add_flag_callback(
        "--no-overlay", [&] { pictures.overlay = false; }, "Leaves the detections undrawn");
    off->group("Output");
    command
        .add_flag_callback(
            "--overlay", [&] { pictures.overlay = true; }, "Draws them although the chain redacts")
        ->group("Output")
        ->excludes(off);
}

void add_encoding_options(CLI::App& command, SinkSettings& common, CLI::Option* target) {
    const std::string group = "Output";
    add(command, "--codec", "h264|hevc|vp9|av1|ffv1", "Of a video (default: h264, or vp9 for .webm)",
        store_in(common.codec))
        ->group(group)
        ->needs(target);
    auto* quality =
        add_choice(command, "--quality", common.quality, {"low", "medium", "high", "best", "lossless"},
                   "Of a video or JPEG (default: high)")
            ->group(group)
            ->needs(target);
    add(command, "--bitrate", "RATE", "Of a video, such as 4M, in place of a quality",
        [&](const std::string& text) { common.bit_rate = parse_bit_rate(text); })
        ->group(group)
        ->needs(target)
        ->excludes(quality);
    add(command, "--ca-file", "FILE.pem", "The authority to trust for an output's certificate",
        store_in(common.ca_file))
        ->group(group);
}

void add_answer_options(CLI::App& command, OutputSettings& settings, SinkSettings& common) {
    const std::string group = "Lines and zones";
    repeatable(add(command, "--events", "TARGET",
                   ".jsonl, .csv, -, mqtt(s)://HOST/TOPIC, or an http(s):// address to post to; repeatable",
                   add_sink(settings, Content::events)))
        ->group(group);
    add(command, "--totals", "FILE.csv", "A row for each period, stage and label",
        add_sink(settings, Content::totals))
        ->group(group);
    add(command, "--report", "FILE.html", "One page with totals, charts, a heat map and paths",
        add_sink(settings, Content::report))
        ->group(group);
    add(command, "--every", "TIME", "The length of a period, such as 1m or 1h (default: 15m for totals)",
        [&](const std::string& text) { common.every = parse_duration(text); })
        ->group(group);
}

void add_output_options(CLI::App& command, OutputSettings& settings, OutputOptions& output) {
    const std::string group = "Output";
    auto* target = repeatable(add(command, "-o,--output", "TARGET",
                                  "A video, a still, a numbered sequence, .m3u8, - for standard output, or "
                                  "rtsp://, rtmp://, srt:// or udp://; repeatable",
                                  add_sink(settings, Content::pictures)))
                       ->group(group);
    add_overlay_options(command, output.common);
    command.add_flag("--no-audio", output.no_audio, "Leaves the sound out of a video")->group(group);
    add_encoding_options(command, output.common, target);
    add(command, "--encoders", "N",
        "How many encode one file at once (default: enough for the cores or NVENC engines)",
        [&](const std::string& text) { output.common.encoders = whole_number(text, 0, 32); })
        ->group(group)
        ->needs(target);
    add(command, "--segment", "TIME",
        "A new file at that pace, such as 10m; its name has {segment} or {time}",
        [&](const std::string& text) { output.common.segment = parse_duration(text); })
        ->group(group);
    add(command, "--output-format", "mkv|ts|mp4|mov|webm|avi", "Of standard output (default: mkv)",
        store_in(output.common.format))
        ->group(group);
    repeatable(add(command, "--results", "FILE",
                   ".jsonl, .csv, .txt for MOT, or - for JSON Lines on standard output; repeatable",
                   add_sink(settings, Content::results)))
        ->group(group);
    add(command, "--summary", "FILE.json", "Totals, timings and the whole preset", store_in(settings.summary))
        ->group(group);
    command.add_flag("-y,--overwrite", settings.overwrite, "Replaces existing files, but never an input")
        ->group(group);
    command.add_flag("-q,--quiet", output.quiet, "Only warnings and errors")->group(group);
}

void add_visibility_option(CLI::App& command, double& least) {
    add(command, "--min-visibility", "FRACTION",
        fmt::format("MOT16's labels with less become \"don't care\" (default: {})", least),
        [&](const std::string& text) { least = number(text, ParamKind::number, 0, 1); });
}

Box parse_box(std::string text) {
    std::ranges::replace(text, ',', ' ');
    const auto numbers = std::get<std::vector<double>>(
        Param{.name = "each", .limits = {0, max_side}, .kind = ParamKind::list}.accept(text));
    if (numbers.size() != 4 || numbers[2] < 1 || numbers[3] < 1)
        throw UsageError("a box is its left, top, width and height, such as 30,32,36,96");
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

}  // namespace

void add_view_options(CLI::App& command, PipelineOptions& options, OutputSettings& stream,
                      OutputOptions& output) {
    add_pipeline_options(command, options);
    auto* target =
        add(command, "-o,--output", "URL", "Streams to rtsp://, rtmp://, srt:// or udp:// while it plays",
            add_sink(stream, Content::pictures))
            ->group("Output");
    add_overlay_options(command, output.common);
    add_encoding_options(command, output.common, target);
    add(command, "--edits", "FILE.toml", "Where corrections are kept (default: beside the input)",
        store_in(options.edits))
        ->group("Chain");
    add(command, "input", "", std::string("A ") + kinds_of_input, store_in(options.input.name));
}

void add_process_options(CLI::App& command, PipelineOptions& options, ProcessOptions& processing,
                         OutputOptions& output) {
    add_output_options(command, processing.output, output);
    add_answer_options(command, processing.output, output.common);
    add_pipeline_options(command, options);
    add(command, "--edits", "FILE.toml", "Applies a reviewer's corrections, keeps included",
        store_in(options.edits))
        ->group("Chain");
    command
        .add_flag("--no-edits", processing.no_edits,
                  "Leaves out the edits beside the input, which otherwise hide and mute")
        ->group("Chain");
    add_decoding_options(command, options.input);
    add_batch_options(command, processing);
}

void add_fetch_options(CLI::App& command, PipelineOptions& options, std::vector<std::string>& names,
                       bool& quiet) {
    command.add_option("name", names,
                       "A model, such as yolox-nano, or onnxruntime (default: what the presets need)");
    add_choice(command, "--backend", options.backend, {"auto", "cuda", "cpu"}, "What they will run on");
    command.add_flag("--offline", options.offline, "Only checks what is there");
    command.add_flag("-q,--quiet", quiet, "Only warnings and errors");
}

void add_stages_options(CLI::App& command, StagesOptions& options) {
    add(command, "name", "", "Only this stage, in full", store_in(options.name));
    command.add_flag("--json", options.json, "For programs");
    command.add_flag("--markdown", options.markdown, "As the reference page")->excludes("--json");
}

void add_eval_options(CLI::App& command, EvalOptions& options) {
    add(command, "labels", "", "MOT rows, COCO JSON, YOLO's data.yaml or folder, or a folder of VOC files",
        store_in(options.labels));
    add(command, "detections", "", "MOT rows, or results as .csv or .jsonl", store_in(options.detections));
    add(command, "--class", "NAME", "Scores only this one", store_in(options.only_class));
    add_visibility_option(command, options.least_visibility);
    command.add_flag("--json", options.json, "For programs");
    add(command, "--plot", "FILE.svg", "Draws precision over recall", store_in(options.plot));
    command.add_flag("--mot15", options.mot15,
                     "Counts detections on \"don't care\" labels as wrong, as MOT15's tables do");
    command.add_flag("-y,--overwrite", options.overwrite, "Replaces an existing plot");
}

void add_train_options(CLI::App& command, TrainOptions& options, bool& quiet) {
    training::Settings& settings = options.settings;
    add(command, "input", "", "A video, a sequence or a folder of pictures", store_in(settings.input));
    add(command, "labels", "", "Its boxes as MOT rows, or for a folder also as COCO, YOLO or VOC",
        store_in(settings.labels.path));
    add(command, "--class", "NAME", "Learns only this one of the labels' classes",
        store_in(settings.labels.only_class));
    add_visibility_option(command, settings.labels.least_visibility);
    auto* positives =
        add(command, "--positives", "FOLDER", "Pictures of one object each", store_in(settings.positives));
    add(command, "--object", "X,Y,W,H", "Where it is in each of them (default: it fills the picture)",
        [&](const std::string& text) { settings.object = parse_box(text); })
        ->needs(positives);
    add(command, "--negatives", "FOLDER", "Pictures without any", store_in(settings.negatives));
    add(command, "-o,--output", "FILE.json", "The model", store_in(options.output));
    add(command, "--label", "NAME", "What results call it (default: the class, or object)",
        store_in(settings.label));
    add(command, "--origin", "TEXT", "Where the data is from, kept in the model (default: its names)",
        store_in(settings.origin));
    add(command, "--trees", "N", "Of the second stage; 0 leaves a plain HOG template (default: 1024)",
        [&](const std::string& text) { settings.trees = whole_number(text, 0, max_trees); });
    add(command, "--hold-out", "FRACTION", "Of the pictures, kept for validation (default: 0.1)",
        [&](const std::string& text) { settings.hold_out = number(text, ParamKind::number, 0, 0.9); });
    add(command, "--seed", "N", "The same seed gives the same model (default: 1)",
        [&](const std::string& text) { settings.seed = whole_number(text, 0, INT_MAX); });
    add(command, "--threads", "N", "(default: one per core)",
        [&](const std::string& text) { settings.threads = whole_number(text, 0, 4096); });
    command.add_flag("-y,--overwrite", options.overwrite, "Replaces an existing model");
    command.add_flag("-q,--quiet", quiet, "Only warnings and errors");
}

}  // namespace framelane::app
