#pragma once

#include <set>

#include "pipeline/engine/engine.hpp"

namespace framelane {

/// Passes on what the stages have to say about one input, each line once.
class StageDiagnostics {
public:
    /// `on_misfit` gets each `Stage::misfit`, and may throw. Without it, they are warnings.
    explicit StageDiagnostics(Log log, Log::Handler on_misfit = nullptr)
        : log_(std::move(log)), on_misfit_(on_misfit ? std::move(on_misfit) : log_.warn) {}

    /// For each frame that has left the engine. The stages are asked at the first, after `restart`, and now
    /// and then if the input is live.
    void add(const Engine& engine, const SourceFrame& frame);
    /// For when the chain has changed.
    void restart() {
        is_due_ = true;
        misfits_.clear();
    }
    /// Asks once more, unless no frame was added. `reached_end` says that the input has no further frame.
    void finish(const Engine& engine, bool reached_end);

private:
    void ask(const Engine& engine);
    void look_for_misfits(const Engine& engine);

    Log log_;
    Log::Handler on_misfit_;
    std::optional<InputExtent> extent_;
    bool is_due_ = true;
    std::set<std::string> said_;
    std::set<std::string> misfits_;  // The ids of the stages that have told of one.
};

}  // namespace framelane
