#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

#include "pipeline/base/pipe_wait.hpp"

namespace framelane::app {

/// Turns Ctrl-C, SIGTERM and a lost terminal into a request to stop, and a second Ctrl-C into an exit. Also
/// makes a closed pipe and a file size limit into errors of `write`. Make it before any other thread.
class Interrupts {
public:
    static constexpr int exit_status = 130;

    Interrupts();
    ~Interrupts();

    std::stop_token token() const { return stop_.get_token(); }

private:
    std::stop_source stop_ = process_stop();
    std::jthread listener_;
};

}  // namespace framelane::app
