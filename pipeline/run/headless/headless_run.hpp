// One input through one chain into files.
#pragma once

#include <functional>
#include <stop_token>

#include "pipeline/chain/preset_watcher.hpp"
#include "pipeline/output/results/summary.hpp"
#include "pipeline/output/writer_thread.hpp"
#include "pipeline/run/review/analysis_job.hpp"

namespace framelane {

struct Progress {
    int64_t frames = 0, dropped = 0;
    double seconds = 0;
    bool live = false;
    std::optional<double> fraction;  ///< Unknown for live inputs and pipes.
    bool is_analysing = false;       ///< This is the first of two passes.
};

struct RunSettings {
    InputSettings input;
    Chain chain;
    OutputSettings output;
    std::optional<PresetWatcher> watcher;
    /// Called about ten times a second.
    std::function<void(const Progress&)> on_progress = [](const Progress& /*progress*/) {};
    /// What no output may replace either, such as the preset's file and the other inputs of a batch.
    std::shared_ptr<const InputFiles> other_inputs;
    std::shared_ptr<SequenceIndex> sequences = std::make_shared<SequenceIndex>();
    /// Gets the models that a chain lacks, or throws `Error`. The run itself calls it only for the watcher's
    /// edits.
    std::function<void(const Chain&, const Backend&)> provide = [](const Chain& /*chain*/,
                                                                   const Backend& /*backend*/) {};
    std::optional<review::Edits> edits;
    /// A run with edits waits for this one, of the same input and chain, instead of making its own.
    std::shared_ptr<const review::AnalysisJob> analysis;
    std::shared_ptr<SharedOutputs> shared_outputs;
    bool watches_code = false;  ///< Applies the files of its kernels whenever they are saved.
    /// For a caller that takes the frames too. The first is called once, and the second may wait.
    std::function<void(const InputInfo&)> on_open;
    std::function<void(const Frame&, const Chain&)> on_frame;

    /// Asked when an input at an address cannot be opened. If it returns true, the input counts as a camera
    /// that is offline, and is tried again.
    std::function<bool()> waits_for_input = [] { return false; };

    std::vector<review::Mute> mutes() const { return edits ? edits->mutes : std::vector<review::Mute>{}; }
};

/// Checks the names of the outputs, and that they replace nothing that must stay. Throws `Error`.
OutputFiles claim_outputs(const OutputSettings& output, InputFiles inputs,
                          std::shared_ptr<SequenceIndex> sequences = nullptr, const Log& log = {});
OutputFiles claim_outputs(const RunSettings& settings, const Log& log = {});

/// Returns when the input has ended or `stop` is requested. Whatever was written is completed first, also
/// when it throws.
results::Summary run_headless(RunSettings settings, Backend& backend, const Log& log,
                              const std::stop_token& stop);

}  // namespace framelane
