#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/output_review.hpp"
#include "app/reports.hpp"
#include "kernels/error.hpp"
#include "pipeline/chain/chain_review.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/engine/engine.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/review.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane::app {
namespace {

void process_one(const PipelineOptions& options, const RunSettings& common, const batch::Task& task,
                 Console& console, const std::stop_token& stop) {
    if (task.failure) std::rethrow_exception(task.failure);
    if (task.is_complete) return console.say(display_name(task.input) + " is complete already");
    const Log log = console.log();
    const auto backend = options.open_backend(log);
    common.provide(common.chain, *backend);
    const results::Summary summary = run_headless(task.settings(common), *backend, log, stop);
    console.clear_progress();
    if (summary.frames > 0) report_run(console, summary);
}

void process_many(const PipelineOptions& options, const batch::BatchSettings& settings,
                  std::span<const batch::Task> tasks, Console& console, const std::stop_token& stop) {
    const auto started = std::chrono::steady_clock::now();
    const Log log = console.log();
    const auto devices = options.open_all_backends(log);
    settings.common.provide(settings.common.chain, *devices.front());
    // A chain that cannot be set up is one mistake, not one for each input. This also keeps its models
    // loaded.
    Chain shared = settings.common.chain;
    std::erase_if(shared, depends_on_input);
    const Engine trial(*devices.front(), shared);
    const std::vector<batch::Outcome> outcomes = run_batch(settings, tasks, devices, log, stop);
    console.clear_progress();
    settings.common.shared_outputs->finish(std::ranges::count(outcomes, batch::Outcome::Kind::done,
                                                              &batch::Outcome::kind) == std::ssize(outcomes));
    report_batch(console, tasks, outcomes, devices,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
    const auto failed = std::ranges::count(outcomes, batch::Outcome::Kind::failed, &batch::Outcome::kind);
    if (failed > 0 && !stop.stop_requested())
        throw Error(fmt::format("{} of {} inputs failed", failed, tasks.size()));
}

/// Whoever has corrected a video in the viewer expects the corrections in what is published.
void warn_of_unused_edits(std::span<const batch::Task> tasks, const Log& log) {
    for (const batch::Task& task : tasks)
        if (std::error_code ignored; exists(review::edits_beside(task.input), ignored))
            log.warn(review::edits_beside(task.input).string() + " is not applied; name it with --edits");
}

batch::Resume resume_mode(const ProcessOptions& wanted) {
    if (wanted.refresh) return batch::Resume::refresh;
    return wanted.resume ? batch::Resume::yes : batch::Resume::no;
}

}  // namespace

void process(const PipelineOptions& options, const ProcessOptions& wanted, Console& console,
             const std::stop_token& stop) {
    const auto preset = std::make_shared<InputFiles>();
    if (!options.chain) preset->add_file(find_preset(options.preset));
    RunSettings common{options.input,
                       options.make_chain(options.allow_code),
                       wanted.output,
                       options.make_watcher(options.allow_code),
                       [&](const Progress& progress) { console.show_progress(progress); },
                       preset};
    common.watches_code = options.watch;
    common.provide = [&](const Chain& chain, const Backend& backend) {
        fetch::provide(chain, backend, options.fetch_context(console, stop));
        console.clear_progress();
    };
    if (!options.edits.empty()) {
        common.edits = review::parse_edits(review::read_edits_text(options.edits), options.edits).edits;
        if (common.edits->is_empty()) console.log().note(options.edits.string() + " holds no edits");
        preset->add_file(options.edits);
        review::check_chain(common.chain, *common.edits, Log{});
    }
    const std::vector<batch::Task> tasks =
        batch::plan(common, wanted.inputs, resume_mode(wanted), console.log());
    if (!options.chain) review_preset(find_preset(options.preset), console.log());
    review_chain(common.chain, console.log(), common.edits && common.edits->hides_anything());
    if (!common.edits && redacts(common.chain)) warn_of_unused_edits(tasks, console.log());
    review_outputs(wanted.output, common.chain, console.log());
    common.shared_outputs = batch::claim_shared_outputs(tasks);
    if (wanted.dry_run) return list_plan(tasks, wanted.output);
    if (tasks.size() == 1)
        process_one(options, common, tasks.front(), console, stop);
    else
        process_many(
            options,
            {common, wanted.jobs, [&](const batch::Outcome& outcome) { console.error(outcome.reason); }},
            tasks, console, stop);
    if (wanted.output.is_empty())
        console.say("Nothing was written. Add -o for the annotated video, or --results for the numbers.");
}

}  // namespace framelane::app
