#include "pipeline/run/playback/player.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/priority.hpp"

namespace framelane {

using namespace std::chrono_literals;

Player::Player(InputSettings input, Plan plan, Controls controls, const Backend& backend, Log log,
               std::function<void()> on_change)
    : log_(std::move(log)),
      on_change_(std::move(on_change)),
      commands_{.plan = std::move(plan), .controls = std::move(controls), .since = Clock::now()},
      thread_([this, &backend, input = std::move(input)] { run(input, backend); }) {}

Player::~Player() {
    stop_.request_stop();
}

template <class Change>
void Player::command(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    if (!commands_.since) commands_.since = Clock::now();
    status_.busy = true;
    wake_.notify_one();
}

template <class Change>
void Player::publish(Change change) {
    {
        const std::lock_guard lock(mutex_);
        change();
        status_.busy = owed_ > 0 || is_obeying_ || commands_.since;
        status_.recording = recorder_ != nullptr;
        status_.streaming = recorder_ && recorder_->is_streaming();
    }
    on_change_();
}

Player::Status Player::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void Player::set_controls(const Controls& controls) {
    command([&] { commands_.controls = controls; });
}

void Player::set_plan(Plan plan) {
    command([&] { commands_.plan = std::move(plan); });
}

void Player::seek(SeekTarget target) {
    command([&] {
        commands_.seek = target;
        commands_.steps = 0;
    });
}

void Player::step(int frames) {
    command([&] { commands_.steps += frames; });
}

void Player::snapshot(OutputSettings output, OutputFiles files) {
    command([&] {
        commands_.tasks.emplace_back([this, output, files] {
            if (!shown_) throw Error("there is no frame to save yet");
            auto recorder =
                std::make_unique<Recorder>(output, files, reader_->decoder().info(), *backend_, log_);
            recorder->add(shown_->for_output());
            finish(std::move(recorder));
        });
    });
}

void Player::record(OutputSettings output, OutputFiles files) {
    command([&] {
        commands_.tasks.emplace_back([this, output, files] {
            finish(std::move(recorder_));
            recorder_ = std::make_unique<Recorder>(output, files, reader_->decoder().info(), *backend_, log_);
            if (shown_) record_shown_frame();
        });
    });
}

void Player::stop_recording() {
    command([&] { commands_.tasks.emplace_back([this] { finish(std::move(recorder_)); }); });
}

void Player::finish(std::unique_ptr<Recorder> recorder) const {
    if (!recorder) return;
    log_.warn_if_fails([&] {
        recorder->finish();
        log_.note(fmt::format("{} {} frame{} to {}", recorder->is_streaming() ? "Streamed" : "Saved",
                              recorder->frames(), recorder->frames() == 1 ? "" : "s", recorder->name()));
    });
}

void Player::run(InputSettings input, const Backend& backend) {
    yield_to_the_window();
    try {
        backend_ = backend.fork();
        const auto on_refusal = [this](const std::string& reason) {
            publish([&] { status_.problem = reason; });
        };
        engine_ = std::make_unique<ViewerEngine>(*backend_, on_refusal);
        reader_ = std::make_unique<SeekableReader>(std::move(input), backend, log_, stop_.get_token());
        publish([&] { status_.info = reader_->decoder().info(); });
    } catch (...) {
        owed_ = 0;
        return publish([&] { status_.failure = std::current_exception(); });
    }
    while (!stop_.stop_requested()) {
        try {
            take_turn();
        } catch (const std::exception& error) {
            stall();
            publish([&] { status_.problem = error.what(); });
        }
    }
    finish(std::move(recorder_));
    engine_->reset();
}

Player::State Player::state() const {
    if (stalled_) return State::stalled;
    if (owed_ > 0) return State::catching_up;
    return controls_.paused ? State::paused : State::playing;
}

/// Takes one small step, so that commands are seen soon.
void Player::take_turn() {
    if (std::optional<Commands> commands = await_commands()) obey(std::move(*commands));
    if (stop_.stop_requested()) return;
    if (engine_->is_previewing() && !next_) adapt_to_analysis();
    if (is_counting_ && state() != State::catching_up) count_ahead();
    switch (state()) {
        case State::catching_up:
            if (make_frame_ready()) show_owed_frame();
            break;
        case State::playing:
            if (make_frame_ready() && wait_until_due(*ready_))
                show_ready_frame(reader_->decoder().info().live ? ready_->source().decoded_at : shown_at_);
            break;
        case State::paused:
        case State::stalled: break;
    }
}

/// Waits only if there is nothing else to do.
std::optional<Player::Commands> Player::await_commands() {
    const bool is_idle = (state() == State::paused || state() == State::stalled) && !is_counting_;
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, stop_.get_token(), engine_->is_previewing() ? 50ms : 1h,
                   [&] { return commands_.since || !is_idle; });
    if (!commands_.since || !may_take(commands_)) return std::nullopt;
    return std::exchange(commands_, {});
}

/// A command's frame is shown before the next command is taken, or dragging would show nothing. If that takes
/// long, a new chain or place matters more.
bool Player::may_take(const Commands& commands) const {
    const bool supersedes = !continues_ && commands.steps == 0 && Clock::now() > owed_since_ + 400ms;
    return state() != State::catching_up || supersedes || (!shown_ && commands.plan);
}

void Player::obey(Commands commands) {
    is_obeying_ = true;
    const Inspection inspected = controls_.inspection;
    if (commands.controls) controls_ = std::move(*commands.controls);
    if (commands.plan) reconfigure(std::move(*commands.plan));
    const bool has_moved = commands.seek ? reader_->seek(*commands.seek)
                                         : commands.steps < 0 && shown_ &&
                                               reader_->rewind(shown_->frame.source(), -commands.steps);
    if (has_moved) start_afresh();
    if (commands.steps > 0) {
        owed_ += commands.steps;
        stalled_ = false;
    }
    // Looping may have been turned on at the end.
    if (!controls_.paused && controls_.loop && reader_->ended()) stalled_ = false;
    if (commands.plan || commands.seek || commands.steps != 0) owed_since_ = *commands.since;
    for (const auto& task : commands.tasks) log_.warn_if_fails(task);
    if (state() != State::catching_up && shown_ && controls_.inspection != inspected)
        show(shown_->frame, *commands.since);
    is_obeying_ = false;
    publish([&] { status_.at_end &= stalled_; });
}

std::vector<const Frame*> Player::frames_to_redo() const {
    std::vector<const Frame*> again;
    if (continues_) again.push_back(&shown_->frame);
    if (ready_) again.push_back(&*ready_);
    return again;
}

void Player::reconfigure(Plan plan) {
    publish([&] {
        status_.problem.clear();
        status_.totals.reset();
    });
    is_counting_ = true;
    if (!engine_->reconfigure(std::move(plan), frames_to_redo())) return;
    diagnostics_.restart();
    is_stale_ = shown_ && engine_->engine().pictures_behind() > 0;
    owe_a_new_frame();
}

/// Unlike a new chain, it leaves the steps owed that have been asked for.
void Player::adapt_to_analysis() {
    const int owed = owed_ + (continues_ ? 1 : 0);
    if (!engine_->adapt(next_.get(), frames_to_redo())) return;
    owe_a_new_frame();
    publish([&] { owed_ = std::max(owed, 1); });
}

void Player::count_ahead() {
    is_counting_ = false;  // In case a stage fails.
    is_counting_ = engine_->count_ahead();
    if (is_counting_) return;
    std::optional<std::vector<Report>> totals = engine_->totals();
    publish([&] { status_.totals = std::move(totals); });
}

void Player::start_afresh() {
    engine_->reset();
    next_ = nullptr;
    needs_lead_in_ = true;
    lead_in_end_ = 0;
    is_stale_ = false;
    owe_a_new_frame();
}

void Player::owe_a_new_frame() {
    ready_.reset();
    stalled_ = false;
    continues_ = false;
    owed_ = 1;
}

void Player::stall() {
    stalled_ = true;
    is_obeying_ = false;
    owed_ = 0;
}

/// Returns whether `ready_` now holds a frame. If not, it has moved the engine or the input on a little.
bool Player::make_frame_ready() {
    const bool has_all = reader_->ended() && !next_;
    if (!ready_) ready_ = engine_->pop(has_all ? Wait::to_the_end : Wait::for_device);
    if (ready_ && ready_->source().index >= lead_in_end_) return true;
    if (std::exchange(ready_, std::nullopt)) return false;
    if (!next_) next_ = reader_->take(20ms);
    if (next_ && std::exchange(needs_lead_in_, false) && go_back_for_lead_in()) return false;
    if (next_)
        feed_engine();
    else if (reader_->ended() && engine_->engine().is_empty())
        reach_end();
    return false;
}

/// A seek by time finds its frame first, so only now can earlier ones be counted.
bool Player::go_back_for_lead_in() {
    const auto count = static_cast<int>(std::min<int64_t>(engine_->engine().pictures_behind(),
                                                          next_->index - std::max<int64_t>(first_index_, 0)));
    if (count <= 0 || !reader_->rewind(*next_, count)) return false;
    lead_in_end_ = std::exchange(next_, nullptr)->index;
    return true;
}

void Player::feed_engine() {
    if (engine_->should_wait_for(next_->index, state() == State::playing))
        return std::this_thread::sleep_for(5ms);
    adapt_to_analysis();
    engine_->push(std::exchange(next_, nullptr));
}

void Player::reach_end() {
    std::exception_ptr failure;
    try {
        reader_->decoder().rethrow_failure();
    } catch (...) {
        failure = std::current_exception();
    }
    const bool is_still = !shown_ || shown_->frame.source().index == first_index_;
    if (controls_.loop && !controls_.paused && !failure && !is_still && reader_->seek({})) {
        start_afresh();
        owed_ = 0;  // The last frame stays for its time.
        return;
    }
    stall();
    publish([&] {
        status_.failure = failure;
        status_.at_end = true;
    });
}

/// Returns false if a command came first.
bool Player::wait_until_due(const Frame& frame) {
    Clock::time_point due = Clock::now();
    if (!reader_->decoder().info().live) {
        const SourceFrame& last = shown_->frame.source();
        const std::chrono::duration<double> gap(continues_ ? frame.source().time - last.time : last.duration);
        // A late frame may be made up for, but not by racing through many.
        due = std::max(shown_at_ + std::chrono::duration_cast<Clock::duration>(gap / controls_.speed),
                       due - 50ms);
        std::unique_lock lock(mutex_);
        const auto interrupted = [&] {
            return commands_.since && (commands_.controls.value_or(controls_).paused || Clock::now() < due);
        };
        if (wake_.wait_until(lock, stop_.get_token(), due, interrupted)) return false;
    }
    shown_at_ = due;
    return true;
}

void Player::show_owed_frame() {
    --owed_;
    // Playing goes on from now, unless the frame on screen has only been processed again.
    if (!shown_ || ready_->source().index != shown_->frame.source().index) shown_at_ = Clock::now();
    // A new chain shows at once, from what stages remember. Once the slider rests, the frame is made
    // properly.
    const bool is_remade = is_stale_ && owed_ == 0 && controls_.paused &&
                           reader_->decoder().info().is_seekable() && !is_superseded();
    if (is_remade) owed_ = 1;  // So that it stays busy.
    show_ready_frame(owed_since_);
    if (is_remade && reader_->rewind(shown_->frame.source(), 0)) start_afresh();
}

bool Player::is_superseded() const {
    const std::lock_guard lock(mutex_);
    return commands_.plan || commands_.seek;
}

void Player::show_ready_frame(Clock::time_point wanted_since) {
    const bool is_new = !shown_ || ready_->source().index != shown_->frame.source().index;
    continues_ = true;
    is_stale_ &= controls_.paused;
    if (first_index_ < 0) first_index_ = ready_->source().index;
    diagnostics_.add(engine_->engine(), ready_->source());
    show(*std::exchange(ready_, std::nullopt), wanted_since);
    if (recorder_ && is_new) record_shown_frame();
}

/// A stream always gets the end of the chain, since its audience did not ask to look inside.
void Player::record_shown_frame() {
    if (!recorder_->add(recorder_->is_streaming() ? shown_->frame : shown_->for_output()))
        finish(std::move(recorder_));
}

void Player::show(Frame frame, Clock::time_point wanted_since) {
    const bool is_new = !shown_ || frame.source_pointer() != shown_->frame.source_pointer();
    ShownFrame shown = inspect(*backend_, std::move(frame), controls_.inspection);
    shown.wanted_since = wanted_since;
    shown_ = std::make_shared<const ShownFrame>(std::move(shown));
    publish([&] {
        status_.shown = shown_;
        status_.is_replayed = engine_->is_replaying();
        status_.played += is_new ? 1 : 0;
        status_.decoded = reader_->decoder().decoded();
        status_.dropped = reader_->decoder().dropped();
        if (is_new) {
            status_.failure = nullptr;
            status_.at_end = false;
        }
    });
}

}  // namespace framelane
