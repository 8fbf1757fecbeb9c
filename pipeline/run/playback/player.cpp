#include "pipeline/run/playback/player.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/priority.hpp"

namespace framelane {

using namespace std::chrono_literals;

Player::Player(InputSettings input, ChainSetup setup, Controls controls, const Backend& backend, Log log,
               std::function<void()> on_change, OpenSoundDevice open_sound_device)
    : log_(std::move(log)),
      on_change_(std::move(on_change)),
      speaker_(open_sound_device ? std::make_unique<Speaker>(std::move(open_sound_device), log_) : nullptr),
      input_(std::move(input)),
      commands_{.setup = std::move(setup), .controls = std::move(controls), .since = Clock::now()},
      thread_([this, &backend] { run(backend); }) {}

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
        status_.busy = state_ == State::catching_up || is_applying_commands_ || commands_.since;
        status_.recording = recorder_ != nullptr;
        status_.streaming = recorder_ && recorder_->is_streaming();
    }
    on_change_();
}

Player::Status Player::status() const {
    const auto soundtrack = speaker_ ? speaker_->follower().soundtrack() : nullptr;
    const std::lock_guard lock(mutex_);
    Status status = status_;
    status.soundtrack = soundtrack;
    return status;
}

void Player::set_controls(const Controls& controls) {
    command([&] { commands_.controls = controls; });
}

void Player::set_chain(ChainSetup setup) {
    command([&] { commands_.setup = std::move(setup); });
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
            auto recorder = std::make_unique<Recorder>(output, files, info_for_recording(), *backend_, log_);
            recorder->add(shown_->for_output());
            finish(std::move(recorder));
        });
    });
}

void Player::record(OutputSettings output, OutputFiles files) {
    command([&] {
        commands_.tasks.emplace_back([this, output, files] {
            finish(std::move(recorder_));
            recorder_ = std::make_unique<Recorder>(output, files, info_for_recording(), *backend_, log_);
            if (shown_) record_shown_frame();
        });
    });
}

void Player::stop_recording() {
    command([&] { commands_.tasks.emplace_back([this] { finish(std::move(recorder_)); }); });
}

/// A recording follows seeks and steps, which sound cannot.
InputInfo Player::info_for_recording() const {
    InputInfo info = reader_->decoder().info();
    info.passthrough = nullptr;
    return info;
}

void Player::finish(std::unique_ptr<Recorder> recorder) const {
    if (!recorder) return;
    log_.warn_if_fails([&] {
        recorder->finish();
        log_.note(fmt::format("{} {} frame{} to {}", recorder->is_streaming() ? "Streamed" : "Saved",
                              recorder->frames(), recorder->frames() == 1 ? "" : "s", recorder->name()));
    });
}

void Player::run(const Backend& backend) {
    yield_to_the_window();
    try {
        backend_ = backend.fork();
        const auto on_refusal = [this](const std::string& reason) {
            publish([&] { status_.problem = reason; });
        };
        // A first chain that cannot run falls back on the empty one.
        runner_ = std::make_unique<ChainRunner>(
            *backend_, ChainSetup{}, ChainRunner::Listeners{log_, log_.warn, on_refusal}, Details::keep);
        // A file's sound is read apart, and all at once.
        input_.reads_side_streams = speaker_ && !is_picture_folder(input_) && !can_be_read_twice(input_);
        reader_ = std::make_unique<SeekableReader>(input_, backend, log_, stop_.get_token());
        publish([&] { status_.info = reader_->decoder().info(); });
    } catch (...) {
        stall();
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
    runner_->reset();
}

/// Goes on as the frames that are due and the controls say.
void Player::resume() {
    if (frames_due_ > 0)
        state_ = State::catching_up;
    else
        state_ = controls_.paused ? State::paused : State::playing;
}

/// Takes one small step, so that commands are seen soon.
void Player::take_turn() {
    if (std::optional<Commands> commands = await_commands()) apply_commands(std::move(*commands));
    if (stop_.stop_requested()) return;
    if (runner_->is_previewing() && !next_) adapt_to_analysis();
    if (runner_->is_counting() && state_ != State::catching_up)
        if (auto totals = runner_->count_ahead()) publish([&] { status_.totals = std::move(totals); });
    switch (state_) {
        case State::catching_up:
            if (make_frame_ready()) show_due_frame();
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
    const bool is_idle = (state_ == State::paused || state_ == State::stalled) && !runner_->is_counting();
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, stop_.get_token(), runner_->is_previewing() ? 50ms : 1h,
                   [&] { return commands_.since || !is_idle; });
    if (!commands_.since || !may_take(commands_)) return std::nullopt;
    return std::exchange(commands_, {});
}

/// A command's frame is shown before the next command is taken, or dragging would show nothing. If that takes
/// long, a new chain or place matters more.
bool Player::may_take(const Commands& commands) const {
    const bool supersedes =
        continuity_ != Continuity::continuous && commands.steps == 0 && Clock::now() > due_since_ + 400ms;
    return state_ != State::catching_up || supersedes || (!shown_ && commands.setup);
}

void Player::apply_commands(Commands commands) {
    is_applying_commands_ = true;
    const Inspection inspected = controls_.inspection;
    const bool was_paused = controls_.paused;
    if (commands.controls) controls_ = std::move(*commands.controls);
    if (commands.setup) reconfigure(std::move(*commands.setup));
    const bool has_moved = commands.seek ? reader_->seek(*commands.seek)
                                         : commands.steps < 0 && shown_ &&
                                               reader_->rewind(shown_->frame.source(), -commands.steps);
    if (has_moved) start_afresh();
    if (speaker_) speaker_->follower().set_volume(controls_.volume);
    if (speaker_ && (has_moved || (controls_.paused && !was_paused))) speaker_->follower().hush();
    frames_due_ += std::max(commands.steps, 0);
    // Looping may have been turned on at the end.
    const bool loops = !controls_.paused && controls_.loop && reader_->ended();
    if (state_ != State::stalled || commands.steps > 0 || loops) resume();
    if (commands.setup || commands.seek || commands.steps != 0) due_since_ = *commands.since;
    for (const auto& task : commands.tasks) log_.warn_if_fails(task);
    if (state_ != State::catching_up && shown_ && controls_.inspection != inspected)
        show(shown_->frame, *commands.since);
    is_applying_commands_ = false;
    publish([&] { status_.at_end &= state_ == State::stalled; });
}

std::vector<const Frame*> Player::frames_to_redo() const {
    std::vector<const Frame*> again;
    if (continuity_ == Continuity::continuous) again.push_back(&shown_->frame);
    if (ready_) again.push_back(&*ready_);
    return again;
}

void Player::reconfigure(ChainSetup setup) {
    publish([&] {
        status_.problem.clear();
        status_.totals.reset();
    });

    mutes_ = setup.review ? setup.review->edits.mutes : std::vector<review::Mute>{};
    pass_on_mutes();
    if (!runner_->reconfigure(std::move(setup), frames_to_redo())) return;

    is_stale_ = shown_ && runner_->engine().pictures_behind() > 0;
    restart_showing();
}

/// Unlike a new chain, it keeps the steps that have been asked for.
void Player::adapt_to_analysis() {
    const int due = frames_due_ + (continuity_ == Continuity::continuous ? 1 : 0);
    if (!runner_->adapt(next_.get(), frames_to_redo())) return;
    restart_showing();
    publish([&] { frames_due_ = std::max(due, 1); });
}

void Player::start_afresh() {
    runner_->reset();
    next_ = nullptr;
    continuity_ = Continuity::after_seek;
    preroll_end_ = 0;
    is_stale_ = false;
    restart_showing();
}

void Player::restart_showing() {
    ready_.reset();
    if (continuity_ == Continuity::continuous) continuity_ = Continuity::interrupted;
    frames_due_ = 1;
    resume();
}

void Player::stall() {
    state_ = State::stalled;
    is_applying_commands_ = false;
    frames_due_ = 0;
}

/// Returns whether `ready_` now holds a frame. If not, it has moved the engine or the input on a little.
bool Player::make_frame_ready() {
    const bool has_all = reader_->ended() && !next_;
    if (!ready_) ready_ = runner_->pop(has_all ? Wait::to_the_end : Wait::for_device);
    if (ready_ && ready_->source().index >= preroll_end_) return true;
    if (std::exchange(ready_, std::nullopt)) return false;
    if (!next_) next_ = reader_->take(20ms);
    if (next_ && continuity_ == Continuity::after_seek) {
        continuity_ = Continuity::interrupted;
        if (go_back_for_preroll()) return false;
    }
    if (next_)
        feed_engine();
    else if (reader_->ended() && runner_->engine().is_empty())
        reach_end();
    return false;
}

/// A seek by time finds its frame first, so only now can earlier ones be counted.
bool Player::go_back_for_preroll() {
    const auto count = static_cast<int>(std::min<int64_t>(runner_->engine().pictures_behind(),
                                                          next_->index - std::max<int64_t>(first_index_, 0)));
    if (count <= 0 || !reader_->rewind(*next_, count)) return false;
    preroll_end_ = std::exchange(next_, nullptr)->index;
    return true;
}

void Player::feed_engine() {
    if (runner_->should_wait_for(next_->index, state_ == State::playing))
        return std::this_thread::sleep_for(5ms);
    adapt_to_analysis();
    runner_->push(std::exchange(next_, nullptr));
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
        frames_due_ = 0;  // The last frame stays for its time.
        resume();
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
        const std::chrono::duration<double> gap(
            continuity_ == Continuity::continuous ? frame.source().time - last.time : last.duration);
        if (speaker_ && continuity_ == Continuity::continuous)
            speaker_->follower().expect(frame.source().time);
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

void Player::show_due_frame() {
    --frames_due_;
    // Playing goes on from now, unless the frame on screen has only been processed again.
    if (!shown_ || ready_->source().index != shown_->frame.source().index) shown_at_ = Clock::now();
    // A new chain shows at once, from what stages remember. Once the slider rests, the frame is made
    // properly.
    const bool is_remade = is_stale_ && frames_due_ == 0 && controls_.paused &&
                           reader_->decoder().info().is_seekable() && !is_superseded();
    if (is_remade) frames_due_ = 1;  // So that it stays busy.
    resume();
    show_ready_frame(due_since_);
    if (is_remade && reader_->rewind(shown_->frame.source(), 0)) start_afresh();
}

bool Player::is_superseded() const {
    const std::lock_guard lock(mutex_);
    return commands_.setup || commands_.seek;
}

void Player::show_ready_frame(Clock::time_point wanted_since) {
    const bool is_new = !shown_ || ready_->source().index != shown_->frame.source().index;
    continuity_ = Continuity::continuous;
    is_stale_ &= controls_.paused;
    const bool is_first = first_index_ < 0;
    if (is_first) first_index_ = ready_->source().index;

    show(*std::exchange(ready_, std::nullopt), wanted_since);
    if (speaker_ && is_first) {
        pass_on_mutes();
        speaker_->begin(input_, reader_->decoder().info(), shown_->frame.source().lead);
    }
    if (speaker_ && is_new) let_hear(shown_->frame.source());
    if (recorder_ && is_new) record_shown_frame();
}

void Player::pass_on_mutes() {
    if (speaker_ && shown_)
        speaker_->follower().set_mutes(review::stretches_of(mutes_, shown_->frame.source().lead));
}

void Player::let_hear(const SourceFrame& frame) {
    if (controls_.paused)
        speaker_->follower().play_once(frame, Clock::now());
    else
        speaker_->follower().play(frame, frame.is_live ? 1 : controls_.speed, Clock::now());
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
        status_.is_replayed = runner_->is_replaying();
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
