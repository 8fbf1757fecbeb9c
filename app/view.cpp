#include <utility>

#include "app/commands.hpp"
#include "gui/viewer.hpp"
#include "gui/wall/wall.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/engine/engine.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/review/analysis_cache.hpp"

namespace framelane::app {
namespace {

Chain without_code(Chain chain) {
    std::erase_if(chain, [](const StageSettings& stage) { return !stage.code_file().empty(); });
    return chain;
}

bool names_a_site(const std::string& input) {
    return !is_address(input) && lowercase(input).ends_with(".toml");
}

SiteSpec site_for_wall(const RunSpec& spec, Arguments arguments) {
    if (!spec.output.pictures.empty() || spec.chain.watch)
        throw UsageError("a wall takes neither -o nor --watch; 'framelane serve' writes a site's outputs");
    if (std::ranges::none_of(spec.inputs, names_a_site)) return site_of_inputs(spec);
    if (spec.inputs.size() > 1) throw UsageError("name either one site, or videos and cameras");
    std::erase_if(arguments, [](const Argument& argument) { return argument.option->name == "input"; });
    for (const Argument& argument : arguments)
        if (!argument.option->is_for(frontend::serve))
            throw UsageError(argument.option->flag() + " is not for a site; put it into the site's file");
    return load_site(spec.inputs.front(), arguments);
}

void view_wall(SiteSpec site, Console& console, const std::stop_token& stop) {
    const RunSpec first = site.cameras.front().run;
    const Log log = console.log();
    if (site.file.empty())
        for (const CameraSpec& camera : site.cameras) {
            InputSettings input = camera.run.input;
            input.name = camera.run.inputs.front();
            classify(input);
        }
    std::vector<std::unique_ptr<Backend>> devices;
    devices.push_back(first.open_backend(log));
    gui::run_wall(std::move(site), devices,
                  {.log = log, .stop = stop, .downloads = console.fetch_context(stop, first.offline)});
}

}  // namespace

void view(const RunSpec& spec, const Arguments& arguments, Console& console, const std::stop_token& stop) {
    review::AnalysisCache().tidy();
    if (spec.inputs.size() > 1 || std::ranges::any_of(spec.inputs, names_a_site))
        return view_wall(site_for_wall(spec, arguments), console, stop);
    const OutputSettings stream = spec.make_outputs();
    const std::string name = spec.inputs.empty() ? "" : spec.inputs.front();
    const std::filesystem::path preset = spec.chain.preset_file();
    // The window asks before it runs a preset's code. A stream starts at once, and must not lack a stage.
    ChainSpec unchecked = spec.chain;
    unchecked.allows_code = true;
    gui::ViewerSettings settings{.spec = spec, .input = spec.input, .stream = stream};
    if (spec.chain.watch && !preset.empty()) settings.watcher.emplace(unchecked);
    settings.chain = (stream.sinks.empty() ? unchecked : spec.chain).make();
    if (!preset.empty() && !is_built_in(preset)) {
        settings.preset = absolute(preset);
        if (!spec.chain.allows_code && !code_files(load_preset(preset)).empty())
            settings.unapproved = std::exchange(settings.chain, without_code(settings.chain));
    }
    settings.input.name = name;

    // Mistakes on the command line are reported before a window flashes up.
    if (!name.empty()) classify(settings.input);
    for (const SinkSettings& sink : stream.sinks) {
        if (!is_address(sink.path))
            throw UsageError(
                "the viewer's -o takes an address; for a file, press Ctrl+R or Ctrl+E in the window, or use "
                "'process'");
        sink_type_for(sink);
    }
    review::Edits edits;
    if (std::error_code ignored; std::filesystem::exists(spec.edits, ignored))
        edits = review::parse_edits(review::read_edits_text(spec.edits), spec.edits).edits;
    const Log log = console.log();
    const auto backend = spec.open_backend(log);
    fetch::provide(settings.chain, *backend, console.fetch_context(stop, spec.offline));
    Chain trial = settings.chain;
    // The window offers to download the runtime.
    if (!spec.offline && !fetch::missing_for(trial, *backend).empty())
        std::erase_if(trial, [](const StageSettings& stage) { return stage.type->runs_network; });
    if (name.empty()) std::erase_if(trial, depends_on_input);
    // The window has an editor for mending code, but a stream must not go out without its chain.
    if (stream.sinks.empty()) trial = without_code(trial);
    std::ignore = Engine(*backend, chain_for(trial, name));
    if (!preset.empty()) warn_of_preset_limits(preset, log);
    // In the window, a detector or a box can still be added. A stream starts at once.
    const auto check = [&] { require_detector(settings.chain, edits.hides_anything()); };
    stream.sinks.empty() ? log.warn_if_fails(check) : check();
    if (!stream.sinks.empty()) require_classes(chain_for(trial, name));
    gui::run_viewer(std::move(settings), *backend, log, stop);
}

}  // namespace framelane::app
