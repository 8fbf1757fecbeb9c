#include "pipeline/output/sound/soundtrack.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "kernels/error.hpp"
#include "pipeline/base/record_file.hpp"
#include "pipeline/base/user_folders.hpp"

namespace framelane {
namespace {

constexpr int64_t samples_per_peak = sound_rate / 100;
constexpr int64_t samples_of_a_stream = int64_t{30} * sound_rate;
/// A damaged timestamp must not ask for a waveform of years.
constexpr int64_t most_samples = int64_t{48} * 3600 * sound_rate;

FileDescriptor nameless_file() {
    std::error_code ignored;
    create_directories(cache_folder(), ignored);
    std::string name = cache_folder() / "sound-XXXXXX";
    FileDescriptor file(mkostemp(name.data(), O_CLOEXEC));
    if (!file) cannot_write(cache_folder(), errno);
    unlink(name.c_str());
    return file;
}

}  // namespace

Soundtrack::Soundtrack(int channels, Extent extent)
    : channels_(channels),
      extent_(extent),
      capacity_(extent == Extent::whole ? most_samples : samples_of_a_stream),
      file_(nameless_file()) {}

template <class Transfer>
void Soundtrack::for_pieces(int64_t first, int64_t count, Transfer transfer) const {
    for (int64_t done = 0; done < count;) {
        const int64_t place = (first + done) % capacity_;
        const int64_t length = std::min(count - done, capacity_ - place);
        transfer(place * channels_ * int64_t{sizeof(int16_t)}, done * channels_, length * channels_);
        done += length;
    }
}

void Soundtrack::store(int64_t first, std::span<const int16_t> samples) {
    for_pieces(first, std::ssize(samples) / channels_, [&](int64_t offset, int64_t place, int64_t count) {
        const std::span bytes = std::as_bytes(samples.subspan(place, count));
        if (const ssize_t written = pwrite(file_.get(), bytes.data(), bytes.size(), offset);
            written != std::ssize(bytes))
            cannot_write(cache_folder(), written < 0 ? errno : ENOSPC);
    });
}

void Soundtrack::add(int64_t first, std::span<const int16_t> samples) {
    const int64_t end = first + std::ssize(samples) / channels_;
    if (extent_ == Extent::whole) {
        if (end > capacity_) throw Error("it is longer than 48 hours");
        if (end > next_look_at_disk_) {
            constexpr uintmax_t to_spare = 1'000'000'000;
            if (space(cache_folder()).available < to_spare)
                throw Error(cache_folder().string() + " has less than 1 GB free");
            next_look_at_disk_ = end + int64_t{60} * sound_rate;
        }
        note_peaks(first, samples);
    } else if (const int64_t gap = std::min(first - end_, capacity_); gap > 0) {
        store(first - gap, std::vector<int16_t>(gap * channels_));
    }
    store(first, samples);
    end_ = end;
}

void Soundtrack::note_peaks(int64_t first, std::span<const int16_t> samples) {
    const std::lock_guard lock(mutex_);
    for (int64_t at = first; !samples.empty();) {
        const int64_t count =
            std::min(samples_per_peak - at % samples_per_peak, std::ssize(samples) / channels_);
        const auto [least, most] = std::ranges::minmax(samples.first(count * channels_));
        const auto place = static_cast<size_t>(at / samples_per_peak);
        peaks_.resize(std::max(peaks_.size(), place + 1));
        peaks_[place] = static_cast<uint16_t>(std::max({int{peaks_[place]}, -least, int{most}}));
        samples = samples.subspan(count * channels_);
        at += count;
    }
}

void Soundtrack::read(int64_t first, std::span<StereoSample> samples) const {
    std::ranges::fill(samples, StereoSample{});
    const int64_t end = end_;
    const int64_t from = std::max({first, end - capacity_, int64_t{0}});
    const int64_t count = std::min(first + std::ssize(samples), end) - from;
    if (count <= 0) return;
    std::vector<int16_t> stored(count * channels_);
    for_pieces(from, count, [&](int64_t offset, int64_t place, int64_t length) {
        // A part that cannot be read stays silent.
        std::ignore = pread(file_.get(), &stored[place], length * sizeof(int16_t), offset);
    });
    for (int64_t i = 0; i < count; ++i)
        samples[from - first + i] = {stored[i * channels_], stored[(i + 1) * channels_ - 1]};
}

std::vector<float> Soundtrack::waveform(Range seconds, int count) const {
    const std::lock_guard lock(mutex_);
    const auto place_of = [&](int part) {
        const double time = std::lerp(seconds.low, seconds.high, 1.0 * part / count);
        return std::clamp<int64_t>(std::llround(time * sound_rate) / samples_per_peak, 0, std::ssize(peaks_));
    };
    std::vector<float> heights(count);
    for (int part = 0; part < count; ++part) {
        const int64_t first = place_of(part);
        if (first == std::ssize(peaks_)) break;
        const std::span some =
            std::span(peaks_).subspan(first, std::max<int64_t>(place_of(part + 1) - first, 1));
        heights[part] = static_cast<float>(std::ranges::max(some)) / -INT16_MIN;
    }
    return heights;
}

}  // namespace framelane
