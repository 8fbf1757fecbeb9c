#include "pipeline/output/writer_thread.hpp"

#include <utility>
#include "kernels/error.hpp"
#include "kernels/trace.hpp"
#include "pipeline/output/disk_wait.hpp"
#include "pipeline/output/journal/journal.hpp"
#include "pipeline/output/shared_outputs.hpp"

namespace framelane {

WriterThread::WriterThread(OutputSettings settings, const InputInfo& input, const Backend& backend,
                           OutputFiles& files, Log log, std::stop_token abort_token, RunInfo run,
                           std::vector<review::Mute> mutes)
    : settings_(std::move(settings)),
      log_(std::move(log)),
      files_(files),
      abort_token_(std::move(abort_token)),
      run_(std::move(run)),
      gate_(input, std::move(mutes), log_) {
    run_.has_clips = settings_.has(Content::clips);
    run_.has_snapshots = settings_.has(Content::snapshots);
    for (const SinkSettings& sink : settings_.sinks) outputs_.push_back({&sink});
    // Pictures go first: if no encoder opens, no earlier results have been replaced. Receivers go last, so
    // that the files have whatever was given out.
    std::ranges::stable_sort(outputs_, {}, [](const Output& output) {
        const SinkSettings& sink = *output.settings;
        return sink.shows_pictures() ? 0 : is_address(sink.path) || sink.is_pipe() ? 2 : 1;
    });
    for (Output& output : outputs_)
        output.sink = sink_type_for(*output.settings)
                          .make({*output.settings, gate_.input(), gate_, backend, files, log_, run_,
                                 shared_state_, abort_token_});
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
    failure_.attempt([&] { gate_.finish(); });
    for (const Output& output : outputs_) failure_.attempt([&] { output.sink->finish(abort_token_); });
    if (journal_ && !failure_) failure_.attempt([&] { journal_->checkpoint(); });
    if (!files_.are_kept()) files_.remove_all();
}

void WriterThread::write_frames() {
    while (!queue_.exhausted()) {
        auto next = queue_.pop(std::chrono::seconds(1));
        if (!next) {
            if (!has_opened_journal_) continue;
            if (journal_) journal_->idle();
            for (Output& output : outputs_) call(output, [](Sink& sink) { sink.idle(); });
        } else if (auto* frame = std::get_if<Frame>(&*next)) {
            const TraceRange range("write");
            closing_events_ = closing_events_of(frame->counter_states);
            std::exchange(has_frame_, true) ? write_frame(*frame) : write_first_frame(*frame);
        } else {
            take_event(std::get<SceneEvent>(*next));
        }
    }
    for (const SceneEvent& event : closing_events_) pass_on(event);
}

void WriterThread::write_first_frame(Frame& frame) {
    files_.begin(abort_token_);
    gate_.pass(frame);
    for (Output& output : outputs_) {
        if (!output.settings->shows_pictures()) open_journal();
        call(output, [&](Sink& sink) { sink.write(frame); });
    }
    open_journal();
    if (journal_) {
        journal_->checkpoint();
        early_online_ = journal_->presence().online_at(frame.source());
    }
    if (early_online_) pass_on(*early_online_);
    for (const SceneEvent& event : frame.events) pass_on_with_evidence(event, &frame);
    files_.keep();
}

void WriterThread::write_frame(Frame& frame) {
    gate_.pass(frame);
    // Events do not wait for a video's encoder, once their files are there.
    for (const SceneEvent& event : frame.events) pass_on_with_evidence(event, &frame);
    for (Output& output : outputs_) call(output, [&](Sink& sink) { sink.write(frame); });
    if (journal_) journal_->add(frame);
}

void WriterThread::take_event(const SceneEvent& event) {
    if (has_frame_) return pass_on_with_evidence(event, nullptr);
    if (event.type == SceneEvent::Type::online) {
        early_online_ = event;
        return;
    }
    // The camera is absent from the start.
    files_.begin(abort_token_);
    open_journal();
    if (!journal_ || !journal_->presence().is_offline()) pass_on(event);
    files_.keep();
}

void WriterThread::open_journal() {
    if (std::exchange(has_opened_journal_, true)) return;
    std::vector<Journal::Client> clients;
    for (const Output& output : outputs_)
        if (auto* sink = dynamic_cast<Journaled*>(output.sink.get());
            sink != nullptr && !output.settings->is_pipe())
            clients.push_back({output.settings, sink});
    const InputInfo& input = gate_.input();
    if (!input.live || clients.empty()) return Journal::discard(clients, input.name);
    // Another input may just have made the shared files. Ours are kept already if the camera was absent.
    const bool had_files = files_.has_earlier_files() || files_.are_kept() || run_.is_site_camera ||
                           (run_.shared && run_.shared->has_earlier_files());
    journal_ = std::make_unique<Journal>(std::move(clients), input.name, files_, had_files, log_);
    files_.keep();
    for (const SceneEvent& event : journal_->presence().closing_events()) pass_on(event);
}

void WriterThread::pass_on(const SceneEvent& event) {
    if (journal_) journal_->add(event);
    for (Output& output : outputs_) call(output, [&](Sink& sink) { sink.record(event); });
}

void WriterThread::pass_on_with_evidence(SceneEvent event, Frame* frame) {
    event.is_redacted = gate_.is_hiding();
    for (Output& output : outputs_)
        if (output.settings->is_evidence())
            call(output, [&](Sink& sink) { sink.attach_evidence(event, frame); });
    pass_on(event);
}

void WriterThread::call(Output& output, const std::function<void(Sink&)>& work) {
    // A report meets the disk only twice a minute.
    constexpr std::chrono::seconds sure_after(40);
    const auto now = std::chrono::steady_clock::now;
    try {
        work(*output.sink);
        if (!output.disk_full_at || now() - *output.disk_full_at < sure_after) return;
        output.disk_full_at.reset();
        log_.warn(output.settings->name() + " is being written again");
    } catch (const DiskFull& error) {
        if (!waits_for_room(*output.settings, gate_.input())) throw;
        if (!std::exchange(output.disk_full_at, now()))
            log_.warn(std::string(error.what()) + "; it waits for room, and the other outputs go on");
    }
}

std::map<std::string, int64_t> WriterThread::undelivered() const {
    std::map<std::string, int64_t> counts;
    for (const Output& output : outputs_)
        if (const int64_t count = output.sink->undelivered(); count > 0)
            counts[output.settings->name()] += count;
    return counts;
}

}  // namespace framelane
