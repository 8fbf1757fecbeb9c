#include "pipeline/output/sound/sound_follower.hpp"

#include <utility>

namespace framelane {
namespace {

using namespace std::chrono_literals;

/// A splice takes one piece.
constexpr int64_t piece_length = 512;
/// In samples: how far the sound may stray from the picture, and how far a splice may be moved to fit.
constexpr int64_t most_stray = sound_rate * 12 / 1000, search_reach = sound_rate * 5 / 1000;
/// The sound goes on for this many seconds while a frame is overdue.
constexpr double grace = 0.1;

}  // namespace

void SoundFollower::set_soundtrack(std::shared_ptr<const Soundtrack> soundtrack) {
    const std::lock_guard lock(mutex_);
    soundtrack_ = std::move(soundtrack);
}

std::shared_ptr<const Soundtrack> SoundFollower::soundtrack() const {
    const std::lock_guard lock(mutex_);
    return soundtrack_;
}

void SoundFollower::set_mutes(std::vector<review::MutedStretch> mutes) {
    const std::lock_guard lock(mutex_);
    mutes_ = std::move(mutes);
}

void SoundFollower::set_volume(double volume) {
    const std::lock_guard lock(mutex_);
    volume_ = volume;
}

void SoundFollower::play(const SourceFrame& frame, double speed, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    const std::optional<Played> last = std::exchange(last_, Played{frame.time, speed, now});
    Cue cue{frame.time, speed, now, {frame.time, frame.time + frame.duration + grace * speed}};
    const bool goes_on = cue_ && last && last->speed == speed && frame.time > last->time &&
                         frame.time < cue_->allowed.high + 1;
    if (goes_on) {
        // Frames come unevenly, and those of a stream far more so. The sound keeps to their mean.
        const double memory = frame.is_live ? 0.98 : 0.8;
        const double leeway = speed * (frame.is_live ? 0.2 : 0.02);
        cue.time += std::clamp(memory * (cue_->time_at(cue.at) - frame.time), -leeway, leeway);
        cue.allowed = {cue_->allowed.low, cue.allowed.high + (frame.is_live ? leeway : 0)};
        const double taken = std::chrono::duration<double>(now - last->at).count();
        slowness_ =
            std::lerp(slowness_, std::min(taken * speed / (frame.time - last->time), 4 * slowness_), 0.1);
        constexpr double clearly = 1.25;
        if (!frame.is_live && slowness_ > clearly) cue.pace /= slowness_;
    } else {
        slowness_ = 1;
    }
    cue_ = cue;
}

void SoundFollower::expect(double time) {
    const std::lock_guard lock(mutex_);
    if (cue_ && last_) cue_->allowed.high = std::max(cue_->allowed.high, time + grace * last_->speed);
}

void SoundFollower::play_once(const SourceFrame& frame, Clock::time_point now) {
    // The device has up to two buffers waiting already, and a shorter step would be only a click.
    constexpr auto run_up = 22ms;
    constexpr double shortest = 0.07;
    const std::lock_guard lock(mutex_);
    last_.reset();
    cue_ = {
        frame.time, 1, now + run_up, {frame.time, frame.time + std::clamp(frame.duration, shortest, 0.5)}};
}

void SoundFollower::hush() {
    const std::lock_guard lock(mutex_);
    last_.reset();
    cue_.reset();
}

void SoundFollower::render(std::span<StereoSample> samples, Clock::time_point heard_at) {
    const std::lock_guard lock(mutex_);
    for (int64_t done = 0; done < std::ssize(samples); done += piece_length)
        render_piece(samples.subspan(done, std::min(piece_length, std::ssize(samples) - done)),
                     heard_at + done * Clock::duration(1s) / sound_rate);
}

void SoundFollower::render_piece(std::span<StereoSample> samples, Clock::time_point heard_at) {
    const int64_t count = std::ssize(samples);
    const std::optional<int64_t> wanted = place_for(heard_at, count);
    const std::vector<StereoSample> going_on =
        place_ ? fetch(*place_, count) : std::vector<StereoSample>(count);
    const bool stays = wanted && place_ && std::abs(*wanted - *place_) <= most_stray;
    if (!stays) place_ = wanted && place_ ? likest_near(*wanted, going_on) : wanted;
    const std::vector<StereoSample> coming = stays    ? going_on
                                             : place_ ? fetch(*place_, count)
                                                      : std::vector<StereoSample>(count);
    for (int64_t i = 0; i < count; ++i) {
        const auto mixed = [&](int16_t from, int16_t to) {
            const double share = static_cast<double>(i + 1) / static_cast<double>(count);
            return static_cast<int16_t>(std::lround(volume_ * (from + share * (to - from))));
        };
        samples[i] = {mixed(going_on[i].left, coming[i].left), mixed(going_on[i].right, coming[i].right)};
    }
    if (place_) *place_ += count;
}

/// Nothing if there is to be silence.
std::optional<int64_t> SoundFollower::place_for(Clock::time_point heard_at, int64_t count) {
    if (!cue_ || !soundtrack_) return std::nullopt;
    const double time = cue_->time_at(heard_at);
    if (time + static_cast<double>(count) / sound_rate <= cue_->allowed.low || time >= cue_->allowed.high)
        return std::nullopt;
    const int64_t place = std::llround(time * sound_rate) - lag_;
    if (soundtrack_->extent() == Soundtrack::Extent::latest && !has_arrived(place, count))
        return std::nullopt;
    return place;
}

/// Sound that is late is waited for, and the wait is made up once it has been needless for a while.
bool SoundFollower::has_arrived(int64_t place, int64_t count) {
    constexpr int64_t most_lag = sound_rate, watch = int64_t{5} * sound_rate, reserve = sound_rate / 100;
    const int64_t spare = soundtrack_->end() - (place + 2 * count + most_stray);
    least_spare_ = std::min(least_spare_, spare);
    if (spare < 0) lag_ = std::min(lag_ + count, most_lag);
    samples_watched_ += count;
    if (samples_watched_ >= watch) {
        if (least_spare_ > 3 * reserve) lag_ = std::max<int64_t>(lag_ - least_spare_ + reserve, 0);
        least_spare_ = INT64_MAX;
        samples_watched_ = 0;
    }
    return spare >= 0;
}

int64_t SoundFollower::likest_near(int64_t place, std::span<const StereoSample> model) const {
    const std::vector<StereoSample> around =
        fetch(place - search_reach, std::ssize(model) + 2 * search_reach);
    std::pair<double, int64_t> best{0, 0};
    for (int64_t shift = -search_reach; shift <= search_reach; ++shift) {
        int64_t product = 0;
        int64_t energy = 1;
        for (int64_t i = 0; i < std::ssize(model); i += 2) {
            const StereoSample& sample = around[search_reach + shift + i];
            const int64_t level = sample.left + sample.right;
            product += level * (model[i].left + model[i].right);
            energy += level * level;
        }
        // Among places that are nearly as good, the nearest is taken.
        const double nearness = 1 - 0.1 * static_cast<double>(std::abs(shift)) / search_reach;
        const double likeness =
            nearness * static_cast<double>(product) / std::sqrt(static_cast<double>(energy));
        if (likeness > best.first) best = {likeness, shift};
    }
    return place + best.second;
}

/// Mutes come first, so that no splice lets anything of them through.
std::vector<StereoSample> SoundFollower::fetch(int64_t first, int64_t count) const {
    std::vector<StereoSample> samples(count);
    soundtrack_->read(first, samples);
    review::apply_mutes(mutes_, first, static_cast<int>(count), sound_rate, [&](int place, double level) {
        const auto sample = static_cast<int16_t>(std::lround(level * INT16_MAX));
        samples[place] = {sample, sample};
    });
    return samples;
}

}  // namespace framelane
