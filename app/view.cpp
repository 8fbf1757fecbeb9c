#include "app/commands.hpp"
#include "gui/viewer.hpp"
#include "pipeline/assets.hpp"

namespace framelane::app {

void view(PipelineOptions options, Console& console, const std::stop_token& stop) {
    if (options.input.name.empty()) options.input.name = assets_folder() / "sample.mp4";
    Chain chain = options.make_chain();
    classify(options.input);  // A missing input is reported before a window flashes up.
    const Log log = console.log();
    gui::run_viewer(options.input, std::move(chain), options.make_watcher(), *options.open_backend(log), log,
                    stop);
}

}  // namespace framelane::app
