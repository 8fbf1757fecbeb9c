#include "gui/review/reviewer.hpp"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/output/provenance.hpp"

namespace framelane::gui {

using review::Analysis;
using review::Edits;

namespace {

bool is_reviewable(const InputSettings& input) {
    try {
        return can_be_read_twice(input);
    } catch (const Error&) {
        return false;  // The player tells why.
    }
}

bool has_keyframe(const review::DrawnBox& box, const review::Keyframe& key) {
    return std::ranges::count(box.keyframes, key) > 0;
}

}  // namespace

Reviewer::Reviewer(InputSettings input, const std::filesystem::path& edits_path, const Backend& backend,
                   Log log)
    : input_(std::move(input)),
      backend_(backend),
      log_(std::move(log)),
      is_file_(is_reviewable(input_)),
      latest_(std::make_shared<const review::Review>(Edits{})),
      for_player_(latest_) {
    SequenceIndex sequences;
    if (is_file_) video_ = {std::filesystem::path(input_.name).filename(), frames_digest(input_, sequences)};
    if (!edits_path.empty())
        store_.emplace(edits_path, log_);
    else if (video_)
        store_.emplace(review::usual_edits_path(input_.name, input_digest(input_, sequences)), log_);
    if (!store_) return;
    stops_.seen = store_->content().seen;
    if (!stored_edits().is_empty()) log_.note("The edits in " + store_->path().string() + " are applied");
}

bool Reviewer::is_foreign(const Edits& edits) const {
    return edits.video && (!video_ || edits.video->digest != video_->digest);
}

void Reviewer::adopt(Edits& edits) const {
    edits.video = video_;
}

bool Reviewer::is_analysing() const {
    return analysis_task_ && analysis_task_->analysis()->state() == Analysis::State::growing;
}

void Reviewer::apply(const Chain& chain, const Edits& edits, bool in_gesture) {
    const std::shared_ptr<const review::AnalysisTask> former_task = analysis_task_;
    const bool has_new_chain = std::exchange(chain_, chain) != chain;
    const bool has_new_edits = edits != edits_;
    if (has_new_edits) edits_ = edits;
    restart_analysis(in_gesture);
    if (has_new_chain || has_new_edits || analysis_task_ != former_task)
        renew(has_new_edits || analysis_task_ != former_task);
    if (!store_ || in_gesture) return;

    review::EditsFile file{edits_, stops_.seen};
    file.edits.video = edits_.video ? edits_.video : store_->content().edits.video;
    if (file != store_->content() && !file.edits.video) adopt(file.edits);
    store_->save(std::move(file));
}

/// What is only tuned or counted keeps to the range that was asked for, as it does in `process`.
void Reviewer::restart_analysis(bool in_gesture) {
    Chain stages = is_file_ ? review::analysed_stages(chain_) : Chain{};
    const bool is_whole = ChainTraits(chain_).hides() || edits_.names_people() || !input_.is_part();
    if (stages != analysed_stages_ || is_whole != analyses_whole_)
        deleter_.add(std::exchange(analysis_task_, nullptr));
    analysed_stages_ = std::move(stages);
    analyses_whole_ = is_whole;
    if (analysis_task_ || analysed_stages_.empty() || in_gesture) return;
    analysis_task_ = std::make_shared<const review::AnalysisTask>(
        is_whole ? review::whole_input(input_) : input_, analysed_stages_, backend_, log_);
    has_reported_end_ = false;
}

void Reviewer::retry_analysis() {
    if (analysis_task_ && !analysis_task_->failure().empty()) analysed_stages_.clear();
}

void Reviewer::renew(bool concerns_player) {
    const Log once{.warn = [this](const std::string& line) {
        if (warned_of_.insert(line).second) log_.warn(line);
    }};
    const bool was_final = latest_->track_index.is_final;
    // People are named by their places, which in another video could be anybody's.
    Edits trusted = edits_;
    if (is_foreign(edits_)) {
        once.warn_if_fails([&] { review::require_video(edits_, ""); });
        trusted = {.hides = edits_.hides, .masks = edits_.masks, .mutes = edits_.mutes};
    }
    latest_ = std::make_shared<const review::Review>(std::move(trusted),
                                                     analysis_task_ ? analysis_task_->analysis() : nullptr);
    stops_.renew(review::find_stops(*latest_, chain_));
    if (concerns_player || latest_->track_index.is_final != was_final) for_player_ = latest_;
    once.warn_if_fails([&] { review::require_hiding(chain_, latest_->edits); });
    review::check_chain(chain_, latest_->edits, once);
    std::ranges::for_each(latest_->identities.warnings(), once.warn);
    if (analysis_task_) std::ranges::for_each(analysis_task_->analysis()->warnings(), once.warn);
    if (analysis_task_) std::ranges::for_each(analysis_task_->analysis()->misfits(), once.warn);
}

bool Reviewer::refresh(ChainDocument& document) {
    const bool has_just_ended = analysis_task_ && !has_reported_end_ && !is_analysing();
    if (Clock::now() < next_look_ && !has_just_ended) return false;
    next_look_ = Clock::now() + std::chrono::milliseconds(250);

    bool changed = is_following() || has_just_ended;
    if (store_ && store_->poll()) {
        document.edits = stored_edits();
        stops_.seen = store_->content().seen;
        changed = true;
    }
    for (auto tracking = trackings_.begin(); tracking != trackings_.end();) {
        if (take_progress(*tracking, document)) {
            ++tracking;
            continue;
        }
        deleter_.add(std::move(tracking->task));
        tracking = trackings_.erase(tracking);
    }
    if (has_just_ended ||
        (analysis_task_ && analysis_task_->analysis()->frames() != latest_->track_index.frames)) {
        renew(edits_.names_people());
        changed = true;
    }
    if (has_just_ended) report_end();
    return changed || (store_ && !store_->failure().empty());
}

void Reviewer::report_end() {
    has_reported_end_ = true;
    if (latest_->track_index.is_final)
        log_.note(fmt::format("Analysed {} frames, with {} tracks", latest_->track_index.frames->length(),
                              latest_->track_index.tracks.size()));
}

void Reviewer::follow(const review::DrawnBox& box, int64_t frame) {
    const review::Keyframe& start = *std::ranges::find(box.keyframes, frame, &review::Keyframe::frame);
    for (const int direction : {1, -1})
        if (is_file_ && !box.is_placed_beyond(frame, direction))
            trackings_.push_back(
                {start, direction, review::start_following(input_, start, direction, backend_, log_)});
}

void Reviewer::stop_following(const review::DrawnBox* box) {
    for (TrackingTask& tracking : trackings_)
        if (box == nullptr || has_keyframe(*box, tracking.start)) deleter_.add(std::move(tracking.task));
    trackings_.remove_if([](const TrackingTask& tracking) { return !tracking.task; });
}

/// Returns whether it goes on. A box is known by the keyframe that it started from, so one that has been
/// undone or removed is followed no further.
bool Reviewer::take_progress(TrackingTask& tracking, ChainDocument& document) {
    const auto is_followed = [&](const review::DrawnBox& box) { return has_keyframe(box, tracking.start); };
    if (std::ranges::none_of(document.edits.hides, is_followed)) return false;
    const bool has_ended = tracking.task->has_ended();
    const std::vector<Box> path = tracking.task->progress();
    const int64_t reached = tracking.start.frame + tracking.direction * static_cast<int64_t>(tracking.taken);
    document.amend([&](Edits& edits) {
        for (review::DrawnBox& box : edits.hides | std::views::filter(is_followed))
            if (box.frames().contains(reached))
                box.follow(reached, tracking.direction, std::span(path).subspan(tracking.taken));
    });
    tracking.taken = path.size();
    return !has_ended;
}

}  // namespace framelane::gui
