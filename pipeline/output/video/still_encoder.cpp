#include "pipeline/output/video/still_encoder.hpp"

#include <array>

#include "kernels/error.hpp"

namespace framelane {

AvPacket encode_still(AVFrame& picture, AVCodecID format, Quality quality, const std::string& name) {
    const std::string context = "cannot encode " + name;
    const AVCodec* codec = avcodec_find_encoder(format);
    if (codec == nullptr) throw Error(context + ": this build of FFmpeg has no encoder for it");
    const AvCodec encoder = make_codec(*codec);
    encoder->width = picture.width;
    encoder->height = picture.height;
    encoder->pix_fmt = static_cast<AVPixelFormat>(picture.format);
    encoder->time_base = {1, 25};
    if (format == AV_CODEC_ID_MJPEG) {
        constexpr std::array quantizers{10, 5, 2, 1};
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
        encoder->qmin = 1;
        encoder->color_range = picture.color_range = AVCOL_RANGE_JPEG;
        encoder->global_quality = picture.quality =
            FF_QP2LAMBDA * quantizers.at(static_cast<size_t>(quality));
    }
    if (format == AV_CODEC_ID_PNG) {
        // For photographs, a simple predictor gains more than slow compression does.
        encoder->compression_level = 1;
        av_opt_set(encoder->priv_data, "pred", "up", 0);
    }
    check(avcodec_open2(encoder.get(), codec, nullptr), context);
    AvPacket packet = make_packet();
    check(avcodec_send_frame(encoder.get(), &picture), context);
    check(avcodec_receive_packet(encoder.get(), packet.get()), context);
    return packet;
}

std::string jpeg_of(Frame& frame, Size size, FrameExporter& exporter) {
    const AvPacket packet = encode_still(*exporter.render(frame, size, AV_PIX_FMT_YUVJ420P),
                                         AV_CODEC_ID_MJPEG, Quality::medium, "a JPEG");
    return {reinterpret_cast<const char*>(packet->data), static_cast<size_t>(packet->size)};
}

}  // namespace framelane
