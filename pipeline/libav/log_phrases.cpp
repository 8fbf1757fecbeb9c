#include "pipeline/libav/log_phrases.hpp"

#include <utility>

namespace framelane {
namespace {

constexpr std::pair<Phrase, std::string_view> wordings[]{
    {Phrase::picture_suffered, "concealing "},
    {Phrase::picture_suffered, "error while decoding"},
    {Phrase::picture_too_large, "Picture size"},
    {Phrase::protocol_forbidden, "not on whitelist"},
    {Phrase::certificate_failed, "certificate failed verification"},     // GnuTLS
    {Phrase::certificate_failed, "certificate's owner does not match"},  // GnuTLS
    {Phrase::certificate_failed, "certificate verify failed"},           // OpenSSL, also under libmosquitto
    {Phrase::nvenc_library_missing, "Cannot load libnvidia-encode"},
    {Phrase::nvenc_absent, "OpenEncodeSessionEx failed: unsupported device"},
    {Phrase::nvenc_absent, "OpenEncodeSessionEx failed: no encode device"},
    {Phrase::nvenc_sessions_used_up, "OpenEncodeSessionEx failed: out of memory"},
    {Phrase::nvenc_sessions_used_up, "OpenEncodeSessionEx failed: incompatible client key"},
    {Phrase::nvenc_codec_missing, "Codec not supported"},
    {Phrase::nvenc_driver_too_old, "The minimum required Nvidia driver"},
};

}  // namespace

std::string line_with(Phrase phrase, std::string_view logged) {
    for (const auto& [meaning, words] : wordings) {
        const size_t place = meaning == phrase ? logged.find(words) : std::string_view::npos;
        if (place == std::string_view::npos) continue;
        const size_t begin = logged.rfind('\n', place) + 1;
        return std::string(logged.substr(begin, logged.find('\n', place) - begin));
    }
    return "";
}

}  // namespace framelane
