#include "pipeline/input/camera/padded_capture.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <array>

namespace framelane {
namespace {

v4l2_buffer buffer_numbered(uint32_t index) {
    return {.index = index, .type = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP};
}

}  // namespace

bool PaddedCapture::is_needed(const v4l2_pix_format& pixels, const AVCodecParameters& codec) {
    if (codec.codec_id != AV_CODEC_ID_RAWVIDEO || static_cast<int>(pixels.width) != codec.width) return false;
    const auto format = static_cast<AVPixelFormat>(codec.format);
    return int64_t{pixels.bytesperline} > av_image_get_linesize(format, codec.width, 0) ||
           int64_t{pixels.sizeimage} > av_image_get_buffer_size(format, codec.width, codec.height, 1);
}

PaddedCapture::PaddedCapture(FileDescriptor device, v4l2_format layout, const AVStream& stream)
    : device_(std::move(device)), format_(static_cast<AVPixelFormat>(stream.codecpar->format)) {
    constexpr std::string_view failure = "cannot start the camera";
    check(ask(VIDIOC_S_FMT, &layout), failure);
    pixels_ = layout.fmt.pix;
    // Setting the format resets the rate. Not every driver lets it be set.
    v4l2_streamparm rate{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    rate.parm.capture.timeperframe = {static_cast<uint32_t>(stream.avg_frame_rate.den),
                                      static_cast<uint32_t>(stream.avg_frame_rate.num)};
    if (stream.avg_frame_rate.num > 0) ask(VIDIOC_S_PARM, &rate);

    v4l2_requestbuffers request{.count = 8, .type = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP};
    check(ask(VIDIOC_REQBUFS, &request), failure);
    for (uint32_t index = 0; index < request.count; ++index) {
        v4l2_buffer buffer = buffer_numbered(index);
        check(ask(VIDIOC_QUERYBUF, &buffer), failure);
        void* address =
            mmap(nullptr, buffer.length, PROT_READ | PROT_WRITE, MAP_SHARED, device_.get(), buffer.m.offset);
        if (address == MAP_FAILED) check(AVERROR(errno), failure);
        buffers_.emplace_back(static_cast<uint8_t*>(address),
                              [length = buffer.length](uint8_t* mapped) { munmap(mapped, length); });
        check(ask(VIDIOC_QBUF, &buffer), failure);
    }
    check(ask(VIDIOC_STREAMON, &request.type), failure);
}

int PaddedCapture::ask(unsigned long request, void* argument) const {
    return ioctl(device_.get(), request, argument) < 0 ? AVERROR(errno) : 0;
}

int PaddedCapture::read(AVPacket& packet) {
    v4l2_buffer buffer = buffer_numbered(0);
    if (const int status = ask(VIDIOC_DQBUF, &buffer); status < 0) return status;
    const bool is_spoilt = (buffer.flags & V4L2_BUF_FLAG_ERROR) != 0;
    const int status =
        is_spoilt ? AVERROR(EAGAIN) : unpad(buffers_.at(buffer.index).get(), buffer.bytesused, packet);
    packet.pts = packet.dts = int64_t{buffer.timestamp.tv_sec} * 1'000'000 + buffer.timestamp.tv_usec;
    packet.flags |= AV_PKT_FLAG_KEY;
    ask(VIDIOC_QBUF, &buffer);  // If the camera has gone, the next read says so.
    return status;
}

int PaddedCapture::unpad(const uint8_t* frame, size_t size, AVPacket& packet) const {
    const int width = static_cast<int>(pixels_.width), height = static_cast<int>(pixels_.height);
    // The planes follow each other, and each is padded in proportion to the first.
    std::array<int, 4> pitches{};
    av_image_fill_linesizes(pitches.data(), format_, width);
    const int64_t plain = pitches[0], padded = std::max<int64_t>(pixels_.bytesperline, plain);
    for (int& pitch : pitches) pitch = static_cast<int>(pitch * padded / plain);
    std::array<uint8_t*, 4> planes{};
    const int needed =
        av_image_fill_pointers(planes.data(), format_, height, const_cast<uint8_t*>(frame), pitches.data());
    if (needed < 0 || size < static_cast<size_t>(needed)) return AVERROR(EAGAIN);
    if (const int status = av_new_packet(&packet, av_image_get_buffer_size(format_, width, height, 1));
        status < 0)
        return status;
    return av_image_copy_to_buffer(packet.data, packet.size, planes.data(), pitches.data(), format_, width,
                                   height, 1);
}

}  // namespace framelane
