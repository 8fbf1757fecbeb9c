// Waiting for the other end of a pipe, within reach of a signal.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

namespace framelane {

/// A signal requests this stop. It is one for the whole process, as signals are.
std::stop_source& process_stop();

/// One wait, which goes on for as long as it takes unless `stop` or `process_stop` is requested. The other
/// end then has one more second, so that a reader that is merely slow still gets everything.
class PipeWait {
public:
    explicit PipeWait(std::stop_token stop = {}) : stop_(std::move(stop)) {}

    /// Returns when `poll` reports `events` or a fault. Throws `Interrupted` when the time is up.
    void until_ready(int descriptor, short events);
    /// For what cannot be polled. Throws `Interrupted` when the time is up.
    void pause();

private:
    void check_time();

    std::stop_token stop_;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
};

}  // namespace framelane
