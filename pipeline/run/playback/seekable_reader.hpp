#pragma once

#include <deque>

#include "pipeline/input/reader/decode_thread.hpp"

namespace framelane {

/// An input that can be wound back and forth. It keeps the last frames, so that stepping back is usually
/// immediate, and possible even in a stream.
class SeekableReader {
public:
    /// Throws `Error` if the input cannot be opened.
    SeekableReader(InputSettings input, const Backend& backend, Log log, std::stop_token stop);

    const DecodeThread& decoder() const { return decoder_; }

    /// Null if no frame comes within `timeout`, or at the end.
    SourcePointer take(std::chrono::milliseconds timeout);
    bool ended() const { return next_ == recent_.size() && decoder_.ended(); }

    // These two return false, and change nothing, if the input cannot go there.

    bool seek(SeekTarget target);
    /// The next frame will be `count` before `frame`, or the first.
    bool rewind(const SourceFrame& frame, int count);

private:
    void jump(SeekTarget target, int64_t first_wanted);

    DecodeThread decoder_;
    std::deque<SourcePointer> recent_;
    size_t next_ = 0;           // In `recent_`.
    int64_t first_wanted_ = 0;  // Frames before it are only kept.
};

}  // namespace framelane
