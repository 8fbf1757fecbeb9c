#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "pipeline/frame/source_frame.hpp"
#include "pipeline/output/sound/soundtrack.hpp"
#include "pipeline/review/mute.hpp"

namespace framelane {

/// Makes the sound that goes with the frames that are shown. Any thread may call it.
///
/// The picture sets the pace, since a file never loses a frame and a stream cannot be hurried. Where the
/// sound has strayed from it, it is spliced back on at a place that sounds alike. So one rule serves seeks,
/// loops, a device's own clock and other speeds, and the pitch stays (Verhelst and Roelands' WSOLA).
class SoundFollower {
public:
    using Clock = std::chrono::steady_clock;

    void set_soundtrack(std::shared_ptr<const Soundtrack> soundtrack);
    /// Null while there is none.
    std::shared_ptr<const Soundtrack> soundtrack() const;
    void set_mutes(std::vector<review::MutedStretch> mutes);
    /// 1 leaves the sound as it is.
    void set_volume(double volume);

    /// The frame has come on screen, and others are to follow it.
    void play(const SourceFrame& frame, double speed, Clock::time_point now);
    /// The next frame has that time, so the sound may go on up to there.
    void expect(double time);
    /// The frame has come on screen and stays, so its own sound is heard once.
    void play_once(const SourceFrame& frame, Clock::time_point now);
    void hush();

    /// For the device. The first sample will be heard at that time.
    void render(std::span<StereoSample> samples, Clock::time_point heard_at);

private:
    /// Ties the soundtrack's seconds to the clock.
    struct Cue {
        double time, pace;
        Clock::time_point at;
        Range allowed;

        double time_at(Clock::time_point when) const {
            return time + pace * std::chrono::duration<double>(when - at).count();
        }
    };

    struct Played {
        double time, speed;
        Clock::time_point at;
    };

    void render_piece(std::span<StereoSample> samples, Clock::time_point heard_at);
    std::optional<int64_t> place_for(Clock::time_point heard_at, int64_t count);
    bool has_arrived(int64_t place, int64_t count);
    int64_t likest_near(int64_t place, std::span<const StereoSample> model) const;
    std::vector<StereoSample> fetch(int64_t first, int64_t count) const;

    mutable std::mutex mutex_;
    std::shared_ptr<const Soundtrack> soundtrack_;
    std::vector<review::MutedStretch> mutes_;
    double volume_ = 1;
    std::optional<Cue> cue_;
    std::optional<Played> last_;
    double slowness_ = 1;           // How much longer frames take to come than they should.
    std::optional<int64_t> place_;  // Of the next sample, while there is sound.
    // By this many samples a stream's sound comes too late to be in step, and so is heard later.
    int64_t lag_ = 0, least_spare_ = INT64_MAX, samples_watched_ = 0;
};

}  // namespace framelane
