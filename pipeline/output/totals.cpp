#include "pipeline/output/totals.hpp"

namespace framelane {

std::optional<double> Counts::mean_seconds() const {
    if (left == 0) return std::nullopt;
    return seconds_inside / static_cast<double>(left);
}

void Counts::add(const SceneEvent& event) {
    if (event.type == SceneEvent::Type::crossing) ++(*event.is_forward ? forward : backward);
    if (event.type == SceneEvent::Type::enter) ++entered;
    if (event.type != SceneEvent::Type::leave) return;
    ++left;
    seconds_inside += *event.seconds;
}

void Counts::add(const Counts& other) {
    forward += other.forward;
    backward += other.backward;
    entered += other.entered;
    left += other.left;
    peak = std::max(peak, other.peak);
    seconds_inside += other.seconds_inside;
}

void Totals::add(std::span<const CounterState> counter_states) {
    for (const CounterState& counter_state : counter_states) {
        StageTotals& stage = totals_of(counter_state.stage_id, counter_state.is_zone);
        ++stage.frames;
        stage.occupancy_sum += counter_state.occupancy();
        stage.all.add(Counts{.peak = counter_state.occupancy()});
        for (const auto& [label, count] : counter_state.inside)
            stage.by_label[label].add(Counts{.peak = count});
    }
}

void Totals::add(const SceneEvent& event) {
    if (event.stage_id.empty()) return;
    StageTotals& stage = totals_of(event.stage_id, event.type != SceneEvent::Type::crossing);
    stage.all.add(event);
    if (event.track) stage.by_label[event.label].add(event);
    stage.crowded += event.type == SceneEvent::Type::crowded ? 1 : 0;
    stage.loitering += event.type == SceneEvent::Type::loitering ? 1 : 0;
}

void Totals::add(const StageTotals& part) {
    StageTotals& stage = totals_of(part.stage_id, part.is_zone);
    stage.all.add(part.all);
    for (const auto& [label, figures] : part.by_label) stage.by_label[label].add(figures);
    stage.frames += part.frames;
    stage.occupancy_sum += part.occupancy_sum;
    stage.crowded += part.crowded;
    stage.loitering += part.loitering;
}

void Totals::add(const Totals& other) {
    for (const StageTotals& part : other.stages_) add(part);
}

void Totals::clear() {
    for (StageTotals& stage : stages_) {
        StageTotals cleared{stage.stage_id, stage.is_zone};
        for (const auto& [label, figures] : stage.by_label) cleared.by_label[label] = {};
        stage = std::move(cleared);
    }
}

const StageTotals* Totals::find(const std::string& stage_id) const {
    const auto found = std::ranges::find(stages_, stage_id, &StageTotals::stage_id);
    return found != stages_.end() ? &*found : nullptr;
}

StageTotals& Totals::totals_of(const std::string& stage_id, bool is_zone) {
    const auto found = std::ranges::find(stages_, stage_id, &StageTotals::stage_id);
    return found != stages_.end() ? *found : stages_.emplace_back(StageTotals{stage_id, is_zone});
}

}  // namespace framelane
