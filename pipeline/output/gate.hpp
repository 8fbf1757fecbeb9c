#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/review/mute.hpp"

namespace framelane {

/// All that the sinks get of an input passes here, so no sink has to know what is hidden.
///
/// A redacted frame loses its source. While frames are redacted, or if anything is muted, only the main sound
/// goes on: further sound, subtitles, titles and chapters may name people, and nobody would look there.
class Gate {
public:
    /// It is made before the input's first frame. `log` outlives it.
    Gate(const InputInfo& input, std::vector<review::Mute> mutes, const Log& log);

    /// The input as the sinks may know it. Its side streams hold only what has passed.
    const InputInfo& input() const { return passed_; }

    /// Call it for each frame before any sink gets that.
    void pass(Frame& frame);
    /// Call it after the last frame, for the sound that outlasts it.
    void finish();

    /// Whether any frame so far was redacted.
    bool has_hidden() const { return has_hidden_; }

private:
    void begin(const SourceFrame& first);
    void withhold_extras();
    void pass_packets_before(double time);

    InputInfo passed_;
    std::shared_ptr<Passthrough> source_;
    size_t reader_ = 0;
    std::vector<review::Mute> mutes_;
    const Log& log_;
    bool has_begun_ = false, has_hidden_ = false, is_closed_ = false;
    double last_time_ = 0, last_duration_ = 0;
    /// Packets come late at times, so those before this time stay back even once the gate is open again.
    double closed_until_ = -std::numeric_limits<double>::infinity();
};

}  // namespace framelane
