#pragma once

#include <mutex>

#include "pipeline/frame/frame.hpp"

namespace framelane::library {

/// A caller's own pixels, which stay in place during the call.
struct ExternalImage : StridedPixels {
    std::optional<int> gpu;  ///< Empty on the host.
    /// Work on any stream may still be writing it. Otherwise, only work that `stream_on` waits for.
    bool has_unknown_writers = false;
};

/// Pictures of one size, one after the other without gaps, with 1 or 3 bytes a pixel.
struct PackedImages {
    Buffer bytes;
    int count = 0;
    Size size;
    int channels = 0;

    size_t bytes_each() const { return size.area() * channels; }
};

/// Passes pictures to and from other libraries. Its work is done when a call returns, so they need not wait
/// for any stream of ours. Any thread may use it.
class ImageExchange {
public:
    explicit ImageExchange(std::unique_ptr<Backend> backend);

    /// To be forked.
    const Backend& backend() const { return *backend_; }
    std::optional<int> gpu() const { return gpu_; }

    /// The frames have one size and kind. The memory is used again only once its last holder has dropped it,
    /// and all the work that any library had enqueued by then is done.
    PackedImages lend(std::span<const Frame* const> frames);
    void download(const uint8_t* lent, std::span<uint8_t> host, bool has_unknown_writers);

    /// The `cudaStream_t` on which `take` reads an array of that GPU.
    void* stream_on(int gpu);
    /// A copy, in the backend's memory. Throws `Error` if it is beyond the limits.
    Picture take(const ExternalImage& array);

    /// Gives back the memory that it keeps for reuse.
    void trim();

private:
    struct Lender;

    Lender& lender();
    Backend& backend_on(std::optional<int> gpu);

    std::unique_ptr<Backend> backend_;
    std::optional<int> gpu_;
    std::mutex mutex_;
    std::shared_ptr<Lender> lender_;
    std::map<std::optional<int>, std::unique_ptr<Backend>> elsewhere_;
};

}  // namespace framelane::library
