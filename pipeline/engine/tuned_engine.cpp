#include "pipeline/engine/tuned_engine.hpp"

#include "kernels/error.hpp"

namespace framelane {

bool TunedEngine::try_chain(Chain chain, std::span<const Frame* const> again) {
    try {
        engine_.set_chain(chain, again);
    } catch (const Error& error) {
        on_refusal_(error.what());
        return false;
    }
    on_trial_ = std::move(chain);
    return true;
}

std::optional<Frame> TunedEngine::pop(Wait wait) {
    try {
        auto frame = engine_.pop(wait);
        if (frame && on_trial_) {
            good_ = std::move(*on_trial_);
            on_trial_.reset();
        }
        return frame;
    } catch (const Error& error) {
        if (!on_trial_) throw;
        on_trial_.reset();
        on_refusal_(error.what());
    }
    engine_.set_chain(good_);
    return engine_.pop(wait);
}

}  // namespace framelane
