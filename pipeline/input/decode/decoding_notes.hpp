#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/input/decode/frame_importer.hpp"
#include "pipeline/input/input_settings.hpp"

namespace framelane {

/// Tells the user of damage, of pictures that are not shown as they were meant, and of a fallback to
/// software, without repeating itself.
class DecodingNotes {
public:
    DecodingNotes(const InputSettings& input, Log log)
        : name_(display_name(input.name)),
          needs_nvdec_(input.decoder == DecoderChoice::nvdec),
          writes_video_(input.reads_side_streams),
          is_deinterlaced_(input.deinterlacing.has_value()),
          log_(std::move(log)) {}

    void damage_near(double time);
    /// May be asked from any thread.
    bool met_damage() const { return met_damage_; }
    /// The stream began that many seconds before the first frame that could be decoded.
    void lost_at_start(double seconds, bool is_live);
    void diagnose_stream(const AVStream& stream);
    void diagnose_frame(const AVFrame& frame);
    /// For a frame that NVDEC should have decoded. Throws `Error` if the user insists on NVDEC.
    void software_frame(const AVFrame& frame, AVCodecID codec);

private:
    std::string name_;
    bool needs_nvdec_, writes_video_, is_deinterlaced_;
    Presentation presentation_;
    bool said_software_ = false, said_interlaced_ = false, said_captions_ = false;
    std::atomic<bool> met_damage_ = false;
    Log log_;
    int damage_warnings_ = 0;
    double last_damage_ = 0;
};

}  // namespace framelane
