#pragma once

#include <set>

#include "pipeline/engine/engine.hpp"

namespace framelane {

/// Passes on what the stages have to say about one input, each line once.
class RunReview {
public:
    explicit RunReview(Log log) : log_(std::move(log)) {}

    /// For each frame that has left the engine. The stages are asked at the first, after `restart`, and now
    /// and then if the input is live.
    void add(const Engine& engine, const SourceFrame& frame);
    /// For when the chain has changed.
    void restart() { is_due_ = true; }
    /// Asks once more, unless no frame was added. `reached_end` says that the input has no further frame.
    void finish(const Engine& engine, bool reached_end);

private:
    void ask(const Engine& engine);

    Log log_;
    std::optional<Extent> extent_;
    bool is_due_ = true;
    std::set<std::string> said_;
};

}  // namespace framelane
