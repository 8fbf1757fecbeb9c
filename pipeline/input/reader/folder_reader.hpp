#pragma once

#include <atomic>

#include "pipeline/input/reader/video_reader.hpp"

namespace framelane {

/// A folder's stills as the frames of one input. Each is opened by itself, so formats and sizes may differ.
class FolderReader final : public FrameReader {
public:
    FolderReader(InputSettings input, Backend& backend, Log log, std::stop_token stop);

    const InputInfo& info() const override { return info_; }
    SourcePointer next(const std::stop_token& pause) override;
    int decoders() const override { return 1; }
    bool met_damage() const override { return met_damage_; }
    void seek(SeekTarget target) override;

private:
    int64_t first_from(double time) const;
    SourcePointer read(int64_t index);

    InputSettings input_;
    Backend& backend_;
    Log log_;
    std::stop_token stop_;
    std::vector<std::filesystem::path> files_;
    InputInfo info_;
    int64_t begin_, end_, next_;
    bool has_delivered_ = false;
    std::atomic<bool> met_damage_ = false;
};

}  // namespace framelane
