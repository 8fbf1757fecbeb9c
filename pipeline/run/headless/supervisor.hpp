#pragma once

#include <map>

#include "pipeline/run/headless/run.hpp"

namespace framelane {

/// Keeps a set of named runs as they are wanted, each on the device that was least busy when it started.
class Supervisor {
public:
    using Runs = std::map<std::string, std::shared_ptr<Run>>;

    /// `context_for` is asked each time that a run starts. The devices outlive it.
    Supervisor(std::span<const std::unique_ptr<Backend>> devices,
               std::function<RunContext(const std::string& name)> context_for);

    /// Starts the runs that are new, and stops those that are gone. A run whose settings differ only in the
    /// chain is reconfigured if it can be, and otherwise it is restarted. One whose settings are the same is
    /// left alone, even if it has ended. It returns once the stopped runs have completed their outputs.
    ///
    /// A chain that is refused gets a warning, and its run goes on as it was. One thread calls it at a time.
    void apply(const std::map<std::string, RunSettings>& wanted);

    /// These change one run, for a caller that need not compare. The name is new to `start`, and `remove`
    /// waits for the run's end.
    void start(const std::string& name, const RunSettings& settings);
    void remove(const std::string& name);

    /// Gives one run another chain, and waits for its first frame if frames are coming. Throws `Error`, with
    /// the run going on as it was, if the chain is refused.
    void retune(const std::string& name, const Chain& chain);

    /// Any thread may call it.
    Runs runs() const;

private:
    struct Slot {
        RunSettings settings;
        size_t device;
        Log log;
        std::shared_ptr<Run> run;
    };

    static bool update_in_place(Slot& slot, const RunSettings& wanted);

    std::span<const std::unique_ptr<Backend>> devices_;
    std::function<RunContext(const std::string&)> context_for_;
    mutable std::mutex mutex_;  // `apply` holds it only to add and remove slots.
    std::map<std::string, Slot> slots_;
};

}  // namespace framelane
