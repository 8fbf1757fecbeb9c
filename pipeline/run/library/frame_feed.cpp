#include "pipeline/run/library/frame_feed.hpp"

#include <malloc.h>

#include <utility>

#include "kernels/error.hpp"

namespace framelane::library {

FrameFeed::FrameFeed(RunSettings settings, std::unique_ptr<Backend> backend, Log log,
                     const std::stop_token& stop)
    : exchange_(std::make_shared<ImageExchange>(backend->fork())),
      thread_(std::bind_front(&FrameFeed::run, this), std::move(settings), std::move(backend),
              std::move(log)) {
    const std::stop_callback pass_on(stop, [this] { stop_.request_stop(); });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return origin_ || is_over_; });
    if (!origin_) std::rethrow_exception(failure_);
}

FrameFeed::~FrameFeed() {
    stop_.request_stop();
}

template <class Change>
void FrameFeed::announce(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
}

void FrameFeed::run(RunSettings settings, std::unique_ptr<Backend> backend, const Log& log) {
    settings.on_open = [this, files = settings.other_inputs,
                        mutes = settings.mutes()](const InputInfo& info) {
        // A folder of stills has no tracks.
        const Origin origin{
            info, files, info.passthrough ? std::make_shared<AudioSlicer>(info.passthrough) : nullptr, mutes};
        announce([&] { origin_ = std::make_shared<const Origin>(origin); });
    };
    settings.on_frame = [this, edits = settings.edits](Frame frame, const Chain& chain) {
        // The caller may hide in a chain of their own.
        if (edits && !frame.is_redacted) frame.drawn = edits->boxes_at(frame.source());
        offer({frame,
               {.origin = origin_,
                .sound = origin_->sound ? origin_->sound->cut(frame.source()) : nullptr,
                .was_searched = ChainTraits(chain).detects},
               exchange_});
    };
    std::exception_ptr failure;
    try {
        run_headless(std::move(settings), *backend, log, stop_.get_token());
        if (origin_->sound) origin_->sound->cut_rest();
    } catch (const Interrupted&) {
        if (!origin_) failure = std::current_exception();
    } catch (...) {
        failure = std::current_exception();
    }
    backend = nullptr;
    announce([&] {
        failure_ = failure;
        is_over_ = true;
    });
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
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_over_; });
    frames_.clear();
    exchange_->trim();
    malloc_trim(0);  // What decoders freed would stay in the heaps of threads that have ended.
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace framelane::library
