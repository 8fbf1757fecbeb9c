#pragma once

#include <set>
#include <utility>

#include "pipeline/output/video/frame_exporter.hpp"
#include "pipeline/output/video/video_encoder.hpp"

namespace framelane {

/// Where an output needs key frames.
struct KeyFrames {
    double period = 0;  ///< The first frame of each such number of seconds is one.
    /// If no frame comes within so many seconds of a period's start, the last one is repeated there.
    std::optional<double> longest_wait;
};

/// One encoder, for all the outputs of a run that have its settings. The first frame sets the size, and later
/// ones are scaled to that.
class Encoding {
public:
    /// The run's encoding for that sink, which is made if no other sink has one alike.
    static std::shared_ptr<Encoding> shared(const SinkContext& context, const Container& container,
                                            std::optional<KeyFrames> keys);

    Encoding(const SinkContext& context, const Container& container);

    /// Each output calls it before the first frame, and gets its number.
    size_t join(const SinkSettings& settings, bool wants_global_header, std::optional<KeyFrames> keys);
    /// Each output calls it for each frame, and the first to do so has it encoded.
    void add(Frame& frame, size_t output);
    /// Makes the encoder give up what it holds.
    void finish();
    /// Those that the output has not had yet. Their times count from the first frame.
    std::vector<AvPacket> take_packets(size_t output) {
        return std::exchange(outputs_.at(output).packets, {});
    }

    /// After the first frame.
    const AVCodecContext& codec() const { return encoder_->context(); }
    const VideoPicture& picture() const { return request_.picture; }
    bool lags() const { return encoder_->lags(); }

private:
    struct Output {
        int64_t frames = 0;
        std::vector<AvPacket> packets;
    };

    void open(Frame& first);
    void encode(AVFrame& picture, double time, double duration);
    void repeat_until(double time, const KeyFrames& keys);
    void hand_out(const AVPacket& packet);

    const Log& log_;
    std::unique_ptr<Backend> backend_;
    FrameExporter exporter_;
    PictureWish wish_;
    bool may_choose_hevc_;
    EncoderRequest request_;
    Size first_size_;
    std::optional<VideoEncoder> encoder_;
    std::vector<Output> outputs_;
    std::optional<KeyFrames> repeats_;
    AvFrame last_picture_;  // Kept only for repeats.
    double last_time_ = 0;
    int64_t frames_ = 0;
    double origin_ = 0;  // In the input's time.
    std::set<std::string> said_losses_;
    bool said_scaling_ = false, is_finished_ = false;
};

}  // namespace framelane
