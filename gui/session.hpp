#pragma once

#include "gui/chain_document.hpp"
#include "gui/code_approval.hpp"
#include "gui/label_check.hpp"
#include "gui/notices.hpp"
#include "gui/review/reviewer.hpp"
#include "gui/speed_meter.hpp"
#include "gui/viewer.hpp"
#include "pipeline/output/video/video_settings.hpp"
#include "pipeline/run/headless/run.hpp"
#include "pipeline/run/playback/player.hpp"

namespace framelane::gui {

/// What is drawn over the picture.
struct Overlays {
    bool annotations = true, trails = true, hits = false, height_guides = false;
};

struct ExportChoices {
    double start = 0;
    std::optional<double> end;
    Quality quality = Quality::high;
    bool sound = true, overlay = true;
    bool keeps_format = false;
    bool record = false;  ///< Also writes the summary, as OUTPUT.json.
};

/// Its progress is a line for the user.
using Download = Task<std::string>;

/// What is open and what the user has set. Panels change the public members, and `apply` passes that on.
/// Nothing here waits for a player.
class Session {
public:
    Session(ViewerSettings settings, const Backend& backend, const Log& terminal);
    ~Session();

    Notices notices;
    ChainDocument document;
    CodeApproval approval;
    Player::Controls controls;
    Overlays overlays;
    std::string drawing;     ///< The id of the stage whose shape is being drawn.
    bool is_silent = false;  ///< The sound is off, whatever its volume is.
    bool is_scrubbing = false, shows_original = false;
    std::optional<LabelCheck> labels;
    SpeedMeter speed;

    /// Takes in what other threads have done. Returns whether anything has changed that the window shows.
    /// Throws if the input of the command line cannot be opened.
    bool refresh();
    /// While `in_gesture`, changes add up to one step of the history.
    void apply(bool in_gesture);

    const Backend& backend() const { return backend_; }
    const InputSettings& input() const { return input_; }
    /// Its name on the wall that it was opened from, if it was.
    const std::string& camera() const { return camera_; }
    /// These two return null while nothing is open.
    Player* player() const { return player_.get(); }
    Reviewer* reviewer() const { return reviewer_.get(); }
    const Player::Status& status() const { return status_; }
    const ShownFrame* shown() const { return status_.shown.get(); }
    /// What a player adds to the time of a frame.
    double lead() const { return shown() != nullptr ? shown()->frame.source().lead : 0; }
    ChainTraits traits() const { return ChainTraits(document.chain); }
    bool is_seekable() const { return status_.info && status_.info->is_seekable(); }
    /// Whether there is something to review: a frame is shown, and the chain hides, or tracks in a file.
    bool is_reviewable() const {
        return shown() != nullptr && (traits().hides() || (is_seekable() && traits().analysed_length > 0));
    }
    /// Null unless the input is a file with sound.
    const Soundtrack* soundtrack() const { return is_seekable() ? status_.soundtrack.get() : nullptr; }
    /// The name of an input that has not given a frame yet, or nothing.
    std::string opening() const { return opening_ ? display_name(opening_input_.name) : ""; }
    Run* export_run() const { return export_.get(); }
    /// What the chain needs that can be downloaded, and the download of it if there is one.
    const std::vector<std::string>& missing() const { return missing_; }
    Download* download() const { return fetch_.get(); }
    void fetch_missing();

    /// Shows a failure as a notice.
    void attempt(const std::function<void()>& work);

    // These throw `Error`.

    /// What is open stays until the new input has given a frame.
    void open(const std::string& name);
    /// By its extension: a preset, labels or an input.
    void open_any(const std::filesystem::path& path);
    void load_preset(const std::string& name_or_path);
    void restore(const std::filesystem::path& draft);
    void save_preset(const std::filesystem::path& path);
    void save_to_wall();
    void load_labels(const std::filesystem::path& path);
    void snapshot(const std::filesystem::path& path);
    void record(const std::filesystem::path& path);
    /// Sends the end of the chain there, in place of a recording.
    void stream(const std::string& address);
    /// Returns the run that gives the results of what is shown.
    RunSpec as_run() const;
    void start_export(const std::filesystem::path& path, const ExportChoices& choices);

    void toggle_pause();
    void step(int frames);
    void seek(double time);
    /// Pauses there.
    void go_to(int64_t frame);
    /// Plays those seconds once, and pauses.
    void play_once(Range seconds);
    /// Plays it once, and pauses at its riskiest doubt. It has then been seen.
    void visit(const review::Stop& stop);
    /// The frame that is shown, or that `go_to` is on its way to. It needs one that is shown.
    int64_t position() const;
    /// By the analysis, or where that has not come, by the frame rate.
    double time_of(int64_t frame) const;

private:
    /// What is being played once.
    struct Excerpt {
        Range seconds;
        std::optional<review::Stop> stop;
    };

    void end_excerpt_if_due();
    void keep_unsaved_chain();
    void look_for_missing();
    void begin_opening(InputSettings input);
    bool finish_opening();
    void give_up_opening();
    ChainSetup setup_for(const InputSettings& input, const Reviewer& reviewer) const;
    void check_hiding() const;
    /// Leaves out the preset, which saving is meant to replace.
    InputFiles files_in_use() const;
    RunContext run_context() const;
    RunSettings run_settings(const std::filesystem::path& output) const;
    void report_export();
    Player::Controls effective_controls() const;

    const Backend& backend_;
    Log terminal_, log_;
    std::optional<PresetWatcher> watcher_;
    CodeWatcher code_watcher_;
    InputSettings input_, opening_input_;
    bool opening_is_fatal_ = false;
    const RunSpec spec_;
    const std::string camera_;
    const std::function<void(const Chain&)> save_to_wall_;
    std::vector<std::string> missing_;
    InputSettings first_input_;
    std::filesystem::path first_edits_;
    OutputSettings first_stream_;
    Chain sent_chain_;
    ChainSetup sent_setup_, opening_setup_;
    std::optional<int64_t> destination_;
    std::optional<Excerpt> excerpt_;
    int64_t sound_shown_ = 0;  // How far the waveform reached when it was last drawn.
    OpenSoundDevice open_sound_device_;
    Player::Controls sent_controls_;
    Player::Status status_;
    DeferredDeleter deleter_;
    std::unique_ptr<Reviewer> reviewer_, opening_reviewer_;
    std::unique_ptr<Player> player_, opening_;
    std::unique_ptr<Download> fetch_;
    std::unique_ptr<Run> export_;
    std::shared_ptr<const InputFiles> export_inputs_;
    std::string export_name_;
};

}  // namespace framelane::gui
