#pragma once

#include <mutex>

#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/input_info.hpp"

namespace framelane {

/// Cuts an input's main sound into a piece for each frame. A piece goes with its frame, so a video that is
/// begun at any time can have it, and none piles up for a video that never comes.
class AudioSlicer {
public:
    struct Piece;
    using PiecePointer = std::shared_ptr<const Piece>;

    /// Before the first frame.
    explicit AudioSlicer(std::shared_ptr<Passthrough> input);

    /// For each frame in turn. Null if it has no sound.
    PiecePointer cut(const SourceFrame& frame);
    /// After the last frame.
    void cut_rest();

    /// For the videos of one writer to read.
    std::shared_ptr<Passthrough> make_passthrough() const;
    static void feed(Passthrough& target, const PiecePointer& piece);
    /// Adds what outlasts the frame, if that was the input's last.
    void feed_rest(Passthrough& target, const SourceFrame& last) const;

private:
    PiecePointer cut_before(double time);

    std::shared_ptr<Passthrough> input_;
    size_t reader_;
    mutable std::mutex mutex_;
    PiecePointer rest_;
};

}  // namespace framelane
