#pragma once

#include "pipeline/chain/chain.hpp"

namespace framelane {

/// What the enabled stages of a chain come to. Code outside the stages asks this, and not the stages.
struct ChainTraits {
    explicit ChainTraits(const Chain& chain);

    bool hides() const { return !hidings.empty(); }
    bool hides(std::string_view label) const;
    bool hides_motion() const;
    /// The most frames by which a cover outlasts its detection.
    int hold() const;
    /// Whether an input that was opened that way gives the frames that this chain needs.
    bool takes_frames_of(const std::optional<Deinterlacing>& opened) const {
        return deinterlacing.value_or(Deinterlacing{}) == opened.value_or(Deinterlacing{});
    }

    std::vector<Hiding> hidings;  ///< One for each stage that hides.
    size_t last_hiding = 0;       ///< The place of the last such stage in the chain.
    /// How many of the first stages an analysis covers: up to the last `track` before anything is hidden. It
    /// is 0 if there is no such stage.
    size_t analysed_length = 0;
    std::optional<Deinterlacing> deinterlacing;
    bool detects = false;
    bool changes_pixels = false;  ///< Or may, as a kernel does.
};

}  // namespace framelane
