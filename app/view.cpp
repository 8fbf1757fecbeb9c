#include <utility>

#include "app/commands.hpp"
#include "gui/viewer.hpp"
#include "kernels/error.hpp"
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

}  // namespace

void view(const PipelineOptions& options, const OutputSettings& stream, Console& console,
          const std::stop_token& stop) {
    review::AnalysisCache().tidy();
    // The window asks before it runs a preset's code. A stream starts at once, and must not lack a stage.
    gui::ViewerSettings settings{options.input,
                                 options.make_chain(options.allow_code || stream.sinks.empty()),
                                 {},
                                 options.make_watcher(true),
                                 options.offline,
                                 options.edits,
                                 stream,
                                 options.allow_code};
    if (!options.chain && !is_built_in(find_preset(options.preset))) {
        settings.preset = absolute(find_preset(options.preset));
        if (!options.allow_code && !code_files(load_preset(settings.preset)).empty())
            settings.unapproved = std::exchange(settings.chain, without_code(settings.chain));
    }
    settings.input.is_deinterlaced = ChainTraits(settings.chain).deinterlaces;

    // Mistakes on the command line are reported before a window flashes up.
    if (!options.input.name.empty()) classify(options.input);
    for (const SinkSettings& sink : stream.sinks) {
        if (!is_address(sink.path))
            throw UsageError(
                "the viewer's -o takes an address; for a file, press Ctrl+R or Ctrl+E in the window, or use "
                "'process'");
        sink_type_for(sink);
    }
    review::Edits edits;
    if (std::error_code ignored; exists(options.edits, ignored))
        edits = review::parse_edits(review::read_edits_text(options.edits), options.edits).edits;
    const Log log = console.log();
    const auto backend = options.open_backend(log);
    fetch::provide(settings.chain, *backend, options.fetch_context(console, stop));
    console.clear_progress();
    Chain trial = settings.chain;
    // The window offers to download the runtime.
    if (!options.offline && !fetch::missing_for(trial, *backend).empty())
        std::erase_if(trial, [](const StageSettings& stage) { return stage.type->runs_network; });
    if (options.input.name.empty()) std::erase_if(trial, depends_on_input);
    // The window has an editor for mending code, but a stream must not go out without its chain.
    if (stream.sinks.empty()) trial = without_code(trial);
    std::ignore = Engine(*backend, chain_for(trial, options.input.name));
    if (!options.chain) warn_of_preset_limits(find_preset(options.preset), log);
    // In the window, a detector or a box can still be added. A stream starts at once.
    const auto check = [&] { require_detector(settings.chain, edits.hides_anything()); };
    stream.sinks.empty() ? log.warn_if_fails(check) : check();
    if (!stream.sinks.empty()) require_classes(chain_for(trial, options.input.name));
    gui::run_viewer(std::move(settings), *backend, log, stop);
}

}  // namespace framelane::app
