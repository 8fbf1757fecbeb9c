// What the command line asked for, and the commands that do it. Each throws `Error` on failure.
#pragma once

#include "app/console.hpp"
#include "pipeline/run/fetch/fetch.hpp"
#include "pipeline/training/training.hpp"

namespace framelane::app {

enum class BackendChoice : uint8_t { automatic, cuda, cpu };

/// The options that `view` and `process` share.
struct PipelineOptions {
    InputSettings input;
    std::optional<std::string> chain;
    std::string preset = "people";
    bool names_preset = false;
    bool is_plain = false;  ///< It has no stages, which `chain` cannot say.
    std::vector<std::string> overrides;
    std::filesystem::path edits;
    bool watch = false, offline = false, allow_code = false;
    BackendChoice backend = BackendChoice::automatic;
    Inference inference = Inference::automatic;
    std::optional<int> device;
    int threads = 0;

    /// Throws `UsageError` if a preset names code, unless `allows_code`.
    Chain make_chain(bool allows_code) const;
    std::optional<PresetWatcher> make_watcher(bool allows_code) const;
    fetch::Context fetch_context(Console& console, const std::stop_token& stop) const;
    /// Announces a fallback to the CPU.
    std::unique_ptr<Backend> open_backend(const Log& log) const;
    /// Also the other GPUs, unless one was named.
    std::vector<std::unique_ptr<Backend>> open_all_backends(const Log& log) const;

private:
    std::unique_ptr<Backend> open_device(const Log& log) const;
};

struct ProcessOptions {
    std::vector<std::string> inputs;
    OutputSettings output;
    int jobs = 0;
    bool resume = false, refresh = false, dry_run = false, no_edits = false;
    bool hands_on_frames = false;  ///< A caller gets the frames and their sound.
};

struct EvalOptions {
    std::filesystem::path labels, detections, plot;
    std::string only_class;
    double least_visibility = 0;
    bool json = false, mot15 = false, overwrite = false;
};

struct TrainOptions {
    training::Settings settings;
    std::filesystem::path output;
    bool overwrite = false;
};

struct StagesOptions {
    std::string name;  ///< Empty for all of them.
    bool json = false, markdown = false;
};

void process(const PipelineOptions& options, const ProcessOptions& wanted, Console& console,
             const std::stop_token& stop);
/// `stream` has at most one sink.
void view(const PipelineOptions& options, const OutputSettings& stream, Console& console,
          const std::stop_token& stop);
void fetch_ahead(const PipelineOptions& options, const std::vector<std::string>& names, Console& console,
                 const std::stop_token& stop);
void evaluate(const EvalOptions& options, const Log& log);
void train(TrainOptions options, Console& console, const std::stop_token& stop);
void list_stages(const StagesOptions& options);
void list_devices();

}  // namespace framelane::app
