#include "pipeline/run/playback/export_job.hpp"

#include <fmt/format.h>

#include "pipeline/base/priority.hpp"

namespace framelane {

ExportJob::ExportJob(RunSettings settings, std::string output_name, const Backend& backend, Log log,
                     std::function<void()> on_change) {
    settings.on_progress = [this, on_change](const Progress& progress) {
        const std::lock_guard lock(mutex_);
        progress_ = progress;
        on_change();
    };
    thread_ =
        std::jthread([this, &backend, settings = std::move(settings), name = std::move(output_name),
                      log = std::move(log), on_change = std::move(on_change)](const std::stop_token& stop) {
            yield_to_the_window();
            try {
                const results::Summary summary = run_headless(settings, *backend.fork(), log, stop);
                log.note(fmt::format("{} {} frames to {}",
                                     summary.complete ? "Exported" : "Cancelled after writing",
                                     summary.frames, name));
            } catch (const std::exception& error) {
                if (!stop.stop_requested()) log.warn(fmt::format("the export failed: {}", error.what()));
            }
            ended_ = true;
            on_change();
        });
}

Progress ExportJob::progress() const {
    const std::lock_guard lock(mutex_);
    return progress_;
}

}  // namespace framelane
