#include "app/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::app {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::string progress_text(const RunStatus& progress, int columns) {
    std::string text = fmt::format("{} frames, {:.0f} fps", progress.frames,
                                   static_cast<double>(progress.frames) / progress.seconds);
    if (progress.dropped > 0) text += fmt::format(", {} dropped", progress.dropped);
    if (!progress.fraction) return fmt::format("{}, {}", text, clock_text(progress.seconds));

    const double fraction = *progress.fraction;
    text += fmt::format(", {} left", clock_text(progress.seconds * (1 - fraction) / fraction));
    const int width = std::clamp(columns - 50, 0, 30), done = static_cast<int>(fraction * width);
    return fmt::format("[{}{}] {:3.0f}%  {}", std::string(done, '#'), std::string(width - done, '.'),
                       100 * fraction, text);
}

int terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::say(const std::string& text) {
    if (!quiet_) print(text);
}

Log Console::log() {
    return {.warn = [this](const std::string& text) { print("warning: " + text); },
            .note = [this](const std::string& text) { say("note: " + text); }};
}

fetch::Context Console::fetch_context(const std::stop_token& stop, bool is_offline) {
    return {log(), [this](const std::string& line) { show_status(line); }, stop, is_offline};
}

void Console::print(std::string line) {
    // Names and messages from files must neither break the line nor steer the terminal.
    std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
    const std::lock_guard lock(mutex_);
    write((bar_.empty() ? "" : erase_line) + line + "\n" + bar_);
}

void Console::write(const std::string& text) {
    try {
        if (stream_) stream_->write(text);
    } catch (const Error&) {
        stream_.reset();  // There is nowhere left to say so, and the work can go on.
    }
}

void Console::show_progress(const RunStatus& progress) {
    const std::string analysing = "Analysing  ";
    const bool is_analysing = progress.state == RunStatus::State::analysing;
    if (is_terminal_ && (is_analysing || progress.state == RunStatus::State::running))
        show_status(is_analysing ? analysing + progress_text(progress, terminal_columns() - analysing.size())
                                 : progress_text(progress, terminal_columns()));
}

void Console::show_status(const std::string& text) {
    if (quiet_ || !is_terminal_) return;
    const std::lock_guard lock(mutex_);
    if (bar_.empty() && text.empty()) return;
    bar_ = text.substr(0, terminal_columns() - 1);
    write(erase_line + bar_);
}

void print_data(std::string_view text) {
    RecordFile::standard_output().write(text);
}

}  // namespace framelane::app
