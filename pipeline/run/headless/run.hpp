#pragma once

#include "pipeline/base/warning_record.hpp"
#include "pipeline/run/headless/frame_loop.hpp"

namespace framelane {

/// A run that is under way, on threads of its own. Any thread may call anything. Destroying it stops it and
/// waits.
class Run {
public:
    /// Returns at once. It works on a fork of `backend`, which outlives it.
    Run(RunSettings settings, const Backend& backend, RunContext context = {});
    ~Run() { stop(); }

    RunStatus status() const { return task_.progress(); }
    const Backend& backend() const { return backend_; }
    /// Whether it can go over to that chain without starting anew.
    bool can_take(const Chain& chain) const;

    /// Sets the chain up on the caller's thread, so that no frame waits for it. It then applies to every
    /// frame that is not finished. Throws `Error`, and changes nothing, if it cannot be set up. If it fails
    /// on its first frame, the run warns and goes on with the former chain. The future has the reason for
    /// that, or an empty text once a frame has passed or the chain is superseded.
    std::future<std::string> reconfigure(const Chain& chain);
    /// A slow reader misses frames, and never holds the run up. Frames are sure to have their pixels only if
    /// the run is reconfigurable. A redacted one has lost its source.
    std::shared_ptr<Subscription> subscribe() { return mailbox_.subscribe(); }

    /// The same for a reader who only looks now and then. It is null unless the run is reconfigurable.
    std::shared_ptr<const Frame> latest_frame() const { return mailbox_.latest_frame(); }

    /// Returns at once. The outputs are still completed.
    void stop() { task_.stop(); }
    void wait_for_end() const { task_.wait(); }
    /// Waits for the end. Throws what made the run fail.
    results::Summary wait() const { return task_.result(); }

private:
    using Work = Task<RunStatus, results::Summary>;

    results::Summary work(Work& task);
    void watch_files();

    WarningRecord warnings_;
    const RunSettings settings_;
    const RunContext context_;
    const Backend& backend_;
    Mailbox mailbox_;
    std::mutex reconfiguring_;
    Chain latest_chain_;
    Work task_;
    std::jthread watcher_;
};

}  // namespace framelane
