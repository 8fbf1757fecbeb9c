#pragma once

#include <deque>

#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/fetch/fetch.hpp"
#include "pipeline/run/library/owned_frame.hpp"

namespace framelane::library {

/// What a caller hands to a chain: a frame, an array, or a frame with an array in place of its picture.
struct PushInput {
    const OwnedFrame* frame = nullptr;  ///< Without an array, it is on the chain's device.
    std::optional<ExternalImage> array;
    std::optional<double> time;
    std::vector<Detection> detections;         ///< In the pixels of that picture.
    std::vector<Detection> frames_detections;  ///< In the pixels of the frame's own input.
    bool has_detector = false;
    bool wants_low_latency = false;
};

/// A chain that a caller feeds. One thread uses it at a time.
class PushChain {
public:
    /// Arrays come at `rate` frames a second, unless they have times. Throws `Error`.
    PushChain(Chain chain, std::unique_ptr<Backend> backend, double rate, Log log);

    ImageExchange& exchange() const { return *exchange_; }

    /// Applies `STAGE.PARAM=VALUE` from the next frame on. It changes nothing if it throws.
    void set(std::string_view assignment, const fetch::Context& downloads);

    /// Throws `Error` if what is handed is wrong.
    void push(PushInput input);
    /// Waits for the device only if enough frames are under way. If a stage fails, the frames inside are
    /// dropped.
    std::optional<OwnedFrame> pop();
    /// The same, but stages go ahead without the later frames that they would look at.
    std::optional<OwnedFrame> pop_now();
    /// Has the stages say what they have to say at the end of an input.
    void diagnose_end() { runner_.finish(false); }

private:
    std::optional<OwnedFrame> pop(Wait wait);
    SourceFrame source_for(const PushInput& input);

    Log log_;
    std::unique_ptr<Backend> backend_;
    std::shared_ptr<ImageExchange> exchange_;
    Chain wanted_;
    std::optional<std::string> refusal_;
    ChainRunner runner_;
    std::shared_ptr<const Origin> own_origin_;
    std::deque<Lineage> inside_;
    int64_t pushed_ = 0;
};

}  // namespace framelane::library
