#pragma once

#include <mutex>
#include <string>

#include "pipeline/run/headless/run_settings.hpp"

namespace framelane::app {

/// Standard error: messages, and on a terminal a progress bar below them. Any thread may use it.
class Console {
public:
    Console();

    /// Leaves only warnings and errors.
    void set_quiet(bool quiet) { quiet_ = quiet; }

    void error(const std::string& text) { print("error: " + text); }
    void say(const std::string& text);
    Log log();
    /// Returns a context whose downloads show their progress here.
    fetch::Context fetch_context(const std::stop_token& stop, bool is_offline);

    void show_progress(const RunStatus& progress);
    void show_status(const std::string& text);
    void clear_progress() { show_status(""); }

private:
    void print(std::string line);
    void write(const std::string& text);

    bool is_terminal_, quiet_ = false;
    std::mutex mutex_;
    std::optional<RecordFile> stream_ = RecordFile::standard_error();
    std::string bar_;
};

/// Writes data to standard output. Throws `Error` if that fails.
void print_data(std::string_view text);

}  // namespace framelane::app
