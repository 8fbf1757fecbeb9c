#pragma once

#include "pipeline/chain/chain.hpp"

namespace framelane {

/// One enabled stage of a running chain. Its calls put the stage's id before the message of any `Error`.
class StageInstance {
public:
    /// Throws `Error` if the stage cannot be set up.
    StageInstance(StageSettings settings, Backend& backend);

    const StageSettings& settings() const { return settings_; }
    const std::string& id() const { return settings_.id; }
    /// The stage's key in `StageStates`. It stays the same when parameters change.
    const std::string& state_key() const { return state_key_; }
    /// The same for what its `measure` remembers.
    const std::string& measure_key() const { return measure_key_; }
    const Needs& needs() const { return needs_; }
    bool hides() const { return static_cast<bool>(settings_.type->hiding); }
    bool measures() const { return stage_->measures(); }
    std::optional<Inference> inference() const { return stage_->inference(); }

    void measure(StageContext& context) const;
    void run(StageContext& context) const;
    void run_on_host(std::span<const HostWork> work, Frame& frame, Details details) const;
    void diagnose(const InputExtent& extent, const Log& log) const;
    std::string misfit(const InputExtent& extent) const;

private:
    StageSettings settings_;
    std::shared_ptr<Stage> stage_;
    Needs needs_;
    std::string state_key_, measure_key_;
};

}  // namespace framelane
