#include <fmt/format.h>

#include <future>

#include "app/commands.hpp"
#include "app/planning.hpp"
#include "app/reports.hpp"
#include "kernels/error.hpp"
#include "pipeline/engine/engine.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/review/analysis_cache.hpp"

namespace framelane::app {
namespace {

/// Giving all their memory back piece by piece would only delay the exit.
std::vector<std::unique_ptr<Backend>>& devices_kept_to_the_end() {
    static auto& devices = *new std::vector<std::unique_ptr<Backend>>;
    return devices;
}

void process_one(const PipelineOptions& options, const RunSettings& common, const batch::Entry& entry,
                 Console& console, const std::stop_token& stop) {
    if (entry.failure) std::rethrow_exception(entry.failure);
    if (entry.is_complete) return console.say(display_name(entry.input) + " is complete already");
    const Log log = console.log();
    Backend& backend = *devices_kept_to_the_end().emplace_back(options.open_backend(log));
    common.provide(common.chain, backend);
    const results::Summary summary = run_headless(entry.settings(common), backend, log, stop);
    console.clear_progress();
    if (summary.frames > 0) report_run(console, summary);
}

void process_many(const PipelineOptions& options, const batch::BatchSettings& settings,
                  std::span<const batch::Entry> entries, Console& console, const std::stop_token& stop) {
    const auto started = std::chrono::steady_clock::now();
    const Log log = console.log();
    auto& devices = devices_kept_to_the_end();
    devices = options.open_all_backends(log);
    settings.common.provide(settings.common.chain, *devices.front());
    // A chain that cannot be set up is one mistake, not one for each input. This also keeps its models
    // loaded.
    Chain shared = settings.common.chain;
    std::erase_if(shared, depends_on_input);
    const Engine trial(*devices.front(), shared);
    const std::vector<batch::Outcome> outcomes = run_batch(settings, entries, devices, log, stop);
    console.clear_progress();
    settings.common.shared_outputs->finish(std::ranges::count(outcomes, batch::Outcome::Kind::done,
                                                              &batch::Outcome::kind) == std::ssize(outcomes));
    report_batch(console, entries, outcomes, devices,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
    const auto failed = std::ranges::count(outcomes, batch::Outcome::Kind::failed, &batch::Outcome::kind);
    if (failed > 0 && !stop.stop_requested())
        throw Error(fmt::format("{} of {} inputs failed", failed, entries.size()));
}

}  // namespace

void process(const PipelineOptions& options, const ProcessOptions& wanted, Console& console,
             const std::stop_token& stop) {
    // Waking a GPU and planning thousands of inputs each take some tenths of a second.
    std::future<void> waking;
    if (std::error_code ignored;
        !wanted.dry_run &&
        (wanted.inputs.size() > 100 || std::filesystem::is_directory(wanted.inputs.front(), ignored)))
        waking = std::async(std::launch::async, [&] { options.open_backend(Log{}); });
    review::AnalysisCache().tidy();
    Plan plan = plan_processing(options, wanted, console.log());
    RunSettings& common = plan.common;
    const std::vector<batch::Entry>& entries = plan.entries;
    common.on_progress = [&](const Progress& progress) { console.show_progress(progress); };
    common.provide = [&](const Chain& chain, const Backend& backend) {
        fetch::provide(chain, backend, options.fetch_context(console, stop));
        console.clear_progress();
    };
    if (wanted.dry_run) return list_plan(entries, wanted.output);
    if (entries.size() == 1)
        process_one(options, common, entries.front(), console, stop);
    else
        process_many(
            options,
            {common, wanted.jobs, [&](const batch::Outcome& outcome) { console.error(outcome.reason); }},
            entries, console, stop);
    if (wanted.output.is_empty())
        console.say("Nothing was written. Add -o for the annotated video, or --results for the numbers.");
}

}  // namespace framelane::app
