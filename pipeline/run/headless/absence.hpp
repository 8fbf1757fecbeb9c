#pragma once

#include "pipeline/base/outage.hpp"
#include "pipeline/output/writer_thread.hpp"

namespace framelane {

/// The time until a camera that is absent at the start comes. The outputs of events hear that it is offline.
class Absence {
public:
    /// `input` is its name as it is shown. The backend and the files outlive it.
    Absence(const std::string& input, const OutputSettings& output, const Backend& backend,
            OutputFiles& files, const Log& log, const std::stop_token& stop, const RunInfo& run);

    /// Tells the user, and returns when it is time to try again. Throws `Interrupted`.
    void wait_after(const std::string& reason);
    /// Closes the outputs, for the run to take them over. Throws `Error`.
    void end() { writer_.finish(); }

private:
    std::stop_token stop_;
    Outage outage_;
    WriterThread writer_;
};

}  // namespace framelane
