#pragma once

#include "pipeline/input/input_files.hpp"
#include "pipeline/input/passthrough/audio_slicer.hpp"
#include "pipeline/review/mute.hpp"
#include "pipeline/run/library/image_exchange.hpp"

namespace framelane::library {

/// Where a series of frames comes from.
struct Origin {
    InputInfo info;
    std::shared_ptr<const InputFiles> files;
    std::shared_ptr<AudioSlicer> sound;  ///< Null for a caller's arrays.
    std::vector<review::Mute> mutes;
};

/// What stays with a frame through any further chains.
struct Lineage {
    std::shared_ptr<const Origin> origin;
    AudioSlicer::PiecePointer sound;
    bool was_redacted = false;  ///< By an earlier chain.
    bool was_searched = false;  ///< A detector has seen it, whether or not that found anything.
};

/// A finished frame in a caller's hands. It never changes, and outlives whatever made it.
struct OwnedFrame {
    Frame frame;
    Lineage lineage;
    std::shared_ptr<ImageExchange> exchange;  ///< On the device that has its pixels.
};

}  // namespace framelane::library
