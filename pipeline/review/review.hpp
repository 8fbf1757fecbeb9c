#pragma once

#include "pipeline/review/cast.hpp"

namespace framelane::review {

/// Edits, and what they come to in an analysis. It is never changed, so threads can share it.
struct Review {
    /// Without an analysis, only the drawn boxes, the masks and the mutes have an effect.
    explicit Review(Edits made, std::shared_ptr<const Analysis> of = nullptr);

    std::shared_ptr<const Analysis> analysis;
    Edits edits;
    Survey survey;
    Cast cast;

    bool covers(int64_t index) const { return analysis && analysis->covers(index); }
    /// With the edits applied.
    AnalysedFrame frame(int64_t index, Boxes wanted = Boxes::all) const;
};

/// Warns of edits that can have no effect in this chain. Throws `UsageError` if it would leave something
/// visible that they hide.
void check_chain(const Chain& chain, const Edits& edits, const Log& log);

/// The edits that can be trusted for the video with that digest. People are named by their places, which in
/// another video could be anybody's.
Edits edits_for(Edits edits, const std::string& video_digest, const Log& log);

}  // namespace framelane::review
