#pragma once

#include <utility>

#include "pipeline/output/shared_outputs.hpp"

namespace framelane {

/// A file of lines, from one input or from several.
class LineFile final : public JointState {
public:
    LineFile(const std::filesystem::path& path, OutputFiles& files) : file_(files.create(path)) {}

    /// Only the first header is written.
    void begin(std::string_view header) {
        if (!std::exchange(has_begun_, true)) file_.write(header);
    }
    void write(std::string_view lines) { file_.write(lines); }
    void finish() override { file_.close(); }

private:
    RecordFile file_;
    bool has_begun_ = false;
};

}  // namespace framelane
