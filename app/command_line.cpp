#include "app/command_line.hpp"

#include <fmt/format.h>

#include "app/options.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/settings/job_file.hpp"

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

std::string printed_job(RunSpec spec, bool shows_secrets) {
    // A mistake shows now, and not when the job is run. Reading a chain runs none of its code.
    spec.chain.allows_code = true;
    spec.chain.make();
    spec.output.sinks({});
    return job_text(spec, shows_secrets ? Secrets::shown : Secrets::masked);
}

}  // namespace

Request parse_command_line(const std::vector<std::string>& words) {
    CLI::App app("Filters video and finds people in it, on the GPU or the CPU.", "framelane");
    app.allow_extras()->require_subcommand(0, 1);
    app.set_version_flag("--version", "framelane " FRAMELANE_VERSION);

    Request request;
    Arguments arguments;
    JobOptions job;
    bool is_quiet = false;
    CLI::App& view_command = *app.add_subcommand("view", "Shows a chain in a window, to tune it live");
    add_view_options(view_command, arguments);

    CLI::App& process_command = *app.add_subcommand("process", "Runs a chain without a window");
    add_process_options(process_command, arguments, job);

    CLI::App& fetch_command =
        *app.add_subcommand("fetch", "Gets ONNX Runtime and models for the detect stage");
    add_fetch_options(fetch_command, arguments, request.to_fetch);

    CLI::App& options_command =
        *app.add_subcommand("options", "Lists the options of a run, as a job file names them");
    add_options_options(options_command, request.options_form);

    CLI::App& stages_command =
        *app.add_subcommand("stages", "Lists the stages with their parameters, ranges and defaults");
    add_stages_options(stages_command, request.listing);

    const CLI::App& devices_command =
        *app.add_subcommand("devices", "Lists GPUs, hardware codecs and cameras");

    CLI::App& eval_command = *app.add_subcommand("eval", "Scores detections or tracks against labels");
    add_eval_options(eval_command, request.evaluation);

    CLI::App& train_command =
        *app.add_subcommand("train", "Makes a model for the hog stage from labelled pictures");
    add_train_options(train_command, request.training, is_quiet);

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
    std::vector<std::string> further_inputs;
    for (const CLI::App* command : app.get_subcommands())
        take_extras(*command, false, process_command ? &further_inputs : nullptr);
    if (options_end != words.end()) further_inputs.insert(further_inputs.end(), options_end + 1, words.end());
    take_extras(app, true);
    for (std::string& input : further_inputs)
        arguments.push_back({&find_run_option("input"), std::move(input)});
    request.run = job.file.empty() ? make_spec(arguments) : load_job(job.file, arguments);
    request.run.quiet |= is_quiet;
    if (job.prints) return {.answer = printed_job(request.run, job.shows_secrets)};

    const std::map<const CLI::App*, Command> commands{
        {&view_command, Command::view},     {&process_command, Command::process},
        {&fetch_command, Command::fetch},   {&options_command, Command::options},
        {&stages_command, Command::stages}, {&devices_command, Command::devices},
        {&eval_command, Command::eval},     {&train_command, Command::train}};
    if (app.get_subcommands().empty())
        throw UsageError(
            "name a command: view, process, fetch, options, stages, devices, eval or train; --help says "
            "more");
    request.command = commands.at(app.get_subcommands().front());
    return request;
}

}  // namespace framelane::app
