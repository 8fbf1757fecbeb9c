#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace framelane {

/// Work on a thread of its own, which any thread may watch or stop. Destroying it stops it and waits.
template <class Progress, class Result = void>
class Task {
public:
    /// `on_change` is called on the task's thread, after each `update` and once it has ended.
    explicit Task(
        std::function<Result(Task&)> work, std::function<void()> on_change = [] {})
        : on_change_(std::move(on_change)),
          work_([this, work = std::move(work)] { return work(*this); }),
          result_(work_.get_future()),
          thread_([this] {
              work_();
              on_change_();
          }) {}
    ~Task() { stop(); }

    Progress progress() const {
        const std::lock_guard lock(mutex_);
        return progress_;
    }
    /// Returns whether it has ended, after waiting for at most that long.
    bool has_ended(std::chrono::milliseconds patience = {}) const {
        return std::shared_future(result_).wait_for(patience) == std::future_status::ready;
    }
    void wait() const { std::shared_future(result_).wait(); }
    /// Waits for the end. Returns what the work returned, or throws what it threw.
    Result result() const { return std::shared_future(result_).get(); }
    void stop() { stop_.request_stop(); }

    // These are for the work itself.

    std::stop_token stop_token() const { return stop_.get_token(); }
    void update(const std::function<void(Progress&)>& change) {
        {
            const std::lock_guard lock(mutex_);
            change(progress_);
        }
        on_change_();
    }

private:
    std::function<void()> on_change_;
    std::stop_source stop_;
    mutable std::mutex mutex_;
    Progress progress_{};
    std::packaged_task<Result()> work_;
    std::shared_future<Result> result_;
    std::jthread thread_;
};

}  // namespace framelane
