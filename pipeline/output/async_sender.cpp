#include "pipeline/output/async_sender.hpp"

#include <fmt/format.h>

#include <utility>

#include "pipeline/base/pause.hpp"

namespace framelane {

using namespace std::chrono_literals;

AsyncSender::AsyncSender(const SinkContext& context, Transport& transport, size_t capacity,
                         std::string_view unit)
    : context_(context),
      transport_(transport),
      capacity_(capacity),
      unit_(unit),
      name_(context.settings.name()),
      is_pipe_(context.settings.is_pipe()) {}

void AsyncSender::keep_going() {
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
}

void AsyncSender::send(Message message) {
    keep_going();
    message.number = ++messages_;
    message.sent_at = Clock::now();
    sent_ += message.is_counted ? 1 : 0;
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return queue_.size() < capacity_ || has_ended_; };
    if (!context_.input.live) {
        changed_.wait(lock, context_.abort_token, has_room);
    } else if (!has_room()) {
        queue_.pop_front();
        if (!std::exchange(said_full_, true))
            context_.log.warn(
                fmt::format("{}: it does not keep up, so the oldest {} are dropped", name_, unit_));
    }
    queue_.push_back(std::move(message));
    lock.unlock();
    changed_.notify_all();
}

void AsyncSender::finish() {
    if (!thread_.joinable()) return;
    std::unique_lock lock(mutex_);
    is_closing_ = true;
    changed_.notify_all();
    const auto has_ended = [&] { return has_ended_; };
    if (!context_.input.live) changed_.wait(lock, context_.abort_token, has_ended);
    // A live input that has ended waits only while something gets through.
    for (int64_t before = -1; std::exchange(before, delivered_) != delivered_;)
        changed_.wait_for(lock, context_.abort_token, context_.settings.timeout, has_ended);
    // An interrupt is a live input's normal end, so a receiver that is there still gets the rest.
    changed_.wait_for(lock, 1s, has_ended);
    lock.unlock();
    thread_ = {};
    if (failure_) std::rethrow_exception(failure_);
    if (lost() > 0)
        context_.log.warn(fmt::format("{}: {} of {} {} were not delivered", name_, lost(), sent_, unit_));
}

void AsyncSender::run(const std::stop_token& stop) {
    std::exception_ptr failure;
    try {
        std::optional<Message> held;
        while (!stop.stop_requested() && take_turn(held, stop)) {
        }
    } catch (const Interrupted&) {
        failure = nullptr;  // What is left counts as lost.
    } catch (...) {
        failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = failure;
    has_ended_ = true;
    changed_.notify_all();
}

/// A message is `held` until it has been delivered. Returns false when all is done.
bool AsyncSender::take_turn(std::optional<Message>& held, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!held && !queue_.empty()) {
        held = std::move(queue_.front());
        queue_.pop_front();
        changed_.notify_all();
    }
    const bool is_last = is_closing_ && !held;
    lock.unlock();
    tried_at_ = Clock::now();
    try {
        if (held) {
            deliver(*held, stop);
            held.reset();
            return true;
        }
        if (transport_.keep_alive(stop)) note_contact();
        if (is_last) transport_.close(stop);
    } catch (const Error& error) {
        if (stop.stop_requested()) return false;
        if (is_pipe_) throw;  // Its reader cannot come back.
        if (is_last && context_.input.live) return false;
        wait_out(error.what(), stop);
        return true;
    }
    lock.lock();
    changed_.wait_for(lock, stop, 200ms, [&] { return !queue_.empty() || is_closing_; });
    return !is_last;
}

void AsyncSender::deliver(const Message& message, const std::stop_token& stop) {
    try {
        if (!transport_.deliver(message, stop)) return;
        delivered_ += message.is_counted ? 1 : 0;
    } catch (const Refusal& refusal) {
        if (!std::exchange(said_refusal_, true))
            context_.log.warn(
                fmt::format("{}: {}; the {} that it refuses are dropped", name_, refusal.what(), unit_));
    }
    note_contact();
}

void AsyncSender::note_contact() {
    was_reached_ = true;
    if (outage_) outage_->report_end(std::chrono::duration<double>(Clock::now() - away_since_).count());
    outage_.reset();
}

void AsyncSender::wait_out(const std::string& reason, const std::stop_token& stop) {
    if (!outage_) {
        outage_.emplace(name_, context_.log);
        away_since_ = tried_at_;
    }
    // A receiver that was there may be restarting. One that never was is more likely a mistake.
    const auto timeout = context_.settings.timeout;
    const auto patience = was_reached_ ? std::max<std::chrono::milliseconds>(timeout, 30s) : timeout;
    if (!context_.input.live && Clock::now() - away_since_ >= patience)
        throw Error(fmt::format("{}{}; gave up after {:.3g} s", reason.starts_with(name_) ? "" : name_ + ": ",
                                reason, std::chrono::duration<double>(patience).count()));
    outage_->report(reason);
    pause_until(Clock::now() + outage_->next_pause(), stop);
}

RecordFile open_pipe(const std::filesystem::path& path, const std::stop_token& stop) {
    return path == "-" ? RecordFile::standard_output(stop) : RecordFile::open(path, stop);
}

}  // namespace framelane
