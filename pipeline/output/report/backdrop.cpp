#include "pipeline/output/report/backdrop.hpp"

#include <utility>

#include "pipeline/output/video/still_encoder.hpp"

namespace framelane::report {
namespace {

constexpr size_t most_samples = 24;
constexpr double longest_side = 800;

}  // namespace

void Backdrop::add(const Frame& frame, FrameExporter& exporter) {
    if (frames_++ % stride_ != 0) return;
    Frame plain = frame;
    if (!redacts_) plain.restore_source();
    if (!plain.mapping()) return;
    // The maps that are laid over it are in source pixels.
    if (!plain.mapping()->is_upright() || plain.mapping()->steady) {
        Backend& backend = exporter.backend();
        plain.set_picture(warped(backend, plain.picture(backend), plain.source().size,
                                 plain.mapping()->inverse().sampling_grid(), Surround::black),
                          Mapping{});
    }
    if (const Box region = plain.mapping()->to_source(box_of(plain.size()));
        std::exchange(region_, region) != region)
        samples_.clear();

    const double scale = std::min(longest_side / std::max(region_.width, region_.height), 1.0);
    const Size size{static_cast<int>(std::ceil(region_.width * scale)),
                    static_cast<int>(std::ceil(region_.height * scale))};
    Sample sample{exporter.render(plain, size, AV_PIX_FMT_YUVJ444P)};
    const Mapping mapping = Mapping{}.showing(region_, size);
    for (const Detection& detection : frame.detections)
        sample.occupied.push_back(mapping.to_picture(detection.box.grown(0.15)));
    samples_.push_back(std::move(sample));
    if (samples_.size() < most_samples) return;
    for (size_t i = 1; i < most_samples / 2; ++i) samples_[i] = std::move(samples_[2 * i]);
    samples_.resize(most_samples / 2);
    stride_ *= 2;
}

AvPacket Backdrop::jpeg() const {
    if (samples_.empty()) return nullptr;
    const AVFrame& first = *samples_.front().picture;
    const AvFrame median = make_video_frame(AV_PIX_FMT_YUVJ444P, first.width, first.height);
    std::vector<const AVFrame*> free;
    for (int y = 0; y < first.height; ++y)
        for (int x = 0; x < first.width; ++x) {
            const auto covers = [&](const Box& box) { return box.contains({x + 0.5, y + 0.5}); };
            free.clear();
            for (const Sample& sample : samples_)
                if (std::ranges::none_of(sample.occupied, covers)) free.push_back(sample.picture.get());
            // Something was there throughout.
            if (free.empty())
                for (const Sample& sample : samples_) free.push_back(sample.picture.get());
            const auto middle = free.begin() + std::ssize(free) / 2;
            std::ranges::nth_element(
                free, middle, {}, [&](const AVFrame* one) { return one->data[0][y * one->linesize[0] + x]; });
            for (int plane = 0; plane < 3; ++plane)
                median->data[plane][y * median->linesize[plane] + x] =
                    (*middle)->data[plane][y * (*middle)->linesize[plane] + x];
        }
    return encode_still(*median, AV_CODEC_ID_MJPEG, Quality::medium, "the report's picture");
}

}  // namespace framelane::report
