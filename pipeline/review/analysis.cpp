#include "pipeline/review/analysis.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/review/packed_stage_results.hpp"

namespace framelane::review {

Chain analysed_stages(const Chain& chain) {
    Chain stages;
    std::ranges::copy_if(std::span(chain).first(ChainTraits(chain).analysed_length),
                         std::back_inserter(stages), &StageSettings::enabled);
    return stages;
}

bool is_replayed(const StageSettings& stage) {
    return stage.type->detects || stage.type->reads_detections;
}

std::optional<Span> Analysis::frames() const {
    const std::lock_guard lock(mutex_);
    if (frames_.empty()) return std::nullopt;
    return Span{frames_.front().facts.index, frames_.back().facts.index};
}

bool Analysis::covers(int64_t index) const {
    const std::optional<Span> covered = frames();
    return covered && covered->contains(index);
}

const Analysis::PackedFrame& Analysis::packed(int64_t index) const {
    if (frames_.empty() || index < frames_.front().facts.index || index > frames_.back().facts.index)
        throw Error(fmt::format("frame {} has not been analysed", index));
    return frames_[index - frames_.front().facts.index];
}

FrameFacts Analysis::facts(int64_t index) const {
    const std::lock_guard lock(mutex_);
    return packed(index).facts;
}

AnalysedFrame Analysis::frame(int64_t index, Boxes wanted) const {
    const std::lock_guard lock(mutex_);
    return unpack(packed(index), wanted);
}

Box Analysis::box_of(int64_t track, int64_t index) const {
    const std::lock_guard lock(mutex_);
    for (const PackedBox& box : packed(index).boxes)
        if (box.track == track && box.role == Role::reported) return box.box;
    throw Error(fmt::format("track {} has no box in frame {}", track, index));
}

StageResults Analysis::stage_results(int64_t index) const {
    const std::lock_guard lock(mutex_);
    return unpack_stage_results(packed(index).stage_results);
}

Findings Analysis::findings(int64_t index) const {
    const std::lock_guard lock(mutex_);
    const PackedFrame& frame = packed(index);
    Findings findings{.others = {.keeps_cars = frame.keeps_cars}};
    for (const PackedBox& box : frame.findings)
        (box.role == Role::found ? findings.detections : findings.others.detections).push_back(unpack(box));
    return findings;
}

Detection Analysis::unpack(const PackedBox& box) const {
    return {.box = box.box,
            .score = box.score,
            .label = labels_[box.label],
            .track = box.track < 0 ? std::nullopt : std::optional<int64_t>(box.track),
            .interpolated = box.interpolated != 0,
            .is_faint = box.role == Role::faint};
}

AnalysedFrame Analysis::unpack(const PackedFrame& frame, Boxes wanted) const {
    AnalysedFrame whole{frame.facts};
    whole.follows_cut = frame.follows_cut;
    whole.follows_hard_cut = frame.follows_hard_cut;
    const std::array lists{&whole.detections, &whole.tentative, &whole.dropped, &whole.tentative};
    // An hour is gone through at once, so this is worth the trouble.
    whole.detections.reserve(std::ranges::count(frame.boxes, Role::reported, &PackedBox::role));
    for (const PackedBox& box : frame.boxes)
        if (wanted == Boxes::all || box.role == Role::reported)
            lists.at(static_cast<size_t>(box.role))->push_back(unpack(box));
    return whole;
}

TrackIndex Analysis::track_index() const {
    const std::lock_guard lock(mutex_);
    TrackIndex copy = track_index_;
    copy.is_final = state_ == State::complete;
    return copy;
}

Portraits Analysis::portraits(int64_t track) const {
    const std::lock_guard lock(mutex_);
    const auto found = portraits_.find(track);
    return found == portraits_.end() ? Portraits{} : found->second;
}

std::vector<std::string> Analysis::warnings() const {
    const std::lock_guard lock(mutex_);
    return warnings_;
}

std::vector<std::string> Analysis::misfits() const {
    const std::lock_guard lock(mutex_);
    return misfits_;
}

uint16_t Analysis::number_of(const std::string& label) {
    auto known = std::ranges::find(labels_, label);
    if (known - labels_.begin() > UINT16_MAX) throw Error("an analysis holds at most 65,536 labels");
    if (known == labels_.end()) known = labels_.insert(known, label);
    return static_cast<uint16_t>(known - labels_.begin());
}

void Analysis::pack(std::span<const Detection> detections, Role role, std::vector<PackedBox>& boxes) {
    for (const Detection& detection : detections)
        boxes.push_back({detection.box, detection.score, static_cast<int32_t>(detection.track.value_or(-1)),
                         number_of(detection.label), detection.is_faint ? Role::faint : role,
                         static_cast<uint8_t>(detection.interpolated)});
}

void Analysis::add(const AnalysedFrame& frame, const StageResults& stage_results, const Findings& findings) {
    PackedFrame small{.facts = frame,
                      .follows_cut = frame.follows_cut,
                      .follows_hard_cut = frame.follows_hard_cut,
                      .keeps_cars = findings.others.keeps_cars,
                      .stage_results = pack_stage_results(stage_results)};
    small.boxes.reserve(frame.detections.size() + frame.tentative.size() + frame.dropped.size());
    small.findings.reserve(findings.detections.size() + findings.others.detections.size());
    const std::lock_guard lock(mutex_);
    pack(frame.detections, Role::reported, small.boxes);
    pack(frame.tentative, Role::tentative, small.boxes);
    pack(frame.dropped, Role::dropped, small.boxes);
    pack(findings.detections, Role::found, small.findings);
    pack(findings.others.detections, Role::of_other_class, small.findings);
    append(std::move(small));
}

void Analysis::append(PackedFrame frame) {
    const auto is_sound = [&](const PackedBox& box) {
        return box.label < labels_.size() && (box.track >= 0 || box.role != Role::reported) &&
               std::isfinite(box.box.right() + box.box.bottom() + box.score);
    };
    const auto is_result = [&](const PackedBox& box) { return box.role <= Role::faint && is_sound(box); };
    const bool follows = frames_.empty() || frame.facts.index == frames_.back().facts.index + 1;
    if (!follows || !std::ranges::all_of(frame.boxes, is_result) ||
        !std::ranges::all_of(frame.findings, is_sound))
        throw Error(fmt::format("frame {} does not fit into the analysis", frame.facts.index));
    track_index_.add(unpack(frame, Boxes::all));
    frames_.push_back(std::move(frame));
}

void Analysis::set_breaks(std::span<const Break> breaks) {
    const std::lock_guard lock(mutex_);
    track_index_.breaks.assign(breaks.begin(), breaks.end());
}

void Analysis::set_portraits(int64_t track, Portraits portraits) {
    const std::lock_guard lock(mutex_);
    portraits_[track] = std::move(portraits);
}

void Analysis::add_warning(const std::string& line) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(warnings_, line) == 0) warnings_.push_back(line);
}

void Analysis::add_misfit(const std::string& line) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(misfits_, line) == 0) misfits_.push_back(line);
}

void Analysis::end(State state) {
    const std::lock_guard lock(mutex_);
    if (state == State::complete)
        for (PackedFrame& frame : frames_) frame.findings = std::vector<PackedBox>();
    state_ = state;
}

}  // namespace framelane::review
