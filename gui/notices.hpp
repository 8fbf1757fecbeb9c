#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "pipeline/base/log.hpp"

namespace framelane::gui {

/// Messages that float over the picture for a while, and go to the terminal too.
class Notices {
public:
    explicit Notices(Log terminal) : terminal_(std::move(terminal)) {}

    /// For any thread. It must not outlive this.
    Log log();
    /// Returns whether any has gone.
    bool drop_old();
    /// Upwards from the bottom of the current window.
    void draw();

private:
    struct Notice {
        std::string text;
        bool is_warning;
        std::chrono::steady_clock::time_point until;
    };

    void add(const std::string& text, bool is_warning);

    Log terminal_;
    std::mutex mutex_;
    std::deque<Notice> notices_;  // The latest first.
};

}  // namespace framelane::gui
