#pragma once

#include "pipeline/chain/chain.hpp"

namespace framelane {

/// One enabled stage of a running chain. Its calls put the stage's id before the message of any `Error`.
class Link {
public:
    /// Throws `Error` if the stage cannot be set up.
    Link(StageSettings settings, Backend& backend);

    const StageSettings& settings() const { return settings_; }
    const std::string& id() const { return settings_.id; }
    /// The stage's key in `Memories`. It stays the same when parameters change.
    const std::string& memory_key() const { return memory_key_; }
    /// The same for what its `measure` remembers.
    const std::string& measure_key() const { return measure_key_; }
    const Needs& needs() const { return needs_; }
    bool hides() const { return static_cast<bool>(settings_.type->hiding); }
    bool measures() const { return stage_->measures(); }
    std::optional<Inference> inference() const { return stage_->inference(); }

    void measure(Turn& turn) const;
    void run(Turn& turn) const;
    void run_on_host(std::span<const HostWork> work, Frame& frame, Details details) const;
    void diagnose(const Extent& extent, const Log& log) const;
    std::string misfit(const Extent& extent) const;

private:
    StageSettings settings_;
    std::shared_ptr<Stage> stage_;
    Needs needs_;
    std::string memory_key_, measure_key_;
};

}  // namespace framelane
