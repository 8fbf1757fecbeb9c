#pragma once

#include "pipeline/log.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/media/libav.hpp"

namespace framelane::media {

/// Tells the user of damage and of a fallback to software, without repeating itself.
class DecodingNotes {
public:
    DecodingNotes(const InputSettings& input, Log log)
        : name_(display_name(input.name)),
          needs_nvdec_(input.decoder == DecoderChoice::nvdec),
          log_(std::move(log)) {}

    void damage_near(double time);
    /// For a frame that NVDEC should have decoded. Throws `Error` if the user insists on NVDEC.
    void software_frame(const AVFrame& frame, AVCodecID codec);

private:
    std::string name_;
    bool needs_nvdec_, said_software_ = false;
    Log log_;
    int damage_warnings_ = 0;
    double last_damage_ = 0;
};

}  // namespace framelane::media
