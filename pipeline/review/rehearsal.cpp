#include "pipeline/review/rehearsal.hpp"

#include <ranges>

namespace framelane::review {
namespace {

constexpr int64_t checkpoint_step = 512;

std::shared_ptr<SourceFrame> source_without_picture(const Analysis& analysis, const FrameFacts& facts) {
    return std::make_shared<SourceFrame>(SourceFrame{.index = facts.index,
                                                     .time = facts.time,
                                                     .duration = facts.duration,
                                                     .is_rehearsal = true,
                                                     .size = facts.size,
                                                     .first_size = analysis.first_size()});
}

}  // namespace

SourcePointer rehearsal_frame(const Analysis& analysis, int64_t index) {
    return source_without_picture(analysis, analysis.facts(index));
}

void Rehearsal::set(const Chain& chain, std::shared_ptr<const Review> review) {
    links_.clear();
    if (!review) {
        review_ = nullptr;
        return;
    }
    for (const StageSettings& stage : chain | std::views::drop(ChainTraits(chain).analysed_length)) {
        if (!stage.enabled) continue;
        if (stage.type->detects || stage.type->tracks) break;  // The analysis does not know what follows.
        if (stage.type->reads_detections) links_.emplace_back(stage, backend_);
    }
    std::vector<Link> counters;
    std::ranges::copy_if(links_, std::back_inserter(counters),
                         [](const Link& link) { return !link.needs().pixels; });
    const bool counts_alike = review_ && review_->analysis == review->analysis &&
                              std::ranges::equal(counters, counters_, {}, &Link::settings, &Link::settings);
    if (!counts_alike) {
        checkpoints_.assign(1, {});
    } else if (const std::optional<Span> frames = review->analysis->frames()) {
        const int64_t alike = review->cast.first_difference(review_->cast) - frames->first;
        checkpoints_.resize(std::min(alike / checkpoint_step + 1, std::ssize(checkpoints_)));
    }
    counters_ = std::move(counters);
    review_ = std::move(review);
}

bool Rehearsal::counts() const {
    return std::ranges::any_of(counters_, [](const Link& link) { return link.needs().order; });
}

Frame Rehearsal::rehearse(std::span<const Link> links, int64_t index, Memories& memories,
                          bool with_reports) const {
    const bool hides = std::ranges::any_of(links, [](const Link& link) { return link.needs().pixels; });
    AnalysedFrame analysed = review_->frame(index, hides ? Boxes::all : Boxes::reported);
    const std::shared_ptr<SourceFrame> source = source_without_picture(*review_->analysis, analysed);
    source->is_rehearsal = !with_reports;
    Frame frame(source);
    frame.detections = std::move(analysed.detections);
    frame.unreported = std::move(analysed.unreported);
    const std::array frames{&frame};
    for (const Link& link : links) {
        Turn turn{backend_, frames, link.needs(), Details::drop};
        if (link.needs().order) turn.memory = std::move(memories[link.memory_key()]);
        link.run(turn);
        if (link.needs().order) memories[link.memory_key()] = std::move(turn.next_memory);
        if (with_reports) link.run_on_host(turn.host_work, frame, Details::drop);
    }
    return frame;
}

Memories Rehearsal::counted_before(int64_t index) {
    if (!counts()) return {};
    const int64_t first = review_->analysis->frames()->first;
    const int64_t nearest = std::min((index - first) / checkpoint_step, std::ssize(checkpoints_) - 1);
    Memories memories = checkpoints_[nearest];
    for (int64_t at = first + nearest * checkpoint_step; at < index; ++at) {
        rehearse(counters_, at, memories, false);
        if (at + 1 == first + std::ssize(checkpoints_) * checkpoint_step) checkpoints_.push_back(memories);
    }
    return memories;
}

Memories Rehearsal::memories_before(int64_t index) {
    int64_t start = index;
    for (const Link& link : links_) start = std::min(start, index - link.needs().frames_behind);
    start = std::max(start, review_->analysis->frames()->first);

    Memories memories = counted_before(start);
    for (int64_t at = start; at < index; ++at) rehearse(links_, at, memories, false);
    // At the first frame, to remember nothing is the answer.
    for (const Link& link : links_)
        if (link.needs().order) memories.try_emplace(link.memory_key());
    return memories;
}

bool Rehearsal::count_on() {
    const std::optional<Span> frames = review_ && counts() ? review_->analysis->frames() : std::nullopt;
    if (!frames) return false;
    const int64_t next = frames->first + std::ssize(checkpoints_) * checkpoint_step;
    if (next > frames->last) return false;
    counted_before(next);
    return true;
}

std::optional<std::vector<Report>> Rehearsal::totals() {
    if (!review_ || !counts() || !review_->survey.is_final || count_on()) return std::nullopt;
    const int64_t last = review_->survey.frames->last;
    Memories memories = counted_before(last);
    std::vector<Report> reports = rehearse(counters_, last, memories, true).reports;
    std::erase_if(reports, [&](const Report& report) {
        return !std::ranges::find(counters_, report.stage_id, &Link::id)->settings().type->reports_totals;
    });
    return reports;
}

}  // namespace framelane::review
