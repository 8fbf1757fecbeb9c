#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

namespace framelane {

/// Hands items from one thread to another. Either may close it; what it holds can then still be taken.
template <class T>
class BoundedQueue {
public:
    explicit BoundedQueue(size_t capacity) : capacity_(capacity) {}

    /// Waits for room. Returns false, and drops the item, once the queue is closed.
    bool push(T item) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || items_.size() < capacity_; });
        if (closed_) return false;
        items_.push_back(std::move(item));
        changed_.notify_all();
        return true;
    }

    /// Returns when every item has been taken, or the queue is closed.
    void wait_until_empty() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || items_.empty(); });
    }

    /// Never waits: makes room by dropping the oldest item. Returns whether it did.
    bool push_over_oldest(T item) {
        const std::lock_guard lock(mutex_);
        const bool full = items_.size() >= capacity_;
        if (full) items_.pop_front();
        items_.push_back(std::move(item));
        changed_.notify_all();
        return full;
    }

    /// Returns nothing if `timeout` passes first, or if the queue is closed and empty.
    std::optional<T> pop(std::chrono::milliseconds timeout) {
        std::unique_lock lock(mutex_);
        const auto ready = [&] { return closed_ || !items_.empty(); };
        if (timeout.count() > 0) changed_.wait_for(lock, timeout, ready);
        if (items_.empty()) return std::nullopt;
        T item = std::move(items_.front());
        items_.pop_front();
        changed_.notify_all();
        return item;
    }

    /// Ends a wait in `await_announcement` ahead of the next item.
    void announce() {
        const std::lock_guard lock(mutex_);
        announced_ = true;
        changed_.notify_all();
    }

    /// Returns whether an item is there or has been announced, or the queue closed, before `timeout` passed.
    bool await_announcement(std::chrono::milliseconds timeout) {
        std::unique_lock lock(mutex_);
        return changed_.wait_for(
            lock, timeout, [&] { return std::exchange(announced_, false) || closed_ || !items_.empty(); });
    }

    void close() {
        const std::lock_guard lock(mutex_);
        closed_ = true;
        changed_.notify_all();
    }

    /// Drops what it holds.
    void reopen() {
        const std::lock_guard lock(mutex_);
        items_.clear();
        closed_ = false;
    }

    bool empty() const {
        const std::lock_guard lock(mutex_);
        return items_.empty();
    }

    bool exhausted() const {
        const std::lock_guard lock(mutex_);
        return closed_ && items_.empty();
    }

private:
    size_t capacity_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<T> items_;
    bool closed_ = false, announced_ = false;
};

}  // namespace framelane
