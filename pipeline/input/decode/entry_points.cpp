#include "pipeline/input/decode/entry_points.hpp"

#include <algorithm>

namespace framelane {
namespace {

using namespace std::string_view_literals;

/// Before each NAL unit, or 0 where they have start codes.
size_t length_bytes_of(const AVCodecParameters& codec) {
    const int place = codec.codec_id == AV_CODEC_ID_H264 ? 4 : 21;
    return codec.extradata_size > place && codec.extradata[0] == 1 ? (codec.extradata[place] & 3) + 1 : 0;
}

/// Takes the first NAL unit off `rest`.
std::string_view take_unit(std::string_view& rest, size_t length_bytes) {
    size_t length = 0;
    if (length_bytes == 0) {
        constexpr std::string_view start_code = "\0\0\1"sv;
        rest.remove_prefix(
            std::min(std::min(rest.find(start_code), rest.size()) + start_code.size(), rest.size()));
        length = rest.find(start_code);
    } else {
        for (const unsigned char byte : rest.substr(0, length_bytes)) length = length << 8 | byte;
        rest.remove_prefix(std::min(length_bytes, rest.size()));
    }
    const std::string_view unit = rest.substr(0, length);
    rest.remove_prefix(unit.size());
    return unit.substr(0, unit.find_last_not_of('\0') + 1);
}

/// Whether an H.264 SEI unit says that decoding is exact from this very frame on.
bool recovers_at_once(std::string_view messages) {
    constexpr size_t recovery_point = 6;
    const auto take_number = [&] {
        size_t sum = 0;
        for (unsigned char byte = 255; byte == 255 && !messages.empty(); messages.remove_prefix(1))
            sum += byte = messages[0];
        return sum;
    };
    while (messages.size() > 2) {
        const size_t type = take_number(), size = take_number();
        // A count of 0 frames is the single bit 1, and the next says that the match is exact.
        if (type == recovery_point) return !messages.empty() && (messages[0] & 0xc0) == 0xc0;
        messages.remove_prefix(std::min(size, messages.size()));
    }
    return false;
}

}  // namespace

EntryPoints::EntryPoints(const AVCodecParameters& codec)
    : codec_(codec.codec_id), length_bytes_(length_bytes_of(codec)) {
    if (codec.extradata_size > 0)
        extradata_.assign(reinterpret_cast<const char*>(codec.extradata), codec.extradata_size);
}

void EntryPoints::mark(AVPacket& packet) {
    extradata_changed_ |= av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr;
    const bool is_clean = (codec_ != AV_CODEC_ID_H264 && codec_ != AV_CODEC_ID_HEVC) || opens_cleanly(packet);
    const bool is_sound_key = (packet.flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_CORRUPT)) == AV_PKT_FLAG_KEY;
    if (is_clean && is_sound_key && !extradata_changed_ && is_shown(packet) && packet.pts != AV_NOPTS_VALUE)
        set_mark(packet, Mark::entry_point);
}

/// Reads the units up to the first slice.
bool EntryPoints::opens_cleanly(AVPacket& packet) {
    const bool is_h264 = codec_ == AV_CODEC_ID_H264;
    const int sequence_set = is_h264 ? 7 : 33, picture_set = sequence_set + 1;
    bool has_sequence_set = false, has_picture_set = false, recovers = false;
    for (std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size); !rest.empty();) {
        const std::string_view unit = take_unit(rest, length_bytes_);
        if (unit.empty()) continue;
        const int type = is_h264 ? unit[0] & 31 : unit[0] >> 1 & 63;
        if (type == sequence_set || type == picture_set) {
            (type == sequence_set ? has_sequence_set : has_picture_set) = true;
            parameters_changed_ |= extradata_.find(unit) == std::string::npos;
        } else if (is_h264 && type == 6) {
            recovers |= recovers_at_once(unit.substr(1));
        } else if (is_h264 ? type >= 1 && type <= 5 : type < 32) {
            if (is_h264 && type == 5) set_mark(packet, Mark::h264_idr);
            const bool stands_alone = is_h264 ? type == 5 || recovers : type >= 16 && type <= 21;
            return stands_alone && (!parameters_changed_ || (has_sequence_set && has_picture_set));
        }
    }
    return false;
}

}  // namespace framelane
