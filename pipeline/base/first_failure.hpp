#pragma once

#include <exception>

namespace framelane {

/// Lets the remaining steps run after one has failed, and keeps that failure for the end.
class FirstFailure {
public:
    template <class Work>
    void attempt(Work work) {
        try {
            work();
        } catch (...) {
            if (!failure_) failure_ = std::current_exception();
        }
    }

    explicit operator bool() const { return failure_ != nullptr; }
    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::exception_ptr failure_;
};

}  // namespace framelane
