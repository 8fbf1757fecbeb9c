#pragma once

#include <stop_token>

#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/input/seek_points.hpp"

namespace framelane {

/// One way to come by frames. `VideoReader` chooses among them, and explains each call.
class FrameReader {
public:
    virtual ~FrameReader() = default;

    virtual const InputInfo& info() const = 0;
    virtual SourcePointer next(const std::stop_token& pause) = 0;
    virtual int decoders() const = 0;
    virtual bool met_damage() const = 0;
    virtual void seek(SeekTarget target) = 0;
};

}  // namespace framelane
