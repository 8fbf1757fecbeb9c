#include "pipeline/run/library/frame_feed.hpp"

#include <malloc.h>

#include <utility>

#include "kernels/error.hpp"

namespace framelane::library {

FrameFeed::FrameFeed(const RunSettings& settings, std::unique_ptr<Backend> backend, RunContext context)
    : exchange_(std::make_shared<ImageExchange>(std::move(backend))) {
    const std::stop_callback pass_on(std::exchange(context.stop, stop_.get_token()),
                                     [this] { stop_.request_stop(); });
    context.on_open = [this, files = context.other_inputs, mutes = settings.mutes()](const InputInfo& info) {
        // A folder of stills has no sound.
        const auto sound = info.passthrough ? std::make_shared<AudioSlicer>(info.passthrough) : nullptr;
        const std::lock_guard lock(mutex_);
        origin_ = std::make_shared<const Origin>(Origin{info, files, sound, mutes});
        changed_.notify_all();
    };
    context.on_frame = [this, edits = settings.edits](Frame frame, const Chain& chain) {
        // The caller may hide in a chain of their own.
        if (edits && !frame.is_redacted) frame.drawn = edits->boxes_at(frame.source());
        offer({frame,
               {.origin = origin_,
                .sound = origin_->sound ? origin_->sound->cut(frame.source()) : nullptr,
                .was_searched = ChainTraits(chain).detects},
               exchange_});
    };
    context.on_status = [this](const RunStatus& status) {
        if (status.state == RunStatus::State::ended) end(status.failure);
    };
    run_.emplace(settings, exchange_->backend(), std::move(context));
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return origin_ || is_over_; });
    if (!origin_) run_->wait();
}

void FrameFeed::end(const std::exception_ptr& failure) {
    if (!failure && origin_->sound) origin_->sound->cut_rest();
    const std::lock_guard lock(mutex_);
    is_over_ = true;
    changed_.notify_all();
}

void FrameFeed::offer(OwnedFrame frame) {
    // A live frame would only grow old here, so the next is not even begun until this one is taken.
    const size_t most_waiting = origin_->info.live ? 0 : 3;
    std::unique_lock lock(mutex_);
    if (stop_.stop_requested()) return;
    frames_.push_back(std::move(frame));
    changed_.notify_all();
    changed_.wait(lock, stop_.get_token(), [&] { return frames_.size() <= most_waiting; });
}

std::optional<OwnedFrame> FrameFeed::take(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return !frames_.empty() || is_over_; });
    if (frames_.empty()) return std::nullopt;
    OwnedFrame frame = std::move(frames_.front());
    frames_.pop_front();
    changed_.notify_all();
    return frame;
}

bool FrameFeed::has_ended() const {
    const std::lock_guard lock(mutex_);
    return is_over_ && frames_.empty();
}

void FrameFeed::close() {
    stop_.request_stop();
    run_->wait_for_end();
    {
        const std::lock_guard lock(mutex_);
        frames_.clear();
    }
    exchange_->trim();
    malloc_trim(0);  // What decoders freed would stay in the heaps of threads that have ended.
    try {
        if (!is_closed_.exchange(true)) run_->wait();
    } catch (const Interrupted&) {
        return;  // It was this very stop.
    }
}

}  // namespace framelane::library
