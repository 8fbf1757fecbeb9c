// A single live input on a GPU wakes the engine's thread as soon as a packet arrives, and that thread spins
// until the frame is decoded. This halves the latency, without taking a whole core.
#include "pipeline/input/reader/decode_thread.hpp"

#include <utility>

#include "pipeline/base/schedule.hpp"
#include "pipeline/input/reader/backlog.hpp"

namespace framelane {
namespace {

using namespace std::chrono_literals;

constexpr size_t file_queue = 3, live_queue = 8;
/// Networks deliver in bursts, which a quick chain works off without loss. Older frames mean a slow chain.
constexpr auto stale_after = 100ms;
/// A segment's frames wait for the chain until it is this far behind their true pace.
constexpr auto bursts_late_after = 3s;
constexpr auto longest_spin = 8ms;
constexpr auto warm_up_interval = 200us;

}  // namespace

DecodeThread::DecodeThread(const InputSettings& input, const Backend& backend, Log log, std::stop_token stop)
    : pass_on_stop_(std::move(stop), [this] { stop_.request_stop(); }),
      backend_(backend.fork()),
      wakes_early_(backend.cuda_handles() && input.inputs_on_device == 1),
      reader_(announcing(input), *backend_, std::move(log), stop_.get_token()),
      works_off_bursts_(reader_.info().bursty && !input.paces_bursts),
      works_off_hiccups_(input.works_off_hiccups),
      queue_(reader_.info().live ? live_queue : file_queue) {
    start();
}

DecodeThread::~DecodeThread() {
    stop_.request_stop();
    queue_.close();
}

InputSettings DecodeThread::announcing(InputSettings input) {
    if (wakes_early_) input.on_packet = [this] { queue_.announce(); };
    return input;
}

void DecodeThread::start() {
    thread_ = std::jthread([this](const std::stop_token& pause) { run(pause); });
}

void DecodeThread::seek(SeekTarget target) {
    queue_.close();
    thread_ = {};
    queue_.reopen();
    failure_ = nullptr;
    reader_.seek(target);
    start();
}

void DecodeThread::run(const std::stop_token& pause) {
    try {
        Schedule schedule;
        Backlog backlog;
        int64_t known_drops = 0;
        while (true) {
            const auto asked = Schedule::Clock::now();
            SourcePointer frame = reader_.next(pause);
            if (!frame) break;
            ++decoded_;
            decoders_ = reader_.decoders();
            schedule.forgive_wait(frame->time, asked);
            const auto now = Schedule::Clock::now();
            if (works_off_hiccups_) {
                const double seconds = std::chrono::duration<double>(now.time_since_epoch()).count();
                if (const int64_t drops = dropped_; std::exchange(known_drops, drops) != drops)
                    backlog.note_drop(seconds);
                is_working_off_ = backlog.may_wait(frame->time, seconds, queue_.empty());
            }
            const bool can_wait = works_off_bursts_ ? now < schedule.due(frame->time) + bursts_late_after
                                                    : is_working_off_.load();
            if (info().live && !can_wait)
                dropped_ += queue_.push_over_oldest(std::move(frame)) ? 1 : 0;
            else if (!queue_.push(std::move(frame)))
                break;
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
    queue_.close();
}

/// A core that has slept, and lost the driver's code from its caches, would more than double a frame's
/// latency.
void DecodeThread::stay_awake(const std::function<void()>& warm_up) const {
    const auto now = std::chrono::steady_clock::now;
    for (auto next_warm_up = now(), deadline = now() + longest_spin; queue_.empty() && now() < deadline;) {
        if (now() >= next_warm_up) {
            warm_up();
            next_warm_up = now() + warm_up_interval;
        }
        // Or the decoder would find the queue locked.
        for (const auto until = now() + 2us; now() < until;) {
        }
    }
}

SourcePointer DecodeThread::take(std::chrono::milliseconds timeout, const std::function<void()>& warm_up) {
    if (wakes_early_ && info().live && queue_.await_announcement(std::exchange(timeout, 0ms)))
        stay_awake(warm_up);
    SourcePointer frame = queue_.pop(timeout).value_or(nullptr);
    if (frame && info().live && !works_off_bursts_ && !is_working_off_ &&
        std::chrono::steady_clock::now() - frame->decoded_at > stale_after)
        for (; auto newer = queue_.pop(0ms); ++dropped_) frame = std::move(*newer);
    return frame;
}

void DecodeThread::rethrow_failure() const {
    if (ended() && failure_) std::rethrow_exception(failure_);
}

}  // namespace framelane
