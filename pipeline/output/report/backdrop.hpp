#pragma once

#include "pipeline/output/video/frame_exporter.hpp"

namespace framelane::report {

/// A picture of the scene without what moves through it: the median of frames from all over the run.
class Backdrop {
public:
    /// Where a chain redacts, only its own picture is used, and never the source's.
    explicit Backdrop(bool redacts) : redacts_(redacts) {}

    /// It keeps fewer of the frames the longer the run is.
    void add(const Frame& frame, FrameExporter& exporter);

    /// Null without a frame.
    AvPacket jpeg() const;
    /// What it shows of the source frame.
    const Box& region() const { return region_; }

private:
    struct Sample {
        std::shared_ptr<const AVFrame> picture;
        std::vector<Box> occupied;  ///< In its pixels.
    };

    bool redacts_;
    Box region_;
    std::vector<Sample> samples_;
    int64_t frames_ = 0, stride_ = 1;
};

}  // namespace framelane::report
