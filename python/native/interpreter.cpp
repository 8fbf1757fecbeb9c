#include "python/native/interpreter.hpp"

#include <csignal>
#include <future>
#include <utility>

#include "pipeline/libav/host_log.hpp"

namespace framelane::python {
namespace {

struct LogQueue {
    struct Line {
        const char* level;
        std::string text;
    };

    std::mutex mutex;
    std::vector<Line> lines;
    std::atomic<bool> has_lines = false;

    Log::Handler sink(const char* level) {
        return [this, level](const std::string& text) {
            const std::lock_guard lock(mutex);
            lines.push_back({level, text});
            has_lines = true;
        };
    }

    std::vector<Line> take() {
        if (!has_lines.exchange(false)) return {};
        const std::lock_guard lock(mutex);
        return std::exchange(lines, {});
    }
};

LogQueue log_queue;

}  // namespace

const Log& queued_log() {
    static const Log log{log_queue.sink("warning"), log_queue.sink("info")};
    return log;
}

void pass_on_log() {
    for (const auto& [level, text] : log_queue.take())
        nb::module_::import_("logging").attr("getLogger")("framelane").attr(level)("%s", text_of(text));
}

void check_signals() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void run_interruptibly(std::stop_source& stop, const std::function<void()>& work) {
    std::future<void> outcome = std::async(std::launch::async, [&] {
        sigset_t signals;
        sigfillset(&signals);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&signals, fault);
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        pthread_setname_np(pthread_self(), own_thread_name);
        work();
    });
    const auto is_done = [&] {
        const nb::gil_scoped_release unlocked;
        return outcome.wait_for(signal_interval) == std::future_status::ready;
    };
    try {
        while (!is_done()) {
            pass_on_log();
            check_signals();
        }
    } catch (const nb::python_error&) {
        stop.request_stop();
        while (!is_done()) {
        }
        throw;
    }
    pass_on_log();
    outcome.get();
}

nb::str text_of(std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed.
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

}  // namespace framelane::python
