#include "gui/speed_meter.hpp"

#include <utility>

namespace framelane::gui {

void SpeedMeter::note_drawn(const Player::Status& status, bool is_new) {
    ++drawn_;
    if (!is_new) return;
    if (std::exchange(played_, status.played) != status.played) ++displayed_;
    latencies_.push_back(
        std::chrono::duration<double, std::milli>(Clock::now() - status.shown->wanted_since).count());
    times_.add(status.shown->frame.times);
}

bool SpeedMeter::update(const Player::Status& status) {
    const double seconds = std::chrono::duration<double>(Clock::now() - began_).count();
    if (seconds < 1) return false;
    const bool changes = !latencies_.empty() || reading_.display_rate > 0;
    const auto rate = [&](int64_t now, int64_t& before) {
        return static_cast<double>(now - std::exchange(before, now)) / seconds;
    };
    reading_.decode_rate = rate(status.decoded, decoded_before_);
    reading_.display_rate = rate(displayed_, displayed_before_);
    reading_.window_rate = static_cast<double>(std::exchange(drawn_, 0)) / seconds;
    if (!latencies_.empty()) {
        std::ranges::sort(latencies_);
        reading_.latency = latencies_[latencies_.size() / 2];
        reading_.worst_latency = latencies_.back();
        reading_.stage_times = std::exchange(times_, {}).medians();
        latencies_.clear();
    }
    began_ = Clock::now();
    return changes;
}

}  // namespace framelane::gui
