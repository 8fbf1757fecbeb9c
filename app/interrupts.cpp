#include "app/interrupts.hpp"

#include <pthread.h>

#include <chrono>
#include <cstdlib>

namespace framelane::app {

Interrupts::Interrupts() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hang_up{};
    sigaction(SIGHUP, nullptr, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // As nohup has it.
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    listener_ = std::jthread([this, signals](const std::stop_token& done) {
        using Clock = std::chrono::steady_clock;
        Clock::time_point first;
        for (int signal = 0; sigwait(&signals, &signal) == 0 && !done.stop_requested();) {
            if (stop_.request_stop()) first = Clock::now();
            // Tools such as timeout send one signal to the process and another to its group.
            if (Clock::now() - first > std::chrono::milliseconds(500)) std::_Exit(exit_status);
        }
    });
}

Interrupts::~Interrupts() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace framelane::app
