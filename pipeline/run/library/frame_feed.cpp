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
        origin_ = std::make_shared<const Origin>(Origin{info, files, sound, mutes});
        has_opened_.test_and_set();
        has_opened_.notify_all();
    };
    context.on_frame = [this, edits = settings.edits](Frame frame, const Chain& chain) {
        // The caller may hide in a chain of their own.
        if (edits && !frame.is_redacted) frame.drawn = edits->boxes_at(frame.source());
        frames_.push({frame,
                      {.origin = origin_,
                       .sound = origin_->sound ? origin_->sound->cut(frame.source()) : nullptr,
                       .was_searched = ChainTraits(chain).detects},
                      exchange_});
        // A live frame would only grow old here, so the next is not even begun until this one is taken.
        if (origin_->info.live) frames_.wait_until_empty();
    };
    context.on_status = [this](const RunStatus& status) {
        if (status.state != RunStatus::State::ended) return;
        if (!status.failure && origin_->sound) origin_->sound->cut_rest();
        frames_.close();
        has_opened_.test_and_set();
        has_opened_.notify_all();
    };
    run_.emplace(settings, exchange_->backend(), std::move(context));
    has_opened_.wait(false);
    if (!origin_) run_->wait();
}

void FrameFeed::close() {
    stop_.request_stop();
    run_->wait_for_end();
    while (frames_.pop({})) {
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
