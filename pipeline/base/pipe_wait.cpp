#include "pipeline/base/pipe_wait.hpp"

#include <poll.h>

#include <thread>

#include "kernels/error.hpp"

namespace framelane {

std::stop_source& process_stop() {
    static std::stop_source source;
    return source;
}

void PipeWait::until_ready(int descriptor, short events) {
    pollfd waiting{descriptor, events, 0};
    while (poll(&waiting, 1, 100) <= 0) check_time();
}

void PipeWait::pause() {
    check_time();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

void PipeWait::check_time() {
    if (!stop_.stop_requested() && !process_stop().stop_requested()) return;
    const auto now = std::chrono::steady_clock::now();
    if (!deadline_) deadline_ = now + std::chrono::seconds(1);
    if (now > *deadline_) throw Interrupted();
}

}  // namespace framelane
