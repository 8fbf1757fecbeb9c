#include "app/interrupts.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

namespace framelane::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Nothing else sends it, and a process without a handler ignores it.
constexpr int wake_signal = SIGURG;

/// Makes each blocked system call fail with EINTR. That reaches a library that waits for a named pipe, such
/// as FFmpeg with one in a playlist.
void wake_all_threads() {
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) {};
    sigaction(wake_signal, &action, nullptr);
    std::error_code ignored;
    for (std::filesystem::directory_iterator it("/proc/self/task", ignored);
         it != std::filesystem::directory_iterator(); it.increment(ignored))
        if (const pid_t thread = std::stoi(it->path().filename()); thread != gettid())
            tgkill(getpid(), thread, wake_signal);
}

void listen_for(const sigset_t& signals, const std::stop_token& done) {
    if (int signal = 0; sigwait(&signals, &signal) != 0 || done.stop_requested()) return;
    process_stop().request_stop();
    const Clock::time_point first = Clock::now();
    while (true) {
        constexpr timespec patience{.tv_sec = 2};
        const bool is_signalled = sigtimedwait(&signals, nullptr, &patience) > 0;
        if (done.stop_requested()) return;
        if (!is_signalled) wake_all_threads();
        // Tools such as timeout send one signal to the process and another to its group.
        if (is_signalled && Clock::now() - first > 500ms) std::_Exit(Interrupts::exit_status);
    }
}

}  // namespace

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

    listener_ = std::jthread([signals](const std::stop_token& done) { listen_for(signals, done); });
}

Interrupts::~Interrupts() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace framelane::app
