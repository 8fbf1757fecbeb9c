#include "pipeline/review/review.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane::review {

Review::Review(Edits made, std::shared_ptr<const Analysis> of)
    : analysis(std::move(of)), edits(std::move(made)) {
    if (!analysis) return;
    survey = analysis->survey();
    cast = Cast(*analysis, survey, edits);
}

AnalysedFrame Review::frame(int64_t index, Boxes wanted) const {
    AnalysedFrame edited = analysis->frame(index, wanted);
    if (edits.names_people()) cast.apply(edited);
    return edited;
}

void check_chain(const Chain& chain, const Edits& edits, const Log& log) {
    if (edits.hides_anything() && !redacts(chain))
        throw UsageError(
            "the edits hide something, but the chain has no redact stage; add one, or --preset hide-faces");
    if (edits.names_people() && analysed_length(chain) == 0)
        log.warn(
            "the edits that keep, split or join people are left out, because no track stage runs before "
            "redact");
    for (const StageSettings& stage : chain)
        if (stage.enabled && stage.type->redacts && stage.value_of("motion") == Value(true) &&
            !edits.keeps.empty())
            log.warn(stage.id + " hides whatever moves, and so also the people who are to stay visible");
}

Edits edits_for(Edits edits, const std::string& video_digest, const Log& log) {
    if (!edits.video || edits.video->digest == video_digest) return edits;
    log.warn(
        fmt::format("the edits were made for another video, {}. Their boxes are hidden, but nobody is kept "
                    "visible. If it is the same footage, remove the line 'video' from their file",
                    edits.video->name));
    edits.keeps.clear();
    edits.splits.clear();
    edits.joins.clear();
    return edits;
}

}  // namespace framelane::review
