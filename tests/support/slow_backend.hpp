#pragma once

#include "kernels/cpu/cpu_backend.hpp"

namespace framelane::test {

/// The CPU backend, but like a busy GPU it reaches a marker only when the test lets it, or is waited for.
class SlowBackend : public cpu::CpuBackend {
public:
    SlowBackend() : CpuBackend(cpu::make_team(1)) {}

    EventPtr mark() override { return std::make_shared<SlowEvent>(*this, ++marked_); }
    /// Everything that has been enqueued so far is done.
    void catch_up() { reached_ = marked_; }
    int waits() const { return waits_; }

private:
    class SlowEvent : public Event {
    public:
        SlowEvent(SlowBackend& backend, int number) : backend_(backend), number_(number) {}

        bool reached() const override { return number_ <= backend_.reached_; }
        void wait() const override {
            ++backend_.waits_;
            backend_.reached_ = std::max(backend_.reached_, number_);
        }
        double milliseconds_since(const Event& /*earlier*/) const override { return 1; }

    private:
        SlowBackend& backend_;
        int number_;
    };

    int marked_ = 0, reached_ = 0, waits_ = 0;
};

}  // namespace framelane::test
