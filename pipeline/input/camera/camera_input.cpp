#include "pipeline/input/camera/camera_input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>

#include <cmath>
#include <cstring>

#include "kernels/error.hpp"

namespace framelane {
namespace {

/// Left untagged, a webcam's 720p would be taken for BT.709. The kernel's default is BT.601 at any size.
void tag_colors(const v4l2_pix_format& pixels, AVCodecParameters& codec) {
    const uint32_t encoding = pixels.ycbcr_enc != V4L2_YCBCR_ENC_DEFAULT
                                  ? pixels.ycbcr_enc
                                  : uint32_t(V4L2_MAP_YCBCR_ENC_DEFAULT(pixels.colorspace));
    switch (encoding) {
        case V4L2_YCBCR_ENC_709:
        case V4L2_YCBCR_ENC_XV709: codec.color_space = AVCOL_SPC_BT709; break;
        case V4L2_YCBCR_ENC_BT2020: codec.color_space = AVCOL_SPC_BT2020_NCL; break;
        case V4L2_YCBCR_ENC_SMPTE240M: codec.color_space = AVCOL_SPC_SMPTE240M; break;
        default: codec.color_space = AVCOL_SPC_SMPTE170M;
    }
    if (pixels.quantization == V4L2_QUANTIZATION_FULL_RANGE ||
        (pixels.quantization == V4L2_QUANTIZATION_DEFAULT && pixels.colorspace == V4L2_COLORSPACE_JPEG))
        codec.color_range = AVCOL_RANGE_JPEG;
}

/// The same stream, with no device behind it.
AvInput description_of(const AVStream& stream) {
    AvInput format(allocated(avformat_alloc_context()));
    AVStream& copy = *allocated(avformat_new_stream(format.get(), nullptr));
    check(avcodec_parameters_copy(copy.codecpar, stream.codecpar), "cannot describe the camera");
    copy.time_base = stream.time_base;
    copy.avg_frame_rate = stream.avg_frame_rate;
    return format;
}

}  // namespace

CameraInput::CameraInput(const InputSettings& input, CameraFinder& finder, AvOptions& options)
    : name_(input.name), wish_(input.camera) {
    const Camera camera = finder.find(input.name, wish_);
    path_ = camera.path;
    CameraMode mode{.width = wish_.width, .height = wish_.height};
    const bool chosen_by_hand = input.options.contains("video_size") ||
                                input.options.contains("input_format") ||
                                input.options.contains("pixel_format");
    if (!camera.modes.empty() && !chosen_by_hand) {
        try {
            mode = choose_mode(camera.modes, wish_);
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}{}{}", name_, error.what(),
                                    camera.size_range.empty() ? "" : ", and ", camera.size_range));
        }
        options.set("input_format", mode.format);
    }
    if (mode.width > 0) options.set("video_size", fmt::format("{}x{}", mode.width, mode.height));
    if (const double rate = mode.rate > 0 ? mode.rate : wish_.rate; rate > 0)
        options.set("framerate", fmt::format("{}", rate));
}

void CameraInput::take_over(AvInput& format, const Log& log) {
    AVStream& stream = *format->streams[0];
    warn_of_other_mode(stream, log);
    FileDescriptor device(open(path_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    v4l2_format layout{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    if (ioctl(device.get(), VIDIOC_G_FMT, &layout) != 0) layout.fmt.pix = {};
    tag_colors(layout.fmt.pix, *stream.codecpar);
    if (!PaddedCapture::is_needed(layout.fmt.pix, *stream.codecpar)) return;
    format = description_of(stream);  // That also frees the device.
    try {
        padded_ = std::make_unique<PaddedCapture>(std::move(device), layout, *format->streams[0]);
    } catch (const Error& error) {
        throw Error(name_ + ": " + error.what());
    }
}

/// A driver takes the nearest mode that it has, without a word.
void CameraInput::warn_of_other_mode(const AVStream& stream, const Log& log) const {
    const AVCodecParameters& codec = *stream.codecpar;
    if (wish_.width > 0 && (codec.width != wish_.width || codec.height != wish_.height))
        log.warn(fmt::format("{}: the camera gives {}x{}, not the {}x{} of --camera-size", name_, codec.width,
                             codec.height, wish_.width, wish_.height));
    if (wish_.rate == 0) return;
    if (stream.avg_frame_rate.num <= 0)
        log.warn(name_ + ": the camera does not tell its rate, and may ignore --camera-rate");
    else if (const double rate = av_q2d(stream.avg_frame_rate); std::abs(rate - wish_.rate) >= 0.5)
        log.warn(fmt::format("{}: the camera gives {:.4g} fps, not the {} of --camera-rate", name_, rate,
                             wish_.rate));
}

int CameraInput::read(AVFormatContext& format, AVPacket& packet) {
    if (padded_) return padded_->read(packet);
    const AvPacket mapped = make_packet();
    if (const int status = av_read_frame(&format, mapped.get()); status < 0) return status;
    // A spoilt frame comes as an empty packet. A camera that gives only those is as good as silent.
    if (mapped->size == 0) return AVERROR(EAGAIN);
    // The data lies in the driver's buffer, which is unmapped when the device closes.
    if (const int status = av_new_packet(&packet, mapped->size); status < 0) return status;
    std::memcpy(packet.data, mapped->data, mapped->size);
    return av_packet_copy_props(&packet, mapped.get());
}

}  // namespace framelane
