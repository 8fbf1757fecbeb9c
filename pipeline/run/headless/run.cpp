#include "pipeline/run/headless/run.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/priority.hpp"

#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane {
namespace {

/// A saved preset may begin to hide at any moment, and the clips must then go on.
RunSettings with_copied_clips(RunSettings settings, const RunContext& context) {
    const bool copies = can_copy_clips(settings, settings.chain) && !context.watches();
    for (SinkSettings& sink : settings.output.sinks) sink.may_copy = copies && sink.content == Content::clips;
    return settings;
}

RunContext recording_in(RunContext context, WarningRecord& warnings) {
    context.log = warnings.recording(context.log);
    return context;
}

}  // namespace

Run::Run(RunSettings settings, const Backend& backend, RunContext context)
    : settings_(with_copied_clips(std::move(settings), context)),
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
        // A camera that starts while the network is down gets its models at a later try.
        if (!settings_.name.empty() && own.downloads &&
            !fetch::missing_for(settings_.chain, backend_).empty())
            fetch::provide(settings_.chain, backend_, *own.downloads);
        check_hiding(settings_, settings_.chain);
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

bool Run::can_take(const Chain& chain) const {
    const bool copies = std::ranges::any_of(settings_.output.sinks, &SinkSettings::may_copy);
    if (!ChainTraits(chain).takes_frames_of(ChainTraits(settings_.chain).deinterlacing)) return false;
    return context_.watches() || (context_.is_reconfigurable && copies == can_copy_clips(settings_, chain));
}

std::future<std::string> Run::reconfigure(const Chain& chain) {
    if (!can_take(chain)) throw Error("this run has to be started anew for that chain");
    const std::lock_guard lock(reconfiguring_);
    if (context_.downloads && fetch::models_of(chain) != fetch::models_of(latest_chain_))
        fetch::provide(chain, backend_, *context_.downloads);
    Chain next = chain_for_outputs(chain_for(chain, settings_.input.name), settings_.output);
    std::vector<StageInstance> prepared = ChainRunner::prepare(next, latest_chain_, backend_);
    check_hiding(settings_, next);
    latest_chain_ = next;
    return mailbox_.post({std::move(next), std::move(prepared)});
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
