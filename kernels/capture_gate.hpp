// Keeps the capture of a CUDA stream apart from calls that wait for the whole device.
//
// Such a call spoils a capture on any other thread, and crashes the driver if the capture ends at that very
// moment. Setting NVDEC up makes one.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace framelane {

class CaptureGate {
public:
    /// Any thread may drop it.
    using Pass = std::shared_ptr<void>;

    /// Waits for the captures that are under way, which are brief.
    static Pass for_whole_device() {
        State& gate = state();
        std::unique_lock lock(gate.mutex);
        Pass pass = counted_in(gate.whole_device);
        gate.changed.wait(lock, [&] { return gate.captures == 0; });
        return pass;
    }

    /// Returns null if the device stays busy with such calls for all that time.
    static Pass for_capture(std::chrono::milliseconds patience) {
        State& gate = state();
        std::unique_lock lock(gate.mutex);
        return gate.changed.wait_for(lock, patience, [&] { return gate.whole_device == 0; })
                   ? counted_in(gate.captures)
                   : nullptr;
    }

    static bool is_open() { return for_capture({}) != nullptr; }

private:
    struct State {
        std::mutex mutex;
        std::condition_variable changed;
        int whole_device = 0, captures = 0;
    };

    /// It outlives decoders that are dropped at the exit.
    static State& state() {
        static State& only = *new State;
        return only;
    }

    static Pass counted_in(int& count) {
        ++count;
        return {&count, [](int* own) {
                    const std::lock_guard lock(state().mutex);
                    --*own;
                    state().changed.notify_all();
                }};
    }
};

}  // namespace framelane
