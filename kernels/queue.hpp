// A device's queue of work, with its memory and events. It knows nothing of what the work is.
#pragma once

#include <memory>
#include <optional>

#include "kernels/memory.hpp"

namespace framelane {

/// A point in a queue's work.
class Event {
public:
    virtual ~Event() = default;
    virtual bool reached() const = 0;
    virtual void wait() const = 0;
    /// Both have been reached, on the same device.
    virtual double milliseconds_since(const Event& earlier) const = 0;
};
using EventPtr = std::shared_ptr<const Event>;

/// Work for one frame that runs beside a queue rather than on it, so that the queue can go on meanwhile.
class SideWork {
public:
    virtual ~SideWork() = default;
    virtual bool is_done() const = 0;
    virtual void wait() const = 0;
    /// How long it took, once it is done.
    virtual double milliseconds() const = 0;
};

/// For libraries that work on the same GPU: a `CUcontext` and a `cudaStream_t`.
struct CudaHandles {
    int device;
    void* context;
    void* stream;
    size_t (*free_bytes)();  ///< Of the calling thread's current device.
};

/// Runs work in order on one device, and is used by one thread at a time. A call enqueues and returns; the
/// host may read a result once a later `mark` is reached.
///
/// Memory comes from the queue's own pool, and may be dropped while this queue still has work on it. Whoever
/// uses it on another queue keeps it until that work is done.
class Queue {
public:
    virtual ~Queue() = default;

    /// Empty on the CPU.
    virtual std::optional<CudaHandles> cuda_handles() const = 0;

    /// How many threads may work for this queue on the host.
    virtual int host_threads() const = 0;

    virtual EventPtr mark() = 0;
    /// Follows all that the process has enqueued on this device so far, whichever library did so.
    virtual EventPtr mark_whole_device() { return mark(); }
    void finish() { mark()->wait(); }
    /// Later work starts only once another queue of the same device has reached `event`.
    virtual void wait_for(const Event& event) = 0;

    using Work = std::function<void()>;
    /// Notes what `work` enqueues instead of running it, and returns a quicker way to enqueue that again, on
    /// the same memory. Returns null if the queue cannot do so, or if the host has a part in the work.
    virtual Work record(const Work& work) = 0;

    virtual MemoryPool& pool(Memory memory) = 0;

    template <class T = uint8_t>
    Image<T> image(Size size, int channels = 1, Memory memory = Memory::device) {
        const auto pitch = round_up<size_t>(sizeof(T) * size.width * channels, 64);
        Buffer buffer = pool(memory).take(pitch * size.height);
        return {{static_cast<T*>(buffer.get()), size, static_cast<ptrdiff_t>(pitch), channels},
                std::move(buffer)};
    }
    Image<uint8_t> image_like(ConstPixels other) { return image(other.size, other.channels); }

    template <class T>
    Array<T> array(size_t count, Memory memory = Memory::device) {
        Buffer buffer = pool(memory).take(count * sizeof(T));
        return {{static_cast<T*>(buffer.get()), count}, std::move(buffer)};
    }

    /// Copies between any two kinds of memory. Ordinary host memory, not from a pool, may be reused at once
    /// as a source.
    virtual void copy(ConstPixels src, Pixels dst) = 0;
    virtual void copy(const void* src, void* dst, size_t bytes) = 0;

    template <class T>
    Array<T> upload(std::span<const T> values) {
        auto uploaded = array<T>(values.size());
        copy(values.data(), uploaded.data(), values.size_bytes());
        return uploaded;
    }

    template <class T>
    Array<T> download(const Array<T>& values) {
        auto downloaded = array<T>(values.size(), Memory::host);
        copy(values.data(), downloaded.data(), values.size_bytes());
        return downloaded;
    }
};

}  // namespace framelane
