#include "app/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/error.hpp"
#include "pipeline/base/value_forms.hpp"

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

/// Adds the rows of the table that are for `frontend`, or without one, all. Only `process` takes several
/// outputs.
void add_run_options(CLI::App& command, Arguments& arguments, std::optional<unsigned> frontend) {
    for (const RunOption& option : run_options()) {
        if (option.name == "input" || (frontend && !option.is_for(*frontend))) continue;
        const std::string names =
            (option.letter != 0 ? std::string{'-', option.letter, ','} : "") + option.flag();
        const bool repeats = option.repeats && (!frontend || option.type == OptionType::table);
        const std::string help = std::string(option.help) + (repeats ? "; repeatable" : "");
        const auto take = [&](const std::string& text) { arguments.push_back({&option, text}); };
        const std::string placeholder = option.choices.empty()
                                            ? std::string(option.placeholder)
                                            : fmt::format("{}", fmt::join(option.choices, "|"));
        CLI::Option* added = option.type == OptionType::flag ? command.add_flag_callback(
                                                                   names, [=] { take("true"); }, help)
                                                             : add(command, names, placeholder, help, take);
        added->group(std::string(option.group));
        if (repeats) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
}

/// Further inputs arrive as extras. As a list, CLI11 would take a name in square brackets apart.
void add_input(CLI::App& command, Arguments& arguments, const std::string& name) {
    const RunOption& input = find_run_option("input");
    add(command, name, "", std::string(input.help),
        [&](const std::string& text) { arguments.push_back({&input, text}); });
}

void add_visibility_option(CLI::App& command, double& least) {
    add(command, "--min-visibility", "FRACTION",
        fmt::format("MOT16's labels with less become \"don't care\" (default: {})", least),
        [&](const std::string& text) { least = forms::number(0, 1).parse(text); });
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

void add_view_options(CLI::App& command, Arguments& arguments) {
    add_run_options(command, arguments, frontend::view);
    command.get_option("--output")
        ->type_name("URL")
        ->description("Streams to rtsp://, rtmp://, srt:// or udp:// while it plays");
    command.get_option("--edits")->description("Where corrections are kept (default: beside the input)");
    add_input(command, arguments, "input...");
    command.get_option("input...")->description("As for process. Several, or a site's .toml, give a wall");
}

void add_process_options(CLI::App& command, Arguments& arguments, JobOptions& job) {
    add_run_options(command, arguments, std::nullopt);
    add_input(command, arguments, "input...");
    const std::string group = "A run as a file";
    add(command, "--job", "FILE.toml", "Takes the options of that file; further ones override them",
        store_in(job.file))
        ->group(group);
    auto* print =
        command.add_flag("--print-job", job.prints, "Only prints the run as such a file")->group(group);
    command.add_flag("--with-secrets", job.shows_secrets, "Prints passwords and tokens too")
        ->group(group)
        ->needs(print);
}

void add_serve_options(CLI::App& command, Arguments& arguments, ServeOptions& options) {
    add(command, "site", "", "A .toml file with a section for each camera", store_in(options.site));
    add(command, "--listen", "HOST:PORT",
        fmt::format("Where the page and the API are (default: {})", options.listen.address),
        store_in(options.listen.address));
    auto* certificate = add(command, "--tls-cert", "FILE.pem", "Serves HTTPS with this certificate",
                            store_in(options.listen.certificate));
    auto* key =
        add(command, "--tls-key", "FILE.pem", "The certificate's private key", store_in(options.listen.key));
    certificate->needs(key);
    key->needs(certificate);
    add_run_options(command, arguments, frontend::serve);
}

void add_fetch_options(CLI::App& command, Arguments& arguments, std::vector<std::string>& names) {
    command.add_option("name", names,
                       "A model, such as yolox-nano, or onnxruntime (default: what the presets need)");
    add_run_options(command, arguments, frontend::fetch);
    command.get_option("--backend")->description("What they will run on");
    command.get_option("--offline")->description("Only checks what is there");
}

void add_options_options(CLI::App& command, OptionsForm& form) {
    command.add_flag_callback("--json", [&] { form = OptionsForm::json; }, "For programs");
    command
        .add_flag_callback(
            "--python", [&] { form = OptionsForm::python; }, "As the types of the Python module's keywords")
        ->excludes("--json");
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

void add_train_options(CLI::App& command, TrainOptions& options) {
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
        [&](const std::string& text) { settings.trees = forms::integer(0, max_trees).parse(text); });
    add(command, "--hold-out", "FRACTION", "Of the pictures, kept for validation (default: 0.1)",
        [&](const std::string& text) { settings.hold_out = forms::number(0, 0.9).parse(text); });
    add(command, "--seed", "N", "The same seed gives the same model (default: 1)",
        [&](const std::string& text) { settings.seed = forms::integer(0, INT_MAX).parse(text); });
    add(command, "--threads", "N", "(default: one per core)",
        [&](const std::string& text) { settings.threads = forms::integer(0, 4096).parse(text); });
    command.add_flag("-y,--overwrite", options.overwrite, "Replaces an existing model");
    command.add_flag("-q,--quiet", options.quiet, "Only warnings and errors");
}

}  // namespace framelane::app
