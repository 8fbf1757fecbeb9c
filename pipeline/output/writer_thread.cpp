#include "pipeline/output/writer_thread.hpp"

#include "kernels/error.hpp"
#include "kernels/trace.hpp"

namespace framelane {

WriterThread::WriterThread(const OutputSettings& settings, const InputInfo& input, const Backend& backend,
                           OutputFiles& files, const Log& log, std::stop_token hurry, RunFacts run)
    : files_(files), hurry_(std::move(hurry)), run_(std::move(run)) {
    // Pictures go first: if no encoder opens, no earlier results have been replaced.
    for (const bool pictures : {true, false})
        for (const SinkSettings& sink : settings.sinks) {
            if ((sink.content == Content::pictures) != pictures) continue;
            sinks_.push_back(
                sink_type_for(sink).make({sink, input, backend, files, log, run_, commons_, hurry_}));
            names_.push_back(sink.name());
        }
    thread_ = std::jthread([this] { this->run(); });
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
        auto next = queue_.pop(std::chrono::seconds(1));
        if (!next) {
            for (const auto& sink : sinks_) sink->idle();
        } else if (auto* frame = std::get_if<Frame>(&*next)) {
            write_frame(*frame);
        } else {
            pass_on(std::get<SceneEvent>(*next));
        }
    }
}

void WriterThread::write_frame(Frame& frame) {
    const TraceRange range("write");
    const auto pass_on_events = [&] {
        for (const SceneEvent& event : frame.events) pass_on(event);
    };
    // Events do not wait for an encoder, once their files are there.
    const bool is_first = !files_.are_kept();
    if (is_first)
        files_.begin(hurry_);
    else
        pass_on_events();
    for (const auto& sink : sinks_) sink->write(frame);
    if (is_first) pass_on_events();
    files_.keep();
}

void WriterThread::pass_on(const SceneEvent& event) const {
    for (const auto& sink : sinks_) sink->record(event);
}

std::map<std::string, int64_t> WriterThread::undelivered() const {
    std::map<std::string, int64_t> counts;
    for (size_t i = 0; i < sinks_.size(); ++i)
        if (const int64_t count = sinks_[i]->undelivered(); count > 0) counts[names_[i]] += count;
    return counts;
}

}  // namespace framelane
