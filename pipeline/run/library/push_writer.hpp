#pragma once

#include "pipeline/output/writer_thread.hpp"

#include "pipeline/run/library/owned_frame.hpp"

namespace framelane::library {

/// Outputs that a caller feeds by hand, with frames of one origin. One thread uses it at a time.
class PushWriter {
public:
    /// Throws `Error` if a name is wrong or taken. After `abort_token`, nothing waits long for a receiver.
    PushWriter(OutputSettings settings, Log log, std::stop_token abort_token);

    /// With an `array`, that takes the place of the frame's picture. Throws `Error`.
    void write(const OwnedFrame& owned, const std::optional<ExternalImage>& array,
               std::optional<std::vector<Detection>> detections = std::nullopt);
    /// Makes the files whole. They keep their markers unless `is_complete`. Throws `Error`.
    void close(bool is_complete);

private:
    void begin(const OwnedFrame& first);

    OutputSettings settings_;
    Log log_;
    std::stop_token abort_token_;
    OutputFiles files_;
    std::optional<OwnedFrame> last_;
    std::shared_ptr<ImageExchange> exchange_;
    std::shared_ptr<Passthrough> sound_;
    std::optional<WriterThread> writer_;
    bool is_closed_ = false;
};

}  // namespace framelane::library
