#pragma once

#include "pipeline/review/identities.hpp"

namespace framelane::review {

/// Edits, and what they come to in an analysis. It is never changed, so threads can share it.
struct Review {
    /// Without an analysis, only the drawn boxes, the masks and the mutes have an effect.
    explicit Review(Edits made, std::shared_ptr<const Analysis> of = nullptr);

    std::shared_ptr<const Analysis> analysis;
    Edits edits;
    TrackIndex track_index;
    Identities identities;

    bool covers(int64_t index) const { return analysis && analysis->covers(index); }
    /// With the edits applied.
    AnalysedFrame frame(int64_t index, Boxes wanted = Boxes::all) const;
};

/// Warns of edits that can have no effect in this chain, and so uncover nobody.
void check_chain(const Chain& chain, const Edits& edits, const Log& log);

/// Throws `UsageError` if the chain would leave visible what the edits hide.
void require_hiding(const Chain& chain, const Edits& edits);

/// Throws `Error` if the edits were made for a video with another digest.
void require_video(const Edits& edits, const std::string& video_digest);

}  // namespace framelane::review
