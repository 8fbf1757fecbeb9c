#include "app/command_line.hpp"

#include <fmt/format.h>

#include "app/options.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::app {
namespace {

/// CLI11 would only list what it did not expect, secrets and all. Extras that are no option go to
/// `inputs`, if there may be many.
void take_extras(const CLI::App& command, bool is_top, std::vector<std::string>* inputs = nullptr) {
    for (const std::string& extra : command.remaining()) {
        if (extra == "--") continue;
        std::vector<std::string> names;
        const bool is_option = extra.size() > 1 && extra.starts_with('-');
        if (!is_option && inputs != nullptr) {
            inputs->push_back(extra);
            continue;
        }
        if (!is_option && !is_top)
            throw UsageError(fmt::format("'{}' is one argument too many", display_name(extra)));
        if (is_option)
            for (const CLI::Option* option : command.get_options())
                for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
        else
            for (const CLI::App* child : command.get_subcommands({})) names.push_back(child->get_name());
        throw UsageError(unknown_name(is_option ? "option" : "command", display_name(extra),
                                      std::vector<std::string_view>(names.begin(), names.end())));
    }
}

}  // namespace

Request parse_command_line(const std::vector<std::string>& words) {
    CLI::App app("Filters video and finds people in it, on the GPU or the CPU.", "framelane");
    app.allow_extras()->require_subcommand(0, 1);
    app.set_version_flag("--version", "framelane " FRAMELANE_VERSION);

    Request request;
    PipelineOptions& options = request.pipeline;
    ProcessOptions& processing = request.processing;
    OutputOptions output;
    CLI::App& view_command = *app.add_subcommand("view", "Shows a chain in a window, to tune it live");
    add_view_options(view_command, options, processing.output, output);

    CLI::App& process_command = *app.add_subcommand("process", "Runs a chain without a window");
    add_process_options(process_command, options, processing, output);

    CLI::App& fetch_command =
        *app.add_subcommand("fetch", "Gets ONNX Runtime and models for the detect stage");
    add_fetch_options(fetch_command, options, request.to_fetch, output.quiet);

    CLI::App& stages_command =
        *app.add_subcommand("stages", "Lists the stages with their parameters, ranges and defaults");
    add_stages_options(stages_command, request.listing);

    const CLI::App& devices_command =
        *app.add_subcommand("devices", "Lists GPUs, hardware codecs and cameras");

    CLI::App& eval_command = *app.add_subcommand("eval", "Scores detections or tracks against labels");
    add_eval_options(eval_command, request.evaluation);

    CLI::App& train_command =
        *app.add_subcommand("train", "Makes a model for the hog stage from labelled pictures");
    add_train_options(train_command, request.training, output.quiet);

    const auto options_end =
        !words.empty() && words[0] == "process" ? std::ranges::find(words, "--") : words.end();
    try {
        app.parse(std::vector(std::reverse_iterator(options_end), words.rend()));
    } catch (const CLI::CallForHelp&) {
        return {.answer = app.help()};
    } catch (const CLI::Success& version) {
        return {.answer = std::string(version.what()) + "\n"};
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    for (const CLI::App* command : app.get_subcommands())
        take_extras(*command, false, process_command ? &processing.inputs : nullptr);
    if (options_end != words.end())
        processing.inputs.insert(processing.inputs.end(), options_end + 1, words.end());
    take_extras(app, true);
    if (options.input.end && *options.input.end <= options.input.start)
        throw UsageError("--end must be later than --start");

    request.is_quiet = output.quiet;
    output.apply_to(processing.output.sinks, options.input);
    const std::map<const CLI::App*, Command> commands{
        {&view_command, Command::view},       {&process_command, Command::process},
        {&fetch_command, Command::fetch},     {&stages_command, Command::stages},
        {&devices_command, Command::devices}, {&eval_command, Command::eval},
        {&train_command, Command::train}};
    if (app.get_subcommands().empty())
        throw UsageError(
            "name a command: view, process, fetch, stages, devices, eval or train; --help says more");
    request.command = commands.at(app.get_subcommands().front());
    if (process_command && (processing.inputs.empty() || std::ranges::count(processing.inputs, "") > 0))
        throw UsageError("name an input, as in: framelane process video.mp4 -o annotated.mp4");
    return request;
}

}  // namespace framelane::app
