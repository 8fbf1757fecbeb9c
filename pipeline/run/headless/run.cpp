#include "pipeline/run/headless/run.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/priority.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane {
namespace {

/// Throws `UsageError` if the chain could not hide what it names.
void check_hiding(const Chain& chain, const RunSettings& settings) {
    refuse_uncovering(chain);
    require_detector(chain, settings.edits && settings.edits->hides_anything());
    require_classes(chain);
}

RunContext recording_in(RunContext context, WarningRecord& warnings) {
    context.log = warnings.recording(context.log);
    return context;
}

}  // namespace

Run::Run(RunSettings settings, const Backend& backend, RunContext context)
    : settings_(std::move(settings)),
      context_(recording_in(std::move(context), warnings_)),
      backend_(backend),
      latest_chain_(chain_for_outputs(settings_.chain, settings_.output)),
      task_(std::bind_front(&Run::work, this)) {
    if (context_.watches()) watcher_ = std::jthread(&Run::watch_files, this);
}

results::Summary Run::work(Work& task) {
    if (context_.yields_to_the_window) yield_to_the_window();
    const std::stop_callback pass_on(context_.stop, [&] { task.stop(); });
    RunContext own = context_;
    own.stop = task.stop_token();
    own.on_status = [&](const RunStatus& status) {
        task.update([&](RunStatus& latest) { latest = status; });
        context_.on_status(status);
    };
    results::Summary summary;
    std::exception_ptr failure;
    try {
        check_hiding(settings_.chain, settings_);
        summary = run_frames(settings_, own, *backend_.fork(), mailbox_, warnings_);
    } catch (...) {
        failure = std::current_exception();
    }
    mailbox_.close();
    own.on_status({RunStatus::State::ended, task.progress().is_live, summary.frames, summary.dropped,
                   summary.seconds, 1.0, failure});
    if (failure) std::rethrow_exception(failure);
    return summary;
}

void Run::reconfigure(const Chain& chain) {
    if (!is_reconfigurable()) throw Error("this run was started with a chain that cannot change");
    const std::lock_guard lock(reconfiguring_);
    if (context_.downloads) fetch::provide(chain, backend_, *context_.downloads);
    Chain next = chain_for_outputs(chain_for(chain, settings_.input.name), settings_.output);
    std::vector<StageInstance> prepared = ChainRunner::prepare(next, latest_chain_, backend_);
    check_hiding(next, settings_);
    latest_chain_ = next;
    mailbox_.post({std::move(next), std::move(prepared)});
}

void Run::watch_files() {
    std::optional<PresetWatcher> preset = context_.preset_watcher;
    CodeWatcher code;
    // It is as the files were last saved, even if that was refused: mending any one of them may make it run.
    Chain saved = settings_.chain;
    const auto apply = [&](const std::string& file) {
        try {
            reconfigure(saved);
            context_.log.note("applied " + file);
        } catch (const std::exception& error) {
            warn_of_refused_chain(context_.log, error.what());
        }
    };
    while (!task_.has_ended(std::chrono::milliseconds(10))) {
        if (std::optional<Chain> chain = preset ? preset->poll(context_.log) : std::nullopt) {
            saved = std::move(*chain);
            apply(preset->path());
        }
        if (!context_.watches_code) continue;
        for (const SavedCode& version : code.poll(saved, context_.log)) {
            version.apply_to(saved);
            apply(version.file);
        }
    }
}

}  // namespace framelane
