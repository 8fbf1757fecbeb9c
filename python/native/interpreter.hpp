// What it takes to work inside an interpreter: its lock, its signals, its log, and being forked.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <functional>
#include <mutex>
#include <stop_token>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/log.hpp"

namespace framelane::python {

namespace nb = nanobind;

constexpr std::chrono::milliseconds signal_interval(50);

/// Its lines wait for `pass_on_log`, because our threads never take the interpreter's lock.
const Log& queued_log();
void pass_on_log();

/// Throws what a signal's handler has raised, such as KeyboardInterrupt.
void check_signals();

/// Runs `work` on a thread that takes no signals, nor do those that it starts. If a handler raises meanwhile,
/// it requests `stop`, waits for the work, and throws that.
void run_interruptibly(std::stop_source& stop, const std::function<void()>& work);

/// For work that is soon done, on the caller's thread.
template <class Work>
auto run_unlocked(std::optional<int> gpu, Work work) {
    const nb::gil_scoped_release unlocked;
    const auto callers_gpu = gpu ? keep_current_gpu() : nullptr;
    return work();
}

/// Bytes that are no UTF-8, as in some files' names, are replaced.
nb::str text_of(std::string_view text);

/// Owns something with threads. A forked process has only their remains, so there it is not even destroyed.
template <class T>
class ProcessLocal {
public:
    ProcessLocal() = default;
    ProcessLocal(const ProcessLocal&) = delete;
    ProcessLocal& operator=(const ProcessLocal&) = delete;
    ~ProcessLocal() {
        if (!is_here()) [[maybe_unused]]
            const T* remains = value_.release();
        const nb::gil_scoped_release unlocked;
        value_ = nullptr;
    }

    template <class... Arguments>
    void emplace(Arguments&&... arguments) {
        value_ = std::make_unique<T>(std::forward<Arguments>(arguments)...);
    }

    bool is_here() const { return process_ == getpid(); }

    T* operator->() const {
        if (!is_here())
            throw Error(
                "this was opened in the parent process; open it in the worker, as in a dataset's __iter__");
        return value_.get();
    }

private:
    pid_t process_ = getpid();
    std::unique_ptr<T> value_;
};

}  // namespace framelane::python
