#pragma once

#include <thread>

#include "pipeline/bounded_queue.hpp"
#include "pipeline/first_failure.hpp"
#include "pipeline/media/picture_sink.hpp"
#include "pipeline/results/formats.hpp"

namespace framelane {

struct OutputSettings {
    std::optional<media::PictureSettings> pictures;
    std::vector<std::filesystem::path> results;
    std::filesystem::path summary;
    bool overwrite = false;

    std::vector<std::filesystem::path> paths() const;
    bool writes_sequence() const { return pictures && sink_kind(*pictures) == media::SinkKind::sequence; }
};

/// Formats, encodes and writes finished frames on a thread of its own.
class WriterThread {
public:
    /// The outputs are claimed in `files`, and made at the first frame. All arguments outlive it.
    WriterThread(const OutputSettings& settings, const media::InputInfo& input, const Backend& backend,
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
    void open_results();

    const OutputSettings& settings_;
    OutputFiles& files_;
    std::stop_token hurry_;
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<media::PictureSink> pictures_;
    std::vector<ResultFile> results_;
    BoundedQueue<Frame> queue_{3};
    FirstFailure failure_;
    std::jthread thread_;
};

}  // namespace framelane
