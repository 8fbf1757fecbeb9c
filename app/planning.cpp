#include "app/planning.hpp"

#include "app/output_review.hpp"
#include "pipeline/chain/chain_review.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/review.hpp"

namespace framelane::app {
namespace {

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

Plan plan_processing(const PipelineOptions& options, const ProcessOptions& wanted, const Log& log) {
    const auto preset = std::make_shared<InputFiles>();
    if (!options.chain) preset->add_file(find_preset(options.preset));
    RunSettings common{.input = options.input,
                       .chain = options.make_chain(options.allow_code),
                       .output = wanted.output,
                       .watcher = options.make_watcher(options.allow_code),
                       .other_inputs = preset,
                       .watches_code = options.watch};
    if (!options.edits.empty()) {
        common.edits = review::parse_edits(review::read_edits_text(options.edits), options.edits).edits;
        if (common.edits->is_empty()) log.note(options.edits.string() + " holds no edits");
        preset->add_file(options.edits);
        review::check_chain(common.chain, *common.edits, Log{});
    }
    std::vector<batch::Task> tasks = batch::plan(common, wanted.inputs, resume_mode(wanted), log);
    if (!options.chain) review_preset(find_preset(options.preset), log);
    review_chain(common.chain, log, common.edits && common.edits->hides_anything());
    if (!common.edits && redacts(common.chain)) warn_of_unused_edits(tasks, log);
    review_outputs(wanted.output, common.chain, log);
    common.shared_outputs = batch::claim_shared_outputs(tasks);
    return {std::move(common), std::move(tasks)};
}

}  // namespace framelane::app
