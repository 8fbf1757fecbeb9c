#pragma once

#include <atomic>
#include <deque>
#include <future>

#include "pipeline/input/reader/video_reader.hpp"

namespace framelane {

/// A folder's stills as the frames of one input. Each is opened by itself, so formats and sizes may differ.
/// Several are decoded at once.
class FolderReader final : public FrameReader {
public:
    FolderReader(InputSettings input, Backend& backend, Log log, std::stop_token stop);

    const InputInfo& info() const override { return info_; }
    SourcePointer next(const std::stop_token& pause) override;
    int decoders() const override { return static_cast<int>(decoders_.size()); }
    bool met_damage() const override { return met_damage_; }
    void seek(SeekTarget target) override;

private:
    int64_t first_from(double time) const;
    void read_ahead();
    SourcePointer read(int64_t index, Backend& backend);
    SourcePointer with_first_size(SourceFrame frame);

    InputSettings input_;
    const Backend& backend_;
    Log log_;
    std::stop_token stop_;
    std::vector<std::filesystem::path> files_;
    InputInfo info_;
    int64_t begin_, end_, next_;
    std::optional<Size> first_size_;
    bool has_delivered_ = false;
    std::atomic<bool> met_damage_ = false;
    std::vector<std::unique_ptr<Backend>> decoders_;    // A queue for each still that is under way.
    std::deque<std::future<SourcePointer>> under_way_;  // From `next_` on.
};

}  // namespace framelane
