#include "pipeline/libav/protocols.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

std::string scheme_of(const std::string& url) {
    return lowercase(url.substr(0, url.find("://")));
}

void require_protocol(const std::string& url, const std::string& name) {
    const std::string scheme = scheme_of(url);
    // To libavformat, RTSP is a container on top of one of these.
    const std::string carrier = scheme == "rtsp" ? "tcp" : scheme == "rtsps" ? "tls" : scheme;
    if (avio_find_protocol_name((carrier + "://").c_str()) == nullptr)
        throw Error(
            fmt::format("{}: this build of FFmpeg has no protocol '{}'; 'ffmpeg -protocols' lists those "
                        "that it has",
                        name, carrier));
}

bool tls_checks_hosts() {
    // With OpenSSL, FFmpeg 7.1 takes any host's certificate, and 8.1 does so for a numeric address.
    constexpr unsigned ffmpeg_9_0_2 = AV_VERSION_INT(63, 1, 102);
    return avformat_version() >= ffmpeg_9_0_2 ||
           std::string_view(avformat_configuration()).find("--enable-gnutls") != std::string_view::npos;
}

bool checks_dash_segments() {
    return AV_VERSION_MAJOR(avformat_version()) >= 63;
}

}  // namespace framelane
