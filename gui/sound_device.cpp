#include "gui/sound_device.hpp"

#include <SDL.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane::gui {
namespace {

using namespace std::chrono_literals;

void ignore_alsa(const char* /*file*/, int /*line*/, const char* /*function*/, int /*error*/,
                 const char* /*format*/, ...) {}

/// Without a card, ALSA prints a dozen lines that say less than our one.
void quieten_alsa() {
    using SetHandler = int (*)(decltype(&ignore_alsa));
    if (const auto set = reinterpret_cast<SetHandler>(dlsym(RTLD_DEFAULT, "snd_lib_error_set_handler")))
        set(ignore_alsa);
}

class SdlDevice final : public SoundDevice {
public:
    explicit SdlDevice(SoundFollower& follower) : follower_(follower) {
        const std::lock_guard lock(sdl_mutex);
        quieten_alsa();
        SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
        SDL_SetHint(SDL_HINT_AUDIO_DEVICE_APP_NAME, "Framelane");
        if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0) throw Error(SDL_GetError());
        const SDL_AudioSpec wanted{.freq = sound_rate,
                                   .format = AUDIO_S16SYS,
                                   .channels = 2,
                                   .samples = buffer_length,
                                   .callback = fill,
                                   .userdata = this};
        id_ = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
        if (id_ == 0) {
            const std::string reason = SDL_GetError();
            SDL_QuitSubSystem(SDL_INIT_AUDIO);
            throw Error(reason);
        }
        SDL_PauseAudioDevice(id_, 0);
    }

    ~SdlDevice() override {
        const std::lock_guard lock(sdl_mutex);
        SDL_CloseAudioDevice(id_);
        SDL_QuitSubSystem(SDL_INIT_AUDIO);
    }
    SdlDevice(const SdlDevice&) = delete;
    SdlDevice& operator=(const SdlDevice&) = delete;

private:
    using Clock = SoundFollower::Clock;

    /// After a seek the picture is there at once, and the sound up to two buffers later.
    static constexpr int buffer_length = 512;

    /// A buffer is heard when the one before it has been. Calls come unevenly, but the device plays evenly.
    static void fill(void* self, Uint8* bytes, int size) {
        SdlDevice& device = *static_cast<SdlDevice*>(self);
        const std::span samples(reinterpret_cast<StereoSample*>(bytes), size / sizeof(StereoSample));
        const Clock::duration length = std::ssize(samples) * Clock::duration(1s) / sound_rate;
        const Clock::duration error = Clock::now() + length - device.heard_at_;
        device.heard_at_ += std::chrono::abs(error) > 60ms ? error : error / 8;
        device.follower_.render(samples, device.heard_at_);
        device.heard_at_ += length;
    }

    static inline std::mutex sdl_mutex;

    SoundFollower& follower_;
    Clock::time_point heard_at_;  // Of the next buffer.
    SDL_AudioDeviceID id_ = 0;
};

}  // namespace

OpenSoundDevice default_sound_device(Log log) {
    return [log = std::move(log), has_said = std::make_shared<std::atomic_flag>()](
               SoundFollower& follower) -> std::unique_ptr<SoundDevice> {
        try {
            return std::make_unique<SdlDevice>(follower);
        } catch (const Error& error) {
            if (!has_said->test_and_set())
                log.note(fmt::format("There is no sound device, so nothing is heard ({})", error.what()));
            return nullptr;
        }
    };
}

}  // namespace framelane::gui
