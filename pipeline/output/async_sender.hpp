// Carries frames or events to a receiver that may be slow or away, on a thread of its own.
//
// A live input never waits for it: when the queue is full, the oldest goes. A file input waits, and fails if
// the receiver stays away.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "kernels/error.hpp"
#include "pipeline/base/outage.hpp"
#include "pipeline/libav/libav.hpp"
#include "pipeline/output/sink.hpp"

namespace framelane {

/// An event's text, or a packet of a video.
struct Message {
    std::string text;
    AvPacket packet;
    bool is_counted = true;  ///< Sound is not, so that what is lost adds up to frames.

    // The sender fills these in.
    int64_t number = 0;  ///< From 1, so a gap shows that some were dropped.
    std::chrono::steady_clock::time_point sent_at;
};

/// The receiver is there, but will never take this message.
struct Refusal : Error {
    using Error::Error;
};

/// Only the sender's thread calls it. Each call throws `Error` if the receiver is away or takes too long,
/// and gives up soon after `stop`.
class Transport {
public:
    virtual ~Transport() = default;
    /// Connects if need be. Returns false if it passes the message over.
    virtual bool deliver(const Message& message, const std::stop_token& stop) = 0;
    /// It is called whenever nothing waits, and then five times a second. Returns whether it has just been in
    /// touch.
    virtual bool keep_alive(const std::stop_token& /*stop*/) { return false; }
    virtual void close(const std::stop_token& /*stop*/) {}
};

class AsyncSender {
public:
    /// `unit` names what is counted, such as "events". The receiver outlives it.
    AsyncSender(const SinkContext& context, Transport& transport, size_t capacity, std::string_view unit);

    /// Starts the thread, unless that is running. Throws what has ended it.
    void keep_going();
    void send(Message message);
    /// Delivers what is left, as far as the input allows waiting for that, and warns of what was lost.
    void finish();
    /// After `finish`.
    int64_t lost() const { return sent_ - delivered_; }

private:
    using Clock = std::chrono::steady_clock;

    void run(const std::stop_token& stop);
    bool take_turn(std::optional<Message>& held, const std::stop_token& stop);
    void deliver(const Message& message, const std::stop_token& stop);
    void note_contact();
    void wait_out(const std::string& reason, const std::stop_token& stop);

    SinkContext context_;
    Transport& transport_;
    size_t capacity_;
    std::string_view unit_;
    std::string name_;
    bool is_pipe_;
    int64_t messages_ = 0, sent_ = 0;
    bool said_full_ = false;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Message> queue_;
    bool is_closing_ = false, has_ended_ = false;
    std::exception_ptr failure_;
    std::atomic<int64_t> delivered_ = 0;

    // These are the thread's own.
    std::optional<Outage> outage_;
    Clock::time_point tried_at_, away_since_;
    bool was_reached_ = false, said_refusal_ = false;
    std::jthread thread_;
};

/// Standard output or a named pipe, for a sender's thread. It waits for the pipe's reader.
RecordFile open_pipe(const std::filesystem::path& path, const std::stop_token& stop);

}  // namespace framelane
