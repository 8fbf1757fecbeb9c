#include "app/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/options.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/settings/job_file.hpp"

namespace framelane::app {
namespace {

std::vector<std::string> command_names(const CLI::App& app) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    return names;
}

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
            names = command_names(command);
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

StopMeans run_command(const std::vector<std::string>& words, Console& console, const std::stop_token& stop) {
    CLI::App app("Filters video and finds people in it, on the GPU or the CPU.", "framelane");
    app.allow_extras()->require_subcommand(0, 1);
    app.set_version_flag("--version", "framelane " FRAMELANE_VERSION);

    std::map<const CLI::App*, std::function<void()>> work;
    const auto command = [&](const char* name, const char* help, std::function<void()> run) -> CLI::App& {
        CLI::App* added = app.add_subcommand(name, help);
        work[added] = std::move(run);
        return *added;
    };
    Arguments arguments;
    RunSpec spec;
    JobOptions job;
    std::vector<std::string> names;
    OptionsForm form = OptionsForm::text;
    StagesOptions listing;
    EvalOptions evaluation;
    TrainOptions training;
    ServeOptions serving;
    CLI::App& view_command =
        command("view", "Shows a chain in a window, to tune it live, or a wall of cameras",
                [&] { view(spec, arguments, console, stop); });
    add_view_options(view_command, arguments);
    CLI::App& process_command =
        command("process", "Runs a chain without a window", [&] { process(spec, console, stop); });
    add_process_options(process_command, arguments, job);
    CLI::App& serve_command = command("serve", "Runs the cameras of a site, with a web page and an API",
                                      [&] { serve(serving, arguments, console, stop); });
    add_serve_options(serve_command, arguments, serving);
    add_fetch_options(command("fetch", "Gets ONNX Runtime and models for the detect stage",
                              [&] { fetch_ahead(spec, names, console, stop); }),
                      arguments, names);
    add_options_options(command("options", "Lists the options of a run, as a job file names them",
                                [&] { list_options(form); }),
                        form);
    add_stages_options(command("stages", "Lists the stages with their parameters, ranges and defaults",
                               [&] { list_stages(listing); }),
                       listing);
    command("devices", "Lists GPUs, hardware codecs and cameras", list_devices);
    add_eval_options(command("eval", "Scores detections or tracks against labels",
                             [&] { evaluate(evaluation, console.log()); }),
                     evaluation);
    add_train_options(command("train", "Makes a model for the hog stage from labelled pictures",
                              [&] { train(training, console, stop); }),
                      training);

    const auto options_end =
        !words.empty() && words[0] == "process" ? std::ranges::find(words, "--") : words.end();
    try {
        app.parse(std::vector(std::reverse_iterator(options_end), words.rend()));
    } catch (const CLI::CallForHelp&) {
        print_data(app.help());
        return StopMeans::interruption;
    } catch (const CLI::Success& version) {
        print_data(std::string(version.what()) + "\n");
        return StopMeans::interruption;
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    std::vector<std::string> further_inputs;
    for (const CLI::App* named : app.get_subcommands())
        take_extras(*named, false, process_command || view_command ? &further_inputs : nullptr);
    if (options_end != words.end()) further_inputs.insert(further_inputs.end(), options_end + 1, words.end());
    take_extras(app, true);
    for (std::string& input : further_inputs)
        arguments.push_back({&find_run_option("input"), std::move(input)});
    spec = job.file.empty() ? make_spec(arguments) : load_job(job.file, arguments);
    if (app.get_subcommands().empty())
        throw UsageError(
            fmt::format("name a command: {}; --help says more", fmt::join(command_names(app), ", ")));
    console.set_quiet(spec.quiet || training.quiet);
    job.prints ? print_data(printed_job(spec, job.shows_secrets)) : work.at(app.get_subcommands().front())();
    return serve_command ? StopMeans::end : StopMeans::interruption;
}

}  // namespace framelane::app
