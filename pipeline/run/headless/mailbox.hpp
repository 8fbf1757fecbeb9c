#pragma once

#include <future>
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
        std::promise<std::string> refusal;
    };

    /// It takes the place of one that has not been collected, and keeps that one's stages in case they serve.
    std::future<std::string> post(NewChain next) {
        const std::lock_guard lock(mutex_);
        if (chain_) chain_->refusal.set_value("");
        if (chain_)
            std::ranges::copy_if(chain_->prepared, std::back_inserter(next.prepared),
                                 [&](const StageInstance& stage) {
                                     return std::ranges::count(next.chain, stage.settings()) > 0;
                                 });
        return chain_.emplace(std::move(next)).refusal.get_future();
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

    void publish(const Frame& frame, bool keeps_it) {
        std::shared_ptr<Frame> shown;  // The former one is freed outside the lock.
        const std::lock_guard lock(mutex_);
        std::erase_if(subscriptions_, [](const auto& each) { return each.use_count() == 1; });
        if (subscriptions_.empty() && !keeps_it) return;
        shown = std::make_shared<Frame>(frame);
        if (frame.is_redacted) shown->withhold_source();
        for (const auto& subscription : subscriptions_) subscription->push_over_oldest(*shown);
        if (keeps_it) latest_.swap(shown);
    }

    std::shared_ptr<const Frame> latest_frame() const {
        const std::lock_guard lock(mutex_);
        return latest_;
    }

    void close() {
        const std::lock_guard lock(mutex_);
        is_closed_ = true;
        for (const auto& subscription : std::exchange(subscriptions_, {})) subscription->close();
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<Frame> latest_;
    std::optional<NewChain> chain_;
    std::vector<std::shared_ptr<Subscription>> subscriptions_;  // Until their readers drop them.
    bool is_closed_ = false;
};

}  // namespace framelane
