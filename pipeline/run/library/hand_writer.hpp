#pragma once

#include "pipeline/output/writer_thread.hpp"
#include "pipeline/run/headless/run_totals.hpp"
#include "pipeline/run/library/held_frame.hpp"

namespace framelane::library {

/// Outputs that a caller feeds by hand, with frames of one origin. One thread uses it at a time.
class HandWriter {
public:
    /// Throws `Error` if a name is wrong or taken. After `hurry`, nothing waits long for a receiver.
    HandWriter(OutputSettings settings, Log log, std::stop_token hurry);

    /// With an `array`, that takes the place of the frame's picture. Throws `Error`.
    void write(const HeldFrame& held, const std::optional<ExternalImage>& array,
               std::optional<std::vector<Detection>> detections = std::nullopt);
    /// Makes the files whole. They keep their markers unless `is_complete`. Throws `Error`.
    void close(bool is_complete);

private:
    void begin(const HeldFrame& first);

    OutputSettings settings_;
    Log log_;
    std::stop_token hurry_;
    OutputFiles files_;
    std::optional<HeldFrame> last_;
    std::shared_ptr<ImageExchange> exchange_;
    InputInfo input_;
    RunTotals totals_;
    std::optional<WriterThread> writer_;
    bool is_closed_ = false;
};

}  // namespace framelane::library
