#include "pipeline/libav/picture_marks.hpp"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <fmt/format.h>

#include <cstring>
#include <optional>

namespace framelane {
namespace {

template <class Record>
std::optional<Record> record_in(const std::string& bytes) {
    if (bytes.size() < sizeof(Record)) return std::nullopt;
    Record record{};
    std::memcpy(&record, bytes.data(), sizeof(Record));
    return record;
}

template <class Record>
std::string bytes_of_record(const uint8_t* record) {
    return record == nullptr ? "" : std::string(reinterpret_cast<const char*>(record), sizeof(Record));
}

void add_side_data(AVStream& stream, AVPacketSideDataType type, const std::string& bytes) {
    if (bytes.empty()) return;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    AVCodecParameters& codec = *stream.codecpar;
    uint8_t* room = allocated(av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data, type,
                                                      bytes.size(), 0))
                        ->data;
#else
    uint8_t* room = allocated(av_stream_new_side_data(&stream, type, bytes.size()));
#endif
    std::ranges::copy(bytes, room);
}

}  // namespace

ColorModel model_of(const AVPixFmtDescriptor& format) {
    if ((format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0) return ColorModel::rgb;
    return format.nb_components < 3 ? ColorModel::gray : ColorModel::yuv;
}

PictureFormat format_of(AVPixelFormat layout) {
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(layout);
    return {{model_of(format), format.comp[0].depth}, format.log2_chroma_w, format.log2_chroma_h};
}

LumaWeights weights_of(const ColorTags& tags, Size size) {
    switch (tags.matrix) {
        case AVCOL_SPC_BT709: return bt709;
        case AVCOL_SPC_BT470BG:
        case AVCOL_SPC_SMPTE170M: return bt601;
        case AVCOL_SPC_BT2020_NCL:
        case AVCOL_SPC_BT2020_CL: return bt2020;
        case AVCOL_SPC_FCC: return {0.30, 0.11};
        case AVCOL_SPC_SMPTE240M: return {0.212, 0.087};
        default: break;
    }
    if (tags.primaries == AVCOL_PRI_BT2020) return bt2020;
    return is_high_definition(size) ? bt709 : bt601;
}

std::span<const AVPixelFormat> layouts_of(const AVCodec& encoder) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void* found = nullptr;
    avcodec_get_supported_config(nullptr, &encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, &found, nullptr);
    const auto* list = static_cast<const AVPixelFormat*>(found);
#else
    const AVPixelFormat* list = encoder.pix_fmts;
#endif
    size_t count = 0;
    while (list != nullptr && list[count] != AV_PIX_FMT_NONE) ++count;
    return {list, count};
}

FieldOrder field_order_of(const AVFrame& frame) {
    if (!is_interlaced(frame)) return FieldOrder::progressive;
    return has_top_field_first(frame) ? FieldOrder::top_first : FieldOrder::bottom_first;
}

/// Whatever FFmpeg's header says, files and FFmpeg itself use the first letter for the first field.
FieldOrder field_order_of(AVFieldOrder order) {
    if (order == AV_FIELD_TT || order == AV_FIELD_TB) return FieldOrder::top_first;
    return order == AV_FIELD_BB || order == AV_FIELD_BT ? FieldOrder::bottom_first : FieldOrder::progressive;
}

AVFieldOrder to_libav(FieldOrder order) {
    if (order == FieldOrder::progressive) return AV_FIELD_PROGRESSIVE;
    return order == FieldOrder::top_first ? AV_FIELD_TB : AV_FIELD_BT;
}

void set_field_order(AVFrame& frame, FieldOrder order) {
#ifdef AV_FRAME_FLAG_INTERLACED
    frame.flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
    if (order != FieldOrder::progressive) frame.flags |= AV_FRAME_FLAG_INTERLACED;
    if (order == FieldOrder::top_first) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    frame.interlaced_frame = order != FieldOrder::progressive ? 1 : 0;
    frame.top_field_first = order == FieldOrder::top_first ? 1 : 0;
#endif
}

HdrMetadata hdr_metadata_of(const AVStream& stream) {
    return {bytes_of_record<AVMasteringDisplayMetadata>(
                side_data_of(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA)),
            bytes_of_record<AVContentLightMetadata>(side_data_of(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL))};
}

void take_hdr_metadata(const AVFrame& frame, HdrMetadata& metadata) {
    if (const auto* found = av_frame_get_side_data(&frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA))
        metadata.mastering_display = bytes_of_record<AVMasteringDisplayMetadata>(found->data);
    if (const auto* found = av_frame_get_side_data(&frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL))
        metadata.content_light = bytes_of_record<AVContentLightMetadata>(found->data);
}

void set_hdr_metadata(AVStream& stream, const HdrMetadata& metadata) {
    add_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, metadata.mastering_display);
    add_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, metadata.content_light);
}

double peak_of(const HdrMetadata& metadata) {
    if (const auto light = record_in<AVContentLightMetadata>(metadata.content_light);
        light && light->MaxCLL > 0)
        return light->MaxCLL;
    const auto display = record_in<AVMasteringDisplayMetadata>(metadata.mastering_display);
    return display && display->has_luminance != 0 && display->max_luminance.den > 0
               ? av_q2d(display->max_luminance)
               : 0;
}

std::string x265_params_for(const HdrMetadata& metadata) {
    std::string params;
    const auto display = record_in<AVMasteringDisplayMetadata>(metadata.mastering_display);
    if (display && display->has_primaries != 0 && display->has_luminance != 0) {
        const auto pair = [](AVRational one, AVRational other, int unit) {
            return fmt::format("({},{})", av_rescale(one.num, unit, one.den),
                               av_rescale(other.num, unit, other.den));
        };
        const auto point = [&](const AVRational* place) { return pair(place[0], place[1], 50000); };
        params = fmt::format(":master-display=G{}B{}R{}WP{}L{}", point(display->display_primaries[1]),
                             point(display->display_primaries[2]), point(display->display_primaries[0]),
                             point(display->white_point),
                             pair(display->max_luminance, display->min_luminance, 10000));
    }
    if (const auto light = record_in<AVContentLightMetadata>(metadata.content_light))
        params += fmt::format(":max-cll={},{}", light->MaxCLL, light->MaxFALL);
    return params;
}

}  // namespace framelane
