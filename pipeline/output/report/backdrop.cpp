#include "pipeline/output/report/backdrop.hpp"

#include <utility>

#include "pipeline/output/video/still_encoder.hpp"

namespace framelane::report {
namespace {

constexpr size_t most_samples = 24;
constexpr double longest_side = 800;

}  // namespace

void Backdrop::add(const Frame& frame, FrameExporter& exporter) {
    // What was sampled before a redaction began shows whom it hides.
    if (!frame.may_show_source() && !std::exchange(has_withheld_, true)) {
        samples_.clear();
        frames_ = 0;
        stride_ = 1;
    }
    if (frames_++ % stride_ != 0) return;
    Frame plain = frame;
    if (plain.may_show_source()) plain.restore_source();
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
    for (const Cover& cover : frame.covers) sample.covered.push_back(mapping.to_picture(cover.box));
    samples_.push_back(std::move(sample));
    if (samples_.size() < most_samples) return;
    for (size_t i = 1; i < most_samples / 2; ++i) samples_[i] = std::move(samples_[2 * i]);
    samples_.resize(most_samples / 2);
    stride_ *= 2;
}

/// Whoever stays in one place would show through the frames in which the detector missed them. Passers-by are
/// too few in any place to matter.
std::vector<Backdrop::Sample> Backdrop::with_standing_covers() const {
    std::vector<Sample> all = samples_;
    const auto often = std::min<ptrdiff_t>((std::ssize(all) + 1) / 2, 3);
    for (Sample& sample : all)
        std::ranges::copy_if(sample.covered, std::back_inserter(sample.standing), [&](const Box& cover) {
            const auto is_there = [&](const Box& other) {
                return intersection_over_union(cover, other) > 0.7;
            };
            return std::ranges::count_if(samples_, [&](const Sample& other) {
                       return std::ranges::any_of(other.covered, is_there);
                   }) >= often;
        });
    return all;
}

/// Lists the samples that a pixel is to be the median of.
void Backdrop::list_candidates(std::span<const Sample> samples, Point at,
                               std::vector<const AVFrame*>& candidates) const {
    const auto list = [&](std::vector<Box> Sample::* boxes, bool inside) {
        candidates.clear();
        for (const Sample& sample : samples)
            if (std::ranges::any_of(sample.*boxes, [&](const Box& box) { return box.contains(at); }) ==
                inside)
                candidates.push_back(sample.picture.get());
        return candidates.size();
    };
    if (has_withheld_) {
        // A few samples without a cover may be just those in which somebody was missed.
        if (list(&Sample::standing, true) > 0 || 3 * list(&Sample::covered, false) >= samples.size()) return;
    } else if (list(&Sample::occupied, false) > 0) {
        return;
    }
    candidates.clear();
    for (const Sample& sample : samples) candidates.push_back(sample.picture.get());
}

AvPacket Backdrop::jpeg() const {
    if (samples_.empty()) return nullptr;
    const AVFrame& first = *samples_.front().picture;
    const AvFrame median = make_video_frame(AV_PIX_FMT_YUVJ444P, first.width, first.height);
    const std::vector<Sample> samples = with_standing_covers();
    std::vector<const AVFrame*> candidates;
    for (int y = 0; y < first.height; ++y)
        for (int x = 0; x < first.width; ++x) {
            list_candidates(samples, {x + 0.5, y + 0.5}, candidates);
            const auto middle = candidates.begin() + std::ssize(candidates) / 2;
            std::ranges::nth_element(candidates, middle, {}, [&](const AVFrame* one) {
                return one->data[0][y * one->linesize[0] + x];
            });
            for (int plane = 0; plane < 3; ++plane)
                median->data[plane][y * median->linesize[plane] + x] =
                    (*middle)->data[plane][y * (*middle)->linesize[plane] + x];
        }
    return encode_still(*median, AV_CODEC_ID_MJPEG, Quality::medium, "the report's picture");
}

}  // namespace framelane::report
