#include "pipeline/run/batch/own_edits.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/output/provenance.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/review.hpp"

namespace framelane::batch {
namespace {

namespace fs = std::filesystem;

/// Returns an empty path if the input has no edits. Taking the digests of a whole archive is slow, so it
/// looks for the file first.
fs::path find_own_edits(const RunSettings& settings, const RunContext& context) {
    std::error_code ignored;
    fs::path beside = review::edits_beside(settings.input.name);
    if (settings.input.name != "-" && exists(beside, ignored)) return beside;
    if (!exists(review::spare_edits_folder(), ignored) || !can_be_read_twice(settings.input)) return {};
    const fs::path usual =
        review::usual_edits_path(settings.input.name, input_digest(settings.input, *context.sequences));
    return exists(usual, ignored) ? usual : fs::path();
}

}  // namespace

std::optional<review::Edits> with_own_edits(const RunSettings& settings, const RunContext& context,
                                            bool hands_on_frames) {
    const Log& log = context.log;
    const ChainTraits traits(settings.chain);
    const bool may_hide =
        traits.hides() || context.preset_watcher || context.is_reconfigurable || hands_on_frames;
    const bool has_sound = hands_on_frames || settings.output.has_pictures();
    const fs::path file = may_hide || has_sound ? find_own_edits(settings, context) : fs::path();
    if (file.empty()) return settings.edits;

    const review::Edits saved = review::parse_edits(review::read_edits_text(file), file).edits;
    review::Edits own = saved.without_uncovering();
    if (!has_sound) own.mutes.clear();
    if (!may_hide) own = {.video = own.video, .mutes = own.mutes};
    if (!traits.hides() || traits.analysed_length == 0) {
        own.joins.clear();
        own.splits.clear();
    }
    if (!may_hide && saved.hides_anything())
        log.note(fmt::format("the boxes in {} are not hidden, because the chain has no redact stage",
                             file.string()));
    if (traits.hides() && saved.uncovers() && !settings.edits)
        log.note(
            fmt::format("everybody is hidden; to keep the people that {} names visible, give it to --edits",
                        file.string()));

    review::Edits all = settings.edits.value_or(review::Edits{.video = own.video});
    all.add(own);
    if (own.is_empty() || all == settings.edits) return settings.edits;
    try {
        review::require_video(own, frames_digest(settings.input_for_chain(), *context.sequences));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}. To leave them out, add --no-edits", file.string(), error.what()));
    }
    log.note(fmt::format("applying what {} hides or mutes; --no-edits leaves that out", file.string()));
    return all;
}

}  // namespace framelane::batch
