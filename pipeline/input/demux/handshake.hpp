// A bare TLS handshake through libcurl, which checks a certificate fully and sends nothing else.
#pragma once

#include "pipeline/libav/libav.hpp"

namespace framelane {

struct Handshake {
    int status = 0;     ///< As libav would give it. It is negative unless the server can be trusted.
    std::string fault;  ///< What is wrong with the server's TLS. Empty if it was not reached, or is sound.
};

/// `server` is HOST:PORT. `options` are those that libavformat's TLS would get, such as `ca_file`.
Handshake shake_hands(const std::string& server, const AVDictionary* options,
                      const AVIOInterruptCB& interrupt);

/// The file of the authorities that libcurl trusts by default, or empty text if it has none.
std::string system_authorities();

}  // namespace framelane
