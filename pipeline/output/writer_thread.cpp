#include "pipeline/output/writer_thread.hpp"

#include "kernels/error.hpp"
#include "kernels/trace.hpp"

namespace framelane {

std::vector<std::filesystem::path> OutputSettings::paths() const {
    std::vector<std::filesystem::path> all = results;
    if (pictures) all.push_back(pictures->path);
    if (!summary.empty()) all.push_back(summary);
    return all;
}

std::filesystem::path OutputSettings::first_file_of(const std::filesystem::path& path) const {
    return is_sequence(path) ? SequencePattern::parse(path).value().file(1) : path;
}

WriterThread::WriterThread(const OutputSettings& settings, const InputInfo& input, const Backend& backend,
                           OutputFiles& files, const Log& log, std::stop_token hurry)
    : settings_(settings), files_(files), hurry_(std::move(hurry)) {
    if (settings.pictures) {
        backend_ = backend.fork();
        pictures_ = make_picture_sink({*settings.pictures, input, *backend_, files, log});
    }
    thread_ = std::jthread([this] { run(); });
}

WriterThread::~WriterThread() {
    queue_.close();
}

void WriterThread::finish() {
    queue_.close();
    thread_.join();
    failure_.rethrow();
}

void WriterThread::run() {
    // One output's failure must not keep the others from being completed.
    failure_.attempt([&] {
        try {
            write_frames();
        } catch (const Interrupted&) {
            files_.keep();  // Nothing has failed, and the summary is still due.
            throw;
        }
    });
    queue_.close();
    if (pictures_) failure_.attempt([&] { pictures_->finish(hurry_); });
    for (ResultFile& result : results_) failure_.attempt([&] { result.file.close(); });
    if (!files_.are_kept()) files_.remove_all();
}

void WriterThread::write_frames() {
    while (!queue_.exhausted()) {
        auto frame = queue_.pop(std::chrono::seconds(1));
        if (!frame) continue;
        const TraceRange range("write");
        const bool is_first = !files_.are_kept();
        if (is_first) files_.begin(hurry_);
        // Pictures go first: if no encoder opens, no earlier results have been replaced.
        if (pictures_) pictures_->write(*frame);
        if (is_first) open_results();
        for (auto& [format, file] : results_) file.write(results::lines(format, *frame));
        files_.keep();
    }
}

void WriterThread::open_results() {
    for (const std::filesystem::path& path : settings_.results) {
        results_.push_back({results::format_of(path),
                            path == "-" ? RecordFile::standard_output(hurry_) : files_.create(path)});
        results_.back().file.write(results::header(results_.back().format));
    }
}

}  // namespace framelane
