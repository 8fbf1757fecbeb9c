#include "pipeline/player.hpp"

#include <utility>

namespace framelane {

using namespace std::chrono_literals;

Player::Player(media::InputSettings input, const Chain& chain, const Backend& backend, Log log,
               std::function<void()> on_change)
    : input_(std::move(input)),
      log_(std::move(log)),
      on_change_(std::move(on_change)),
      backend_(backend.fork()),
      engine_(*backend_, chain, [this](const std::string& reason) { set_problem(reason); }),
      decoder_(std::make_unique<media::DecodeThread>(input_, backend, log_, stop_.get_token())),
      info_(decoder_->info()),
      thread_([this] { run(); }) {}

Player::~Player() {
    stop_.request_stop();
}

Player::Status Player::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void Player::set_chain(Chain chain) {
    const std::lock_guard lock(mutex_);
    edited_ = std::move(chain);
    wake_.notify_one();
}

void Player::set_paused(bool paused) {
    const std::lock_guard lock(mutex_);
    status_.paused = paused;
    wake_.notify_one();
}

void Player::run() {
    while (!stop_.stop_requested()) {
        try {
            take_turn();
        } catch (const std::exception& error) {
            stalled_ = true, redoing_ = false;
            set_problem(error.what());
        }
    }
}

void Player::take_turn() {
    std::unique_lock lock(mutex_);
    const auto has_work = [&] {
        return edited_ || redoing_ || (!stalled_ && (!status_.paused || !status_.shown));
    };
    if (!wake_.wait(lock, stop_.get_token(), has_work)) return;
    // An edit's frame is shown before the next edit is taken, or dragging a slider would show nothing.
    std::optional<Chain> chain = redoing_ ? std::nullopt : std::exchange(edited_, std::nullopt);
    lock.unlock();

    if (chain) edit(std::move(*chain));
    if (!ready_) ready_ = next_frame();
    if (ready_ && (redoing_ || wait_until_due(*ready_))) show(*std::exchange(ready_, std::nullopt));
}

void Player::edit(Chain chain) {
    set_problem("");
    const std::shared_ptr<const ShownFrame> shown = status().shown;
    std::vector<const Frame*> again;
    if (shown && shown_is_current_) again.push_back(&shown->frame);
    if (ready_) again.push_back(&*ready_);
    if (!engine_.try_chain(std::move(chain), again)) return;
    ready_.reset();
    stalled_ = false;
    redoing_ = shown && shown_is_current_;
}

std::optional<Frame> Player::next_frame() {
    if (auto frame = engine_.pop(decoder_->ended() ? Wait::to_the_end : Wait::for_device)) return frame;
    if (SourcePointer source = decoder_->take(20ms))
        engine_.push(std::move(source));
    else if (decoder_->ended() && engine_.is_empty())
        start_again();
    return std::nullopt;
}

void Player::start_again() {
    decoder_->rethrow_failure();
    stalled_ = !info_.repeatable || frames_this_pass_ < 2;
    if (stalled_) return;
    engine_.reset();
    decoder_ = std::make_unique<media::DecodeThread>(input_, *backend_, Log{}, stop_.get_token());
    shown_is_current_ = false;
    frames_this_pass_ = 0;
}

/// Returns false if a command came first.
bool Player::wait_until_due(const Frame& frame) {
    std::unique_lock lock(mutex_);
    Clock::time_point due = Clock::now();
    if (status_.shown && !info_.live) {
        const SourceFrame& last = status_.shown->frame.source();
        const double gap = shown_is_current_ ? frame.source().time - last.time : last.duration;
        // A late frame may be made up for, but not by racing through many.
        due = std::max(
            shown_at_ + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(gap)),
            due - 30ms);
        const auto interrupted = [&] { return status_.paused || (edited_ && Clock::now() < due); };
        if (wake_.wait_until(lock, stop_.get_token(), due, interrupted)) return false;
    }
    shown_at_ = due;
    ++frames_this_pass_;
    return true;
}

void Player::show(Frame frame) {
    Picture rgba = to_rgba(*backend_, frame.picture(*backend_));
    backend_->finish();
    auto shown = std::make_shared<const ShownFrame>(ShownFrame{std::move(frame), std::move(rgba)});
    redoing_ = false, shown_is_current_ = true;
    {
        const std::lock_guard lock(mutex_);
        status_.shown = std::move(shown);
        status_.dropped = decoder_->dropped();
    }
    on_change_();
}

void Player::set_problem(const std::string& problem) {
    {
        const std::lock_guard lock(mutex_);
        status_.problem = problem;
    }
    on_change_();
}

}  // namespace framelane
