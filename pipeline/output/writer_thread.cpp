#include "pipeline/output/writer_thread.hpp"

#include "kernels/error.hpp"
#include "kernels/trace.hpp"

namespace framelane {

WriterThread::WriterThread(const OutputSettings& settings, const InputInfo& input, const Backend& backend,
                           OutputFiles& files, const Log& log, std::stop_token hurry)
    : files_(files), hurry_(std::move(hurry)) {
    // Pictures go first: if no encoder opens, no earlier results have been replaced.
    for (const Content content : {Content::pictures, Content::results})
        for (const SinkSettings& sink : settings.sinks)
            if (sink.content == content)
                sinks_.push_back(sink_type_for(sink).make({sink, input, backend, files, log}));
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
    for (const auto& sink : sinks_) failure_.attempt([&] { sink->finish(hurry_); });
    if (!files_.are_kept()) files_.remove_all();
}

void WriterThread::write_frames() {
    while (!queue_.exhausted()) {
        auto frame = queue_.pop(std::chrono::seconds(1));
        if (!frame) continue;
        const TraceRange range("write");
        if (!files_.are_kept()) files_.begin(hurry_);
        for (const auto& sink : sinks_) sink->write(*frame);
        files_.keep();
    }
}

}  // namespace framelane
