#include "pipeline/review/review.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane::review {

Review::Review(Edits made, std::shared_ptr<const Analysis> of)
    : analysis(std::move(of)), edits(std::move(made)) {
    if (!analysis) return;
    track_index = analysis->track_index();
    identities = Identities(*analysis, track_index, edits);
}

AnalysedFrame Review::frame(int64_t index, Boxes wanted) const {
    AnalysedFrame edited = analysis->frame(index, wanted);
    if (edits.names_people()) identities.apply(edited);
    return edited;
}

void check_chain(const Chain& chain, const Edits& edits, const Log& log) {
    const ChainTraits traits(chain);
    if (edits.names_people() && traits.analysed_length == 0)
        log.warn(
            "the edits that keep, dismiss, split or join are left out, because no track stage runs before "
            "redact");
    if (traits.hides_motion() && !edits.keeps.empty())
        log.warn("the chain hides whatever moves, and so also the people who are to stay visible");
}

void require_hiding(const Chain& chain, const Edits& edits) {
    if (edits.hides_anything() && !ChainTraits(chain).hides())
        throw UsageError(
            "the edits hide something, but the chain has no redact stage; add one, or --preset hide-faces");
}

void require_video(const Edits& edits, const std::string& video_digest) {
    if (!edits.video || edits.video->digest == video_digest) return;
    const auto bare = [](const std::string& digest) { return digest.substr(0, digest.find('-')); };
    if (bare(edits.video->digest) == bare(video_digest))
        throw Error("the edits were made at another rate of deinterlace, and would hide the wrong frames");
    throw Error(
        fmt::format("the edits were made for another video, {}, and would hide the wrong places. If it "
                    "is the same footage, remove the line 'video' from their file",
                    edits.video->name));
}

}  // namespace framelane::review
