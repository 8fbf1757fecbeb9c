#include "app/planning.hpp"

#include "app/output_checks.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/review.hpp"

namespace framelane::app {
namespace {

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
        review::require_hiding(common.chain, *common.edits);
    }
    refuse_uncovering(common.chain);
    std::vector<batch::Entry> entries = batch::plan(
        common, wanted.inputs, {resume_mode(wanted), !wanted.no_edits, wanted.hands_on_frames}, log);
    if (!options.chain) warn_of_preset_limits(find_preset(options.preset), log);
    warn_of_idle_outputs(wanted.output, common.chain, log);
    common.shared_outputs = batch::claim_shared_outputs(entries, log);
    return {std::move(common), std::move(entries)};
}

}  // namespace framelane::app
