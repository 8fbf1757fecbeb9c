#include "pipeline/input/decode/field_pictures.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

namespace framelane {

bool is_field_picture(const AVFrame& picture, AVCodecID codec) {
    return codec == AV_CODEC_ID_HEVC && is_interlaced(picture);
}

bool are_one_frame(const AVFrame& first, const AVFrame& second) {
    return is_interlaced(second) && has_top_field_first(first) != has_top_field_first(second) &&
           first.width == second.width && first.height == second.height && first.format == second.format;
}

AvFrame frame_of_fields(const AVFrame& first, const AVFrame& second) {
    const auto layout = static_cast<AVPixelFormat>(first.format);
    AvFrame frame = make_video_frame(layout, first.width, 2 * first.height);
    check(av_frame_copy_props(frame.get(), &first), "cannot join two fields");
    set_duration(*frame, duration_of(first) + (&first == &second ? 0 : duration_of(second)));
    for (int plane = 0; plane < av_pix_fmt_count_planes(layout); ++plane) {
        const int rows =
            AV_CEIL_RSHIFT(first.height, plane == 0 ? 0 : av_pix_fmt_desc_get(layout)->log2_chroma_h);
        const int pitch = frame->linesize[plane];
        for (const int parity : {0, 1}) {
            const AVFrame& field = has_top_field_first(first) == (parity == 0) ? first : second;
            av_image_copy_plane(frame->data[plane] + parity * pitch, 2 * pitch, field.data[plane],
                                field.linesize[plane], av_image_get_linesize(layout, first.width, plane),
                                rows);
        }
    }
    return frame;
}

}  // namespace framelane
