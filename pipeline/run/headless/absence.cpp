#include "pipeline/run/headless/absence.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/pause.hpp"

namespace framelane {
namespace {

OutputSettings without_frames(OutputSettings output) {
    std::erase_if(output.sinks, [](const SinkSettings& sink) {
        return sink.shows_pictures() || sink.content == Content::results;
    });
    return output;
}

}  // namespace

Absence::Absence(const std::string& input, const OutputSettings& output, const Backend& backend,
                 OutputFiles& files, const Log& log, const std::stop_token& stop, const RunInfo& run)
    : stop_(stop),
      outage_(input, log),
      writer_(without_frames(output), {.name = input, .live = true}, backend, files, log, stop, run) {
    writer_.record({.type = SceneEvent::Type::offline, .clock = clock_now()});
}

void Absence::wait_after(const std::string& reason) {
    outage_.report(reason);
    pause_until(std::chrono::steady_clock::now() + outage_.next_pause(), stop_);
    if (stop_.stop_requested()) throw Interrupted();
}

}  // namespace framelane
