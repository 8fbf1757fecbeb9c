#pragma once

#include <list>

#include "gui/chain_document.hpp"
#include "gui/deferred_deleter.hpp"
#include "gui/edits_store.hpp"
#include "gui/review/stop_list.hpp"
#include "pipeline/run/review/analysis_task.hpp"
#include "pipeline/run/review/follow.hpp"

namespace framelane::gui {

/// The review of one input: it keeps the analysis in step with the chain, and the file with the edits.
class Reviewer {
public:
    /// Without `edits_path`, a file's edits are kept in the usual place, and a stream has none.
    Reviewer(InputSettings input, const std::filesystem::path& edits_path, const Backend& backend, Log log);

    /// Takes in what other threads and programs have done. Returns whether anything has changed.
    bool refresh(ChainDocument& document);
    /// `chain` is for this input. While `in_gesture`, no new analysis is started.
    void apply(const Chain& chain, const review::Edits& edits, bool in_gesture);

    /// Never null.
    const std::shared_ptr<const review::Review>& latest() const { return latest_; }
    /// The same, but not renewed for a longer analysis where that changes no frame.
    const std::shared_ptr<const review::Review>& for_player() const { return for_player_; }
    /// Null if the chain or the input has no analysis.
    const std::shared_ptr<const review::AnalysisTask>& analysis_task() const { return analysis_task_; }
    bool is_analysing() const;
    /// One that has failed starts again at the next `apply`.
    void retry_analysis();

    /// Null if there is nowhere to keep edits.
    const EditsStore* store() const { return store_ ? &*store_ : nullptr; }
    review::Edits stored_edits() const { return store_ ? store_->content().edits : review::Edits{}; }
    bool can_edit() const { return store_ && store_->misreading().empty(); }
    /// Whether the edits say that they were made for another video.
    bool is_foreign(const review::Edits& edits) const;
    /// Makes them say that they are for this one.
    void adopt(review::Edits& edits) const;

    StopList& stops() { return stops_; }
    const StopList& stops() const { return stops_; }

    /// Follows a box outwards from a keyframe that the user has just placed.
    void follow(const review::DrawnBox& box, int64_t frame);
    bool is_following() const { return !trackings_.empty(); }
    /// Of one box, or of all.
    void stop_following(const review::DrawnBox* box = nullptr);

private:
    using Clock = std::chrono::steady_clock;

    struct TrackingTask {
        review::Keyframe start;
        int direction;
        std::unique_ptr<review::FollowTask> task;
        size_t taken = 0;  ///< Of its path.
    };

    void restart_analysis(bool in_gesture);
    void renew(bool concerns_player);
    static bool take_progress(TrackingTask& tracking, ChainDocument& document);
    void report_end();

    InputSettings input_;
    const Backend& backend_;
    Log log_;
    bool is_file_ = false;
    std::optional<review::VideoIdentity> video_;
    std::optional<EditsStore> store_;

    Chain chain_, analysed_stages_;
    review::Edits edits_;
    bool analyses_whole_ = false, has_reported_end_ = false;
    std::shared_ptr<const review::Review> latest_, for_player_;
    StopList stops_;
    std::set<std::string> warned_of_;
    Clock::time_point next_look_;

    DeferredDeleter deleter_;
    std::shared_ptr<const review::AnalysisTask> analysis_task_;
    std::list<TrackingTask> trackings_;
};

}  // namespace framelane::gui
