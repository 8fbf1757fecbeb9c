// What one run is to do, and what it works with.
#pragma once

#include <functional>
#include <stop_token>

#include "pipeline/chain/watchers.hpp"
#include "pipeline/output/output_settings.hpp"
#include "pipeline/review/edits.hpp"
#include "pipeline/run/fetch/fetch.hpp"
#include "pipeline/run/review/analysis_task.hpp"

namespace framelane {

/// One input through one chain into its outputs, with all names filled in and all files of settings read.
struct RunSettings {
    InputSettings input;
    Chain chain;
    OutputSettings output;
    std::optional<review::Edits> edits;
    /// A site's camera has one. Its events and messages then go by it, and its picture is watched for
    /// tampering.
    std::string name;

    bool operator==(const RunSettings&) const = default;

    /// With what the chain asks of the reader.
    InputSettings input_for_chain() const;
    std::vector<review::Mute> mutes() const { return edits ? edits->mutes : std::vector<review::Mute>{}; }
};

struct RunStatus {
    enum class State : uint8_t {
        opening,
        absent,     ///< Its input, at an address, has not opened so far.
        analysing,  ///< This is the first of two passes.
        running,
        ended,
    };

    State state = State::opening;
    bool is_live = false;
    int64_t frames = 0, dropped = 0;
    double seconds = 0;
    std::optional<double> fraction;  ///< Unknown for live inputs and pipes.
    std::exception_ptr failure;      ///< Why it has ended, if it has failed.
    double fps = 0;                  ///< Of the last few seconds.
    bool is_offline = false;
    bool is_frozen = false, is_covered = false;
};

/// All that a run is given besides its settings. The callbacks are called on the run's threads.
struct RunContext {
    Log log;
    std::stop_token stop;
    /// It is called at each change of state, and about ten times a second while frames come.
    std::function<void(const RunStatus&)> on_status = [](const RunStatus& /*status*/) {};
    /// These are for a caller that takes every frame. The first is called once, and the second may wait.
    std::function<void(const InputInfo&)> on_open;
    std::function<void(const Frame&, const Chain&)> on_frame;
    /// It is asked when an input at an address cannot be opened. If it returns true, the input counts as a
    /// camera that is offline, and is tried again.
    std::function<bool()> waits_for_input = [] { return false; };
    /// With it, the run gets the models that a new chain lacks.
    std::optional<fetch::Context> downloads;

    /// The run takes new chains. Its frames then keep their pixels, and a file gets only one decoder.
    bool is_reconfigurable = false;
    /// With these, it gives itself a new chain whenever the preset's file or a kernel's is saved.
    std::optional<PresetWatcher> preset_watcher;
    bool watches_code = false;
    bool yields_to_the_window = false;
    bool enforces_quota = true;  ///< A site does that itself, for all its cameras.

    /// What no output may replace either, such as the preset's file and the other inputs of a batch.
    std::shared_ptr<const InputFiles> other_inputs;
    std::shared_ptr<SequenceIndex> sequences = std::make_shared<SequenceIndex>();
    std::shared_ptr<SharedOutputs> shared_outputs;
    int runs_on_device = 1;
    /// A run with edits waits for this one, of the same input and chain, instead of making its own.
    std::shared_ptr<const review::AnalysisTask> analysis;

    bool watches() const { return preset_watcher || watches_code; }
    bool chain_may_change() const { return is_reconfigurable || watches(); }
};

/// Throws `UsageError` if the chain could not hide what it names, or if copied packets would show that.
void check_hiding(const RunSettings& settings, const Chain& chain);

/// Throws `UsageError` if the input's own packets would show what the run is to leave out.
void check_copying(const RunSettings& settings, const Chain& chain);

/// Whether the run has clips that can be made of the input's own packets, under that chain.
bool can_copy_clips(const RunSettings& settings, const Chain& chain);

/// Checks the names of the outputs, and that they replace nothing that must stay. Throws `Error`.
OutputFiles claim_outputs(const OutputSettings& output, InputFiles inputs,
                          std::shared_ptr<SequenceIndex> sequences = nullptr, const Log& log = {});
OutputFiles claim_outputs(const RunSettings& settings, const RunContext& context, const Log& log = {});

}  // namespace framelane
