// PyTorch may drop a tensor while kernels on unknown streams still read it. Its memory is therefore used
// again only after an event that follows all work on the device.
#include "pipeline/run/library/image_exchange.hpp"

#include <deque>
#include <utility>

#include "kernels/devices.hpp"

namespace framelane::library {
namespace {

void pack(Backend& backend, const Frame& frame, Pixels packed) {
    // The CPU is bound by memory, and so does without the working picture where it can.
    const YuvPlanes<uint8_t>* planes = frame.original_frame().plain_420();
    if (planes != nullptr && !frame.is_replaced() && !backend.cuda_handles())
        return backend.yuv_to_rgba(*planes, packed);
    // The frame itself would keep that picture, for as long as the caller keeps the frame.
    const Picture picture = Frame(frame).picture(backend);
    if (packed.channels == 1)
        backend.copy(picture, packed);
    else
        backend.for_each_pixel(packed.size, PackRgb{picture.as<uint32_t>(), packed});
}

}  // namespace

/// A library may drop a tensor while its kernels have yet to read it, and does not say on which streams. So
/// returned blocks wait in groups, each for a marker on the whole device.
struct ImageExchange::Lender : std::enable_shared_from_this<Lender> {
    static constexpr size_t blocks_in_group = 16, bytes_in_group = 48 << 20, most_groups = 2;

    struct Group {
        std::vector<Buffer> blocks;
        size_t bytes = 0;
        EventPtr unused;
    };

    std::unique_ptr<Backend> backend;
    std::deque<Group> waiting;
    std::mutex mutex;
    Group returned;

    Buffer take(size_t bytes) {
        if (!backend->cuda_handles()) return backend->pool(Memory::device).take(bytes);
        recycle();
        const Buffer block = backend->pool(Memory::device).take(bytes);
        // Without a lender the block is freed, and freeing waits for the device.
        return {block.get(), [lender = weak_from_this(), block, bytes](void* /*address*/) {
                    if (const auto self = lender.lock()) self->take_back(block, bytes);
                }};
    }

    void take_back(Buffer block, size_t bytes) {
        const std::lock_guard lock(mutex);
        returned.blocks.push_back(std::move(block));
        returned.bytes += bytes;
    }

    void recycle() {
        if (const std::lock_guard lock(mutex);
            returned.blocks.size() >= blocks_in_group || returned.bytes >= bytes_in_group) {
            returned.unused = backend->mark_whole_device();
            waiting.push_back(std::exchange(returned, {}));
        }
        // A caller who runs far ahead of the GPU is held up here, which bounds the memory.
        for (; !waiting.empty() && (waiting.size() > most_groups || waiting.front().unused->reached());
             waiting.pop_front())
            waiting.front().unused->wait();
    }
};

ImageExchange::ImageExchange(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {
    if (const auto handles = backend_->cuda_handles()) gpu_ = handles->device;
}

ImageExchange::Lender& ImageExchange::lender() {
    if (!lender_) {
        auto made = std::make_shared<Lender>();
        made->backend = backend_->fork();
        lender_ = std::move(made);
    }
    return *lender_;
}

void ImageExchange::trim() {
    const std::lock_guard lock(mutex_);
    lender_ = nullptr;
}

PackedImages ImageExchange::lend(std::span<const Frame* const> frames) {
    const std::lock_guard lock(mutex_);
    Backend& backend = *lender().backend;
    PackedImages images{.count = static_cast<int>(frames.size()),
                        .size = frames.front()->size(),
                        .channels = frames.front()->is_gray() ? 1 : 3};
    images.bytes = lender().take(images.count * images.bytes_each());
    Pixels packed{static_cast<uint8_t*>(images.bytes.get()), images.size,
                  ptrdiff_t{images.size.width} * images.channels, images.channels};
    for (const Frame* frame : frames) {
        pack(backend, *frame, packed);
        packed.data += images.bytes_each();
    }
    backend.finish();
    return images;
}

void ImageExchange::download(const uint8_t* lent, std::span<uint8_t> host, bool has_unknown_writers) {
    const std::lock_guard lock(mutex_);
    Backend& backend = *lender().backend;
    if (has_unknown_writers) backend.wait_for(*backend.mark_whole_device());
    backend.copy(lent, host.data(), host.size());
    backend.finish();
}

Backend& ImageExchange::backend_on(std::optional<int> gpu) {
    if (gpu == gpu_) return *backend_;
    std::unique_ptr<Backend>& other = elsewhere_[gpu];
    if (!other) other = gpu ? open_cuda_backend(*gpu) : open_cpu_backend();
    return *other;
}

void* ImageExchange::stream_on(int gpu) {
    const std::lock_guard lock(mutex_);
    return backend_on(gpu).cuda_handles().value().stream;
}

Picture ImageExchange::take(const ExternalImage& array) {
    check_picture_size(array.size);
    const std::lock_guard lock(mutex_);
    Backend &near = backend_on(array.gpu), &own = *backend_;
    if (array.has_unknown_writers) near.wait_for(*near.mark_whole_device());

    const int channels = array.channels == 1 ? 1 : 4;
    // Copies from pinned memory are several times as quick.
    Picture gathered =
        array.gpu ? near.image(array.size, channels) : own.image(array.size, channels, Memory::host);
    if (channels == 1)
        near.for_each_pixel(array.size, GatherGray{array, gathered});
    else
        near.for_each_pixel(array.size, GatherRgb{array, gathered.as<uint32_t>()});
    if (&near == &own) {
        own.finish();
        return gathered;
    }
    Picture picture = own.image_like(gathered);
    Backend& mover = array.gpu ? near : own;
    mover.copy(gathered, picture);
    mover.finish();
    return picture;
}

}  // namespace framelane::library
