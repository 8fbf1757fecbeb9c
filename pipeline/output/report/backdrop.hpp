#pragma once

#include "pipeline/output/video/frame_exporter.hpp"

namespace framelane::report {

/// A picture of the scene without what moves through it: the median of frames from all over the run.
class Backdrop {
public:
    /// It keeps fewer of the frames the longer the run is.
    void add(const Frame& frame, FrameExporter& exporter);

    /// Null without a frame.
    AvPacket jpeg() const;
    /// What it shows of the source frame.
    const Box& region() const { return region_; }

private:
    struct Sample {
        std::shared_ptr<const AVFrame> picture;
        // These are in its pixels.
        std::vector<Box> occupied, covered, standing;
    };

    std::vector<Sample> with_standing_covers() const;
    void list_candidates(std::span<const Sample> samples, Point at,
                         std::vector<const AVFrame*>& candidates) const;

    Box region_;
    std::vector<Sample> samples_;
    int64_t frames_ = 0, stride_ = 1;
    bool has_withheld_ = false;
};

}  // namespace framelane::report
