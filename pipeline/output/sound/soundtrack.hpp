#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/chain/parameter.hpp"
#include "pipeline/output/video/sound_rate.hpp"

namespace framelane {

struct StereoSample {
    int16_t left = 0, right = 0;

    bool operator==(const StereoSample&) const = default;
};

/// An input's decoded sound, of which any part is at hand at once. Samples count from the first frame, at
/// `sound_rate`. One thread fills it while others read.
///
/// An hour is too much for memory, so it lies in the cache's folder, in a file that has no name.
class Soundtrack {
public:
    enum class Extent : uint8_t {
        whole,
        latest,  ///< A stream has no end, so only its last seconds are kept, and it has no waveform.
    };

    /// Throws `Error`.
    Soundtrack(int channels, Extent extent);

    int channels() const { return channels_; }
    Extent extent() const { return extent_; }
    /// The sample after the last so far.
    int64_t end() const { return end_; }

    /// Takes interleaved samples from `first` on, which is not before `end`. Throws `Error`.
    void add(int64_t first, std::span<const int16_t> samples);
    /// What it does not have is silence.
    void read(int64_t first, std::span<StereoSample> samples) const;
    /// The greatest level, from 0 to 1, in each of `count` equal parts of those seconds.
    std::vector<float> waveform(Range seconds, int count) const;

private:
    /// Calls `transfer` with the offset in the file, the place among the samples and the count of each piece.
    template <class Transfer>
    void for_pieces(int64_t first, int64_t count, Transfer transfer) const;
    void store(int64_t first, std::span<const int16_t> samples);
    void note_peaks(int64_t first, std::span<const int16_t> samples);

    int channels_;
    Extent extent_;
    int64_t capacity_;
    FileDescriptor file_;
    std::atomic<int64_t> end_ = 0;
    int64_t next_look_at_disk_ = 0;
    mutable std::mutex mutex_;
    std::vector<uint16_t> peaks_;
};

}  // namespace framelane
