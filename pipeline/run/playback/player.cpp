#include "pipeline/run/playback/player.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/run/playback/priority.hpp"

namespace framelane {

using namespace std::chrono_literals;

Player::Player(InputSettings input, Chain chain, Controls controls, const Backend& backend, Log log,
               std::function<void()> on_change)
    : log_(std::move(log)),
      on_change_(std::move(on_change)),
      commands_{.chain = std::move(chain), .controls = std::move(controls), .since = Clock::now()},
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
        status_.busy = owed_ > 0 || commands_.since;
        status_.recording = recorder_ != nullptr;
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

void Player::set_chain(Chain chain) {
    command([&] { commands_.chain = std::move(chain); });
}

void Player::seek(double time) {
    command([&] {
        commands_.seek = time;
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
            recorder->add(shown_->view);
            finish(std::move(recorder));
        });
    });
}

void Player::record(OutputSettings output, OutputFiles files) {
    command([&] {
        commands_.tasks.emplace_back([this, output, files] {
            finish(std::move(recorder_));
            recorder_ = std::make_unique<Recorder>(output, files, reader_->decoder().info(), *backend_, log_);
            if (shown_) recorder_->add(shown_->view);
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
        log_.note(fmt::format("Saved {} frame{} to {}", recorder->frames(),
                              recorder->frames() == 1 ? "" : "s", recorder->path().string()));
    });
}

void Player::run(InputSettings input, const Backend& backend) {
    yield_to_the_window();
    try {
        backend_ = backend.fork();
        // The empty chain is what a first chain that cannot run falls back on, so that there is a picture.
        const auto on_refusal = [this](const std::string& reason) {
            publish([&] { status_.problem = reason; });
        };
        engine_ = std::make_unique<Engine>(*backend_, Chain{}, Details::keep, on_refusal);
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
    const bool is_idle = state() == State::paused || state() == State::stalled;
    std::unique_lock lock(mutex_);
    wake_.wait(lock, stop_.get_token(), [&] { return commands_.since || !is_idle; });
    if (!commands_.since || !may_take(commands_)) return std::nullopt;
    return std::exchange(commands_, {});
}

/// A command's frame is shown before the next command is taken, or dragging would show nothing. If that takes
/// long, a new chain or place matters more.
bool Player::may_take(const Commands& commands) const {
    const bool supersedes = !continues_ && commands.steps == 0 && Clock::now() > owed_since_ + 400ms;
    return state() != State::catching_up || supersedes || (!shown_ && commands.chain);
}

void Player::obey(Commands commands) {
    const Inspection inspected = controls_.inspection;
    if (commands.controls) controls_ = std::move(*commands.controls);
    if (commands.chain) edit(std::move(*commands.chain));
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
    if (commands.chain || commands.seek || commands.steps != 0) owed_since_ = *commands.since;
    for (const auto& task : commands.tasks) log_.warn_if_fails(task);
    if (state() != State::catching_up && shown_ && controls_.inspection != inspected)
        show(shown_->frame, *commands.since);
    publish([&] { status_.at_end &= stalled_; });
}

void Player::edit(Chain chain) {
    publish([&] { status_.problem.clear(); });
    std::vector<const Frame*> again;
    if (continues_) again.push_back(&shown_->frame);
    if (ready_) again.push_back(&*ready_);
    if (!engine_->edit(std::move(chain), again)) return;
    review_.restart();
    owe_a_new_frame();
}

void Player::start_afresh() {
    engine_->reset();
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
    owed_ = 0;
}

/// Returns whether `ready_` now holds a frame. If not, it has moved the engine or the input on a little.
bool Player::make_frame_ready() {
    if (!ready_) ready_ = engine_->pop(reader_->ended() ? Wait::to_the_end : Wait::for_device);
    if (ready_) return true;
    if (SourcePointer source = reader_->take(20ms))
        engine_->push(std::move(source));
    else if (reader_->ended() && engine_->is_empty())
        reach_end();
    return false;
}

void Player::reach_end() {
    std::exception_ptr failure;
    try {
        reader_->decoder().rethrow_failure();
    } catch (...) {
        failure = std::current_exception();
    }
    const bool is_still = !shown_ || shown_->frame.source().index == first_index_;
    if (controls_.loop && !controls_.paused && !failure && !is_still && reader_->seek(0)) {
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
    show_ready_frame(owed_since_);
}

void Player::show_ready_frame(Clock::time_point wanted_since) {
    const bool is_new = !shown_ || ready_->source().index != shown_->frame.source().index;
    continues_ = true;
    if (first_index_ < 0) first_index_ = ready_->source().index;
    review_.add(*engine_, ready_->source());
    show(*std::exchange(ready_, std::nullopt), wanted_since);
    if (recorder_ && is_new && !recorder_->add(shown_->view)) finish(std::move(recorder_));
}

void Player::show(Frame frame, Clock::time_point wanted_since) {
    const bool is_new = !shown_ || frame.source_pointer() != shown_->frame.source_pointer();
    ShownFrame shown = inspect(*backend_, std::move(frame), controls_.inspection);
    shown.wanted_since = wanted_since;
    shown_ = std::make_shared<const ShownFrame>(std::move(shown));
    publish([&] {
        status_.shown = shown_;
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
