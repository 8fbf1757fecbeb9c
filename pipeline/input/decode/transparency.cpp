#include "pipeline/input/decode/transparency.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <array>

#include "kernels/image.hpp"

namespace framelane {
namespace {

/// One component of a frame in the host's memory.
template <class Sample>
class Component {
public:
    Component(const AVFrame& frame, const AVComponentDescriptor& place)
        : data_(frame.data[place.plane] + place.offset),
          pitch_(frame.linesize[place.plane]),
          step_(place.step) {}

    Sample& operator()(int x, int y) const {
        return *reinterpret_cast<Sample*>(data_ + y * pitch_ + x * step_);
    }

private:
    uint8_t* data_;
    ptrdiff_t pitch_, step_;
};

template <class Sample>
std::pair<int, int> range_of(const Component<Sample>& alpha, Size size) {
    Sample least = alpha(0, 0);
    Sample most = least;
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x) {
            least = std::min(least, alpha(x, y));
            most = std::max(most, alpha(x, y));
        }
    return {least, most};
}

template <class Sample>
bool flatten_samples(AVFrame& frame, const AVPixFmtDescriptor& format, bool is_full_range,
                     bool may_be_unset) {
    const int colors = format.nb_components - 1;
    const AVComponentDescriptor& alpha_place = format.comp[colors];
    const int64_t opaque = ((1 << alpha_place.depth) - 1) << alpha_place.shift;
    const auto [least, most] = range_of(Component<Sample>(frame, alpha_place), {frame.width, frame.height});
    if (least >= opaque || (most == 0 && may_be_unset)) return false;

    check(av_frame_make_writable(&frame), "cannot apply the picture's transparency");
    const Component<Sample> alpha(frame, alpha_place);
    const bool is_yuv = (format.flags & AV_PIX_FMT_FLAG_RGB) == 0;
    for (int color = 0; color < colors; ++color) {
        const AVComponentDescriptor& place = format.comp[color];
        const Component<Sample> samples(frame, place);
        const bool is_chroma = is_yuv && color > 0;
        const int shift_x = is_chroma ? format.log2_chroma_w : 0;
        const int shift_y = is_chroma ? format.log2_chroma_h : 0;
        const int64_t black = (is_chroma                  ? 128
                               : is_yuv && !is_full_range ? 16
                                                          : 0)
                              << (place.depth + place.shift - 8);
        for (int y = 0; y < frame.height; y += 1 << shift_y)
            for (int x = 0; x < frame.width; x += 1 << shift_x) {
                // Pixels that share a sample get the weakest alpha among them.
                const int right = std::min(x + (1 << shift_x), frame.width) - 1;
                const int bottom = std::min(y + (1 << shift_y), frame.height) - 1;
                const int64_t seen =
                    std::min({alpha(x, y), alpha(right, y), alpha(x, bottom), alpha(right, bottom)});
                Sample& sample = samples(x >> shift_x, y >> shift_y);
                if (seen < opaque)
                    sample =
                        static_cast<Sample>((sample * seen + black * (opaque - seen) + opaque / 2) / opaque);
            }
    }
    // Arrays and textures of four channels pass the alpha on.
    for (int y = 0; y < frame.height; ++y)
        for (int x = 0; x < frame.width; ++x) alpha(x, y) = static_cast<Sample>(opaque);
    return true;
}

}  // namespace

bool has_alpha(AVPixelFormat format) {
    return (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
}

bool may_leave_alpha_unset(AVCodecID codec) {
    constexpr std::array capture_codecs{AV_CODEC_ID_RAWVIDEO, AV_CODEC_ID_HUFFYUV,  AV_CODEC_ID_FFVHUFF,
                                        AV_CODEC_ID_UTVIDEO,  AV_CODEC_ID_MAGICYUV, AV_CODEC_ID_LAGARITH,
                                        AV_CODEC_ID_FFV1,     AV_CODEC_ID_BMP,      AV_CODEC_ID_TARGA};
    return std::ranges::count(capture_codecs, codec) > 0;
}

const char* decoder_for_alpha(const AVStream& stream) {
    if (tag_of(stream.metadata, "alpha_mode") != "1") return nullptr;
    const AVCodecID codec = stream.codecpar->codec_id;
    return codec == AV_CODEC_ID_VP9 ? "libvpx-vp9" : codec == AV_CODEC_ID_VP8 ? "libvpx" : nullptr;
}

bool flatten(AVFrame& frame, bool is_full_range, bool may_be_unset) {
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
    return (format.comp[0].depth > 8 ? flatten_samples<uint16_t>
                                     : flatten_samples<uint8_t>)(frame, format, is_full_range, may_be_unset);
}

}  // namespace framelane
