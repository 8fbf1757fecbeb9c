// What the counting stages remember is kept at even steps, so after a seek nothing is decoded and few frames
// are gone through.
#include "pipeline/review/state_preroll.hpp"

#include <ranges>

namespace framelane::review {
namespace {

constexpr int64_t checkpoint_step = 512;

std::shared_ptr<SourceFrame> source_without_picture(const Analysis& analysis, const FrameFacts& facts) {
    auto source = std::make_shared<SourceFrame>(SourceFrame{.index = facts.index,
                                                            .time = facts.time,
                                                            .duration = facts.duration,
                                                            .is_preroll = true,
                                                            .first_size = analysis.first_size()});
    source->size = facts.size;
    return source;
}

}  // namespace

SourcePointer preroll_frame(const Analysis& analysis, int64_t index) {
    return source_without_picture(analysis, analysis.facts(index));
}

void StatePreroll::set(const Chain& chain, std::shared_ptr<const Review> review) {
    instances_.clear();
    if (!review) {
        review_ = nullptr;
        return;
    }
    for (const StageSettings& stage : chain | std::views::drop(ChainTraits(chain).analysed_length)) {
        if (!stage.enabled) continue;
        if (stage.type->detects || stage.type->tracks) break;  // The analysis does not know what follows.
        if (stage.type->reads_detections) instances_.emplace_back(stage, backend_);
    }
    std::vector<StageInstance> counters;
    std::ranges::copy_if(instances_, std::back_inserter(counters),
                         [](const StageInstance& instance) { return !instance.needs().pixels; });
    const bool counts_alike =
        review_ && review_->analysis == review->analysis &&
        std::ranges::equal(counters, counters_, {}, &StageInstance::settings, &StageInstance::settings);
    if (!counts_alike) {
        checkpoints_.assign(1, {});
    } else if (const std::optional<Span> frames = review->analysis->frames()) {
        const int64_t alike = review->identities.first_difference(review_->identities) - frames->first;
        checkpoints_.resize(std::min(alike / checkpoint_step + 1, std::ssize(checkpoints_)));
    }
    counters_ = std::move(counters);
    review_ = std::move(review);
}

bool StatePreroll::counts() const {
    return std::ranges::any_of(counters_,
                               [](const StageInstance& instance) { return instance.needs().order; });
}

Frame StatePreroll::preroll(std::span<const StageInstance> instances, int64_t index, StageStates& states,
                            bool with_reports) const {
    const bool hides =
        std::ranges::any_of(instances, [](const StageInstance& instance) { return instance.needs().pixels; });
    AnalysedFrame analysed = review_->frame(index, hides ? Boxes::all : Boxes::reported);
    const std::shared_ptr<SourceFrame> source = source_without_picture(*review_->analysis, analysed);
    source->is_preroll = !with_reports;
    Frame frame(source);
    frame.detections = std::move(analysed.detections);
    frame.tentative = std::move(analysed.tentative);
    frame.follows_hard_cut = analysed.follows_hard_cut;
    const std::array frames{&frame};
    for (const StageInstance& instance : instances) {
        StageContext context{backend_, frames, instance.needs(), Details::drop};
        if (instance.needs().order) context.state = std::move(states[instance.state_key()]);
        instance.run(context);
        if (instance.needs().order) states[instance.state_key()] = std::move(context.next_state);
        if (with_reports) instance.run_on_host(context.host_work, frame, Details::drop);
    }
    return frame;
}

StageStates StatePreroll::counted_before(int64_t index) {
    if (!counts()) return {};
    const int64_t first = review_->analysis->frames()->first;
    const int64_t nearest = std::min((index - first) / checkpoint_step, std::ssize(checkpoints_) - 1);
    StageStates states = checkpoints_[nearest];
    for (int64_t at = first + nearest * checkpoint_step; at < index; ++at) {
        preroll(counters_, at, states, false);
        if (at + 1 == first + std::ssize(checkpoints_) * checkpoint_step) checkpoints_.push_back(states);
    }
    return states;
}

StageStates StatePreroll::states_before(int64_t index) {
    int64_t start = index;
    for (const StageInstance& instance : instances_)
        start = std::min(start, index - instance.needs().frames_behind);
    start = std::max(start, review_->analysis->frames()->first);

    StageStates states = counted_before(start);
    for (int64_t at = start; at < index; ++at) preroll(instances_, at, states, false);
    // At the first frame, to remember nothing is the answer.
    for (const StageInstance& instance : instances_)
        if (instance.needs().order) states.try_emplace(instance.state_key());
    return states;
}

bool StatePreroll::count_ahead() {
    const std::optional<Span> frames = review_ && counts() ? review_->analysis->frames() : std::nullopt;
    if (!frames) return false;
    const int64_t next = frames->first + std::ssize(checkpoints_) * checkpoint_step;
    if (next > frames->last) return false;
    counted_before(next);
    return true;
}

std::optional<std::vector<Report>> StatePreroll::totals() {
    if (!review_ || !counts() || !review_->track_index.is_final || count_ahead()) return std::nullopt;
    const int64_t last = review_->track_index.frames->last;
    StageStates states = counted_before(last);
    std::vector<Report> reports = preroll(counters_, last, states, true).reports;
    std::erase_if(reports, [&](const Report& report) {
        return !std::ranges::find(counters_, report.stage_id, &StageInstance::id)
                    ->settings()
                    .type->reports_totals;
    });
    return reports;
}

}  // namespace framelane::review
