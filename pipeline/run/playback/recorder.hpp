#pragma once

#include "pipeline/output/writer_thread.hpp"

namespace framelane {

/// One output by its extension or scheme, pictures or results, which replaces a file of that name. Throws
/// `UsageError`.
OutputSettings single_output(const std::filesystem::path& path, bool shows_boxes);

/// Writes frames as they are shown. In a video they follow each other without a jump, whatever was sought.
class Recorder {
public:
    /// Throws `Error` if `files`, in which the output is claimed, cannot be written.
    Recorder(const OutputSettings& output, OutputFiles files, const InputInfo& input, const Backend& backend,
             const Log& log);

    /// Returns false if writing has failed; `finish` then says why.
    bool add(const Frame& frame);
    void finish();

    std::string name() const { return writer_.settings().sinks.at(0).name(); }
    bool is_streaming() const { return is_address(writer_.settings().sinks.at(0).path); }
    int64_t frames() const { return frames_; }

private:
    OutputFiles files_;
    bool is_input_live_;
    WriterThread writer_;
    int64_t frames_ = 0, next_index_ = -1;
    double shift_ = 0, end_ = 0;
};

}  // namespace framelane
