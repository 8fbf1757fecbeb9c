#include "pipeline/server/metrics.hpp"

#include <fmt/format.h>

namespace framelane::server {
namespace {

/// Neither cameras' names nor stages' ids hold a line break.
std::string label(std::string_view name, std::string_view value) {
    std::string text = fmt::format("{}=\"", name);
    for (const char letter : value) {
        if (letter == '"' || letter == '\\') text += '\\';
        text += letter;
    }
    return text + '"';
}

/// The format wants all samples of one name together.
class Metrics {
public:
    void add(std::string_view name, std::string_view help, const std::string& labels, double value) {
        std::string& text = by_name_[name];
        if (text.empty())
            text = fmt::format("# HELP framelane_{0} {1}\n# TYPE framelane_{0} {2}\n", name, help,
                               name.ends_with("_total") ? "counter" : "gauge");
        text += fmt::format("framelane_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
    }

    std::string text() const {
        std::string all;
        for (const auto& [name, samples] : by_name_) all += samples;
        return all;
    }

private:
    std::map<std::string_view, std::string> by_name_;
};

void add_counter(Metrics& metrics, const std::string& camera, const CounterState& counter) {
    const std::string stage = camera + "," + label("stage", counter.stage_id);
    if (counter.is_zone)
        return metrics.add("zone_occupancy", "How many are in the zone.", stage,
                           static_cast<double>(counter.occupancy()));
    for (const auto& [direction, count] :
         {std::pair("forward", counter.forward), std::pair("backward", counter.backward)})
        metrics.add("crossings_total", "Crossings of the line.", stage + "," + label("direction", direction),
                    static_cast<double>(count));
}

}  // namespace

std::string metrics_text(const Site& site) {
    Metrics metrics;
    metrics.add("site_file_ok", "Whether the last save of the site was applied.", "",
                site.problem().empty() ? 1 : 0);
    for (const CameraView& camera : site.cameras()) {
        const std::string name = label("camera", camera.plan->name());
        const RunStatus& status = camera.status;
        metrics.add("camera_online", "Whether frames are coming.", name,
                    camera.state == CameraView::State::online ? 1 : 0);
        metrics.add("camera_failed", "Whether it has failed.", name,
                    camera.state == CameraView::State::failed ? 1 : 0);
        metrics.add("camera_frozen", "Whether its picture stands still.", name, status.is_frozen ? 1 : 0);
        metrics.add("camera_covered", "Whether its picture shows nothing.", name, status.is_covered ? 1 : 0);
        metrics.add("camera_fps", "Frames a second through its chain.", name, status.fps);
        metrics.add("frames_total", "Frames through its chain.", name, static_cast<double>(status.frames));
        metrics.add("dropped_frames_total", "Frames that its chain had no time for.", name,
                    static_cast<double>(status.dropped));
        if (!camera.frame) continue;
        for (const CounterState& counter : camera.frame->counter_states) add_counter(metrics, name, counter);
    }
    return metrics.text();
}

}  // namespace framelane::server
