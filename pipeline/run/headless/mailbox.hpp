#pragma once

#include <mutex>
#include <utility>

#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/engine/stage_instance.hpp"

namespace framelane {

/// Holds the latest finished frame that its reader has not taken. It is closed when the run has ended.
using Subscription = BoundedQueue<Frame>;

/// What passes between a run's own thread and all others. Nobody ever waits in it.
class Mailbox {
public:
    struct NewChain {
        Chain chain;
        std::vector<StageInstance> prepared;
    };

    /// It takes the place of one that has not been collected, and keeps that one's stages in case they serve.
    void post(NewChain next) {
        const std::lock_guard lock(mutex_);
        if (chain_)
            std::ranges::copy_if(chain_->prepared, std::back_inserter(next.prepared),
                                 [&](const StageInstance& stage) {
                                     return std::ranges::count(next.chain, stage.settings()) > 0;
                                 });
        chain_ = std::move(next);
    }

    std::optional<NewChain> collect() {
        const std::lock_guard lock(mutex_);
        return std::exchange(chain_, std::nullopt);
    }

    std::shared_ptr<Subscription> subscribe() {
        auto subscription = std::make_shared<Subscription>(1);
        const std::lock_guard lock(mutex_);
        if (is_closed_) subscription->close();
        subscriptions_.push_back(subscription);
        return subscription;
    }

    void publish(const Frame& frame) {
        const std::lock_guard lock(mutex_);
        std::erase_if(subscriptions_, [](const auto& each) { return each.use_count() == 1; });
        for (const auto& subscription : subscriptions_) {
            Frame own = frame;
            if (own.is_redacted) own.withhold_source();
            subscription->push_over_oldest(std::move(own));
        }
    }

    void close() {
        const std::lock_guard lock(mutex_);
        is_closed_ = true;
        for (const auto& subscription : std::exchange(subscriptions_, {})) subscription->close();
    }

private:
    std::mutex mutex_;
    std::optional<NewChain> chain_;
    std::vector<std::shared_ptr<Subscription>> subscriptions_;  // Until their readers drop them.
    bool is_closed_ = false;
};

}  // namespace framelane
