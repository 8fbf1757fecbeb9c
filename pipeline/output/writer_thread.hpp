#pragma once

#include <thread>

#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/base/first_failure.hpp"
#include "pipeline/output/results/formats.hpp"
#include "pipeline/output/sink.hpp"

namespace framelane {

struct OutputSettings {
    std::optional<PictureSettings> pictures;
    std::vector<std::filesystem::path> results;
    std::filesystem::path summary;
    bool overwrite = false;

    std::vector<std::filesystem::path> paths() const;
    bool writes_sequence() const { return pictures && sink_kind(*pictures) == SinkKind::sequence; }

    // These take one of `paths`.

    /// Null for results and the summary.
    const PictureSettings* pictures_at(const std::filesystem::path& path) const {
        return pictures && pictures->path == path ? &*pictures : nullptr;
    }
    bool is_sequence(const std::filesystem::path& path) const {
        return pictures_at(path) != nullptr && writes_sequence();
    }
    /// The first picture of a sequence, and otherwise the path itself.
    std::filesystem::path first_file_of(const std::filesystem::path& path) const;
};

/// Formats, encodes and writes finished frames on a thread of its own.
class WriterThread {
public:
    /// The outputs are claimed in `files`, and made at the first frame. All arguments outlive it. After
    /// `hurry`, a pipe that is not being read fails with `Interrupted`.
    WriterThread(const OutputSettings& settings, const InputInfo& input, const Backend& backend,
                 OutputFiles& files, const Log& log, std::stop_token hurry);
    ~WriterThread();

    /// Waits for room. Returns false if writing has failed.
    bool write(Frame frame) { return queue_.push(std::move(frame)); }

    /// Writes what is left and completes the files. Throws the first failure, if there was one.
    void finish();

private:
    struct ResultFile {
        results::Format format;
        RecordFile file;
    };

    void run();
    void write_frames();
    void open_results();

    const OutputSettings& settings_;
    OutputFiles& files_;
    std::stop_token hurry_;
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<PictureSink> pictures_;
    std::vector<ResultFile> results_;
    BoundedQueue<Frame> queue_{3};
    FirstFailure failure_;
    std::jthread thread_;
};

}  // namespace framelane
