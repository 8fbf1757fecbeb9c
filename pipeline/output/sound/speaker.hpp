#pragma once

#include <condition_variable>
#include <thread>

#include "pipeline/base/log.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/output/sound/sound_follower.hpp"

namespace framelane {

/// It asks a follower for sound, on a thread of its own, for as long as it lives.
class SoundDevice {
public:
    virtual ~SoundDevice() = default;
};

/// Returns null, and says why, if there is none.
using OpenSoundDevice = std::function<std::unique_ptr<SoundDevice>(SoundFollower&)>;

/// Decodes an input's main sound in the background, and lets a device play it.
class Speaker {
public:
    /// A device is opened only if the input has sound.
    Speaker(OpenSoundDevice open_device, Log log);

    SoundFollower& follower() { return follower_; }
    const SoundFollower& follower() const { return follower_; }
    /// Call it once, with the `lead` of the first frame. The sound comes from the input's passthrough, or
    /// without one, from a reading of the file.
    void begin(const InputSettings& input, const InputInfo& info, double lead);

private:
    struct Source {
        InputSettings input;
        InputInfo info;
        double lead;
    };

    void run(const std::stop_token& stop);
    /// `advance` lets more packets come, and returns whether further ones may.
    void decode(Passthrough& passthrough, Soundtrack::Extent extent, const std::function<bool()>& advance);

    OpenSoundDevice open_device_;
    Log log_;
    SoundFollower follower_;
    std::unique_ptr<SoundDevice> device_;
    std::mutex mutex_;
    std::condition_variable_any has_begun_;
    std::optional<Source> source_;
    std::jthread thread_;
};

}  // namespace framelane
