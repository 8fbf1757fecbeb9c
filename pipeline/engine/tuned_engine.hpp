#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/engine/engine.hpp"

namespace framelane {

/// An engine whose chain is edited while it runs. A new chain is on trial until a frame has passed it: if it
/// cannot be set up or refuses that frame, the last good one takes over again.
class TunedEngine {
public:
    /// `on_refusal` gets the reason why a new chain was given up.
    TunedEngine(Backend& backend, Chain chain, Log::Sink on_refusal, Details details = Details::drop)
        : engine_(backend, chain, details), good_(std::move(chain)), on_refusal_(std::move(on_refusal)) {}

    void push(SourcePointer source) { engine_.push(std::move(source)); }
    bool is_full() const { return engine_.is_full(); }
    bool is_empty() const { return engine_.is_empty(); }
    void reset() { engine_.reset(); }
    void review(const Extent& extent, const Log& log) const { engine_.review(extent, log); }

    /// As `Engine::set_chain`. Returns whether the chain could be set up.
    bool try_chain(Chain chain, std::span<const Frame* const> again = {});
    /// As `Engine::pop`, but throws only if the last good chain fails.
    std::optional<Frame> pop(Wait wait);

    /// The one that the last frame went through.
    const Chain& chain() const { return good_; }

private:
    Engine engine_;
    Chain good_;
    std::optional<Chain> on_trial_;
    Log::Sink on_refusal_;
};

}  // namespace framelane
