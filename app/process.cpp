#include <fmt/format.h>

#include <future>

#include "app/commands.hpp"
#include "app/reports.hpp"
#include "kernels/error.hpp"
#include "pipeline/engine/engine.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/headless/run.hpp"
#include "pipeline/run/review/analysis_cache.hpp"

namespace framelane::app {
namespace {

/// Giving all their memory back piece by piece would only delay the exit.
std::vector<std::unique_ptr<Backend>>& devices_kept_to_the_end() {
    static auto& devices = *new std::vector<std::unique_ptr<Backend>>;
    return devices;
}

void process_one(const RunSpec& spec, const batch::Plan& plan, Console& console) {
    const batch::Entry& entry = plan.entries.front();
    if (entry.failure) std::rethrow_exception(entry.failure);
    if (entry.is_complete) return console.say(display_name(entry.input) + " is complete already");
    const Backend& backend = *devices_kept_to_the_end().emplace_back(plan.open_backend(spec));

    const results::Summary summary = Run(plan.settings_of(entry), backend, plan.context).wait();
    console.clear_progress();
    if (summary.frames > 0) report_run(console, summary);
}

void process_many(const RunSpec& spec, const batch::Plan& plan, Console& console) {
    const auto started = std::chrono::steady_clock::now();
    auto& devices = devices_kept_to_the_end();
    Backend& first = *devices.emplace_back(plan.open_backend(spec));
    std::ranges::move(spec.hardware.open_others(first, plan.context.log), std::back_inserter(devices));

    // A chain that cannot be set up is one mistake, not one for each input. This also keeps its models
    // loaded.
    Chain shared = plan.common.chain;
    std::erase_if(shared, depends_on_input);
    const Engine trial(first, shared);
    const std::vector<batch::Outcome> outcomes =
        run_batch(plan, devices, spec.jobs, [&](const std::string& reason) { console.error(reason); });
    console.clear_progress();
    const auto count = [&](batch::Outcome::Kind kind) {
        return std::ranges::count(outcomes, kind, &batch::Outcome::kind);
    };
    plan.context.shared_outputs->finish(count(batch::Outcome::Kind::done) == std::ssize(outcomes));
    report_batch(console, plan.entries, outcomes, devices,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
    if (const auto failed = count(batch::Outcome::Kind::failed);
        failed > 0 && !plan.context.stop.stop_requested())
        throw Error(fmt::format("{} of {} inputs failed", failed, outcomes.size()));
}

}  // namespace

void process(const RunSpec& spec, Console& console, const std::stop_token& stop) {
    if (spec.inputs.empty() || std::ranges::count(spec.inputs, "") > 0)
        throw UsageError("name an input, as in: framelane process video.mp4 -o annotated.mp4");
    if (spec.inputs.front().ends_with(".toml"))
        throw UsageError(display_name(spec.inputs.front()) +
                         " is no video; give a job to --job, a preset to --preset, and a site to 'serve'");
    // Waking a GPU and planning thousands of inputs each take some tenths of a second.
    std::future<void> waking;
    if (std::error_code ignored;
        !spec.dry_run &&
        (spec.inputs.size() > 100 || std::filesystem::is_directory(spec.inputs.front(), ignored)))
        waking = std::async(std::launch::async, [&] { spec.open_backend(Log{}); });
    review::AnalysisCache().tidy();
    const batch::Plan plan =
        batch::plan(spec, {.log = console.log(),
                           .stop = stop,
                           .on_status = [&](const RunStatus& status) { console.show_progress(status); },
                           .downloads = console.fetch_context(stop, spec.offline)});
    if (spec.dry_run) return list_plan(plan.entries, plan.common.output);
    (plan.entries.size() == 1 ? process_one : process_many)(spec, plan, console);
    if (plan.common.output.is_empty())
        console.say("Nothing was written. Add -o for the annotated video, or --results for the numbers.");
}

}  // namespace framelane::app
