#include "gui/review/stop_list.hpp"

namespace framelane::gui {

using review::Stop;

bool StopList::is_seen(const Stop& stop) const {
    return std::ranges::all_of(stop.doubts,
                               [&](const review::Doubt& doubt) { return seen.contains(doubt.frame); });
}

int64_t StopList::unseen() const {
    return std::ranges::count_if(stops_, [&](const Stop& stop) { return !is_seen(stop); });
}

void StopList::mark_seen(const Stop& stop) {
    for (const review::Doubt& doubt : stop.doubts) seen.insert(doubt.frame);
}

std::vector<const Stop*> StopList::in_order() const {
    std::vector<const Stop*> order;
    order.reserve(stops_.size());
    for (const Stop& stop : stops_) order.push_back(&stop);
    if (riskiest_first)
        std::ranges::stable_sort(order, std::greater{},
                                 [](const Stop* stop) { return stop->riskiest().risk; });
    return order;
}

const Stop* StopList::at(int64_t frame) const {
    const auto found =
        std::ranges::lower_bound(stops_, frame, {}, [](const Stop& stop) { return stop.frames().last; });
    return found != stops_.end() && found->frames().contains(frame) ? &*found : nullptr;
}

const Stop* StopList::after(int64_t frame) const {
    const std::vector<const Stop*> order = in_order();
    if (order.empty()) return nullptr;
    const auto is_later = [&](const Stop* stop) { return stop->frames().first > frame; };
    size_t next = std::ranges::find_if(order, is_later) - order.begin();
    if (riskiest_first)
        next = at(frame) != nullptr ? std::ranges::find(order, at(frame)) - order.begin() + 1 : 0;
    for (size_t i = 0; i < order.size(); ++i)
        if (const Stop* stop = order[(next + i) % order.size()]; !is_seen(*stop)) return stop;
    return order[next % order.size()];
}

const Stop* StopList::before(int64_t frame) const {
    const std::vector<const Stop*> order = in_order();
    const auto has_not_ended = [&](const Stop* stop) { return stop->frames().last >= frame; };
    const auto here =
        riskiest_first ? std::ranges::find(order, at(frame)) : std::ranges::find_if(order, has_not_ended);
    return here == order.begin() ? nullptr : here[-1];
}

}  // namespace framelane::gui
