#include "pipeline/media/decode_thread.hpp"

namespace framelane::media {
namespace {

using namespace std::chrono_literals;

constexpr size_t file_queue = 3, live_queue = 8;
/// Networks deliver in bursts, which a quick chain works off without loss. Older frames mean a slow chain.
constexpr auto stale_after = 100ms;

}  // namespace

DecodeThread::DecodeThread(const InputSettings& input, const Backend& backend, Log log, std::stop_token stop)
    : pass_on_stop_(std::move(stop), [this] { stop_.request_stop(); }),
      backend_(backend.fork()),
      reader_(input, *backend_, std::move(log), stop_.get_token()),
      queue_(reader_.info().live ? live_queue : file_queue) {
    start();
}

DecodeThread::~DecodeThread() {
    stop_.request_stop();
    queue_.close();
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
        while (SourcePointer frame = reader_.next(pause)) {
            ++decoded_, decoders_ = reader_.decoders();
            if (info().live)
                dropped_ += queue_.push_over_oldest(std::move(frame)) ? 1 : 0;
            else if (!queue_.push(std::move(frame)))
                break;
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
    queue_.close();
}

SourcePointer DecodeThread::take(std::chrono::milliseconds timeout) {
    SourcePointer frame = queue_.pop(timeout).value_or(nullptr);
    if (frame && info().live && std::chrono::steady_clock::now() - frame->decoded_at > stale_after)
        for (; auto newer = queue_.pop(0ms); ++dropped_) frame = std::move(*newer);
    return frame;
}

void DecodeThread::rethrow_failure() const {
    if (ended() && failure_) std::rethrow_exception(failure_);
}

}  // namespace framelane::media
