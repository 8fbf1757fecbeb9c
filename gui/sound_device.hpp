#pragma once

#include "pipeline/output/sound/speaker.hpp"

namespace framelane::gui {

/// For the system's default device. That there is none is said once, however often it is called.
OpenSoundDevice default_sound_device(Log log);

}  // namespace framelane::gui
