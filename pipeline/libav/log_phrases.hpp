// Every decision that rests on the words of a library's log. A status does not tell these cases apart.
// A release may reword any of them, so tests provoke each with the FFmpeg that is installed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace framelane {

enum class Phrase : uint8_t {
    picture_suffered,  ///< Decoders call many harmless things errors, and only these mean damage.
    picture_too_large,
    protocol_forbidden,
    certificate_failed,
    nvenc_library_missing,
    nvenc_absent,
    nvenc_sessions_used_up,
    nvenc_codec_missing,
    nvenc_driver_too_old,
};

/// The first line of `logged` that has the phrase, or empty text if none has.
std::string line_with(Phrase phrase, std::string_view logged);

inline bool says(Phrase phrase, std::string_view logged) {
    return !line_with(phrase, logged).empty();
}

}  // namespace framelane
