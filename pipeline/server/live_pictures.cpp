#include "pipeline/server/live_pictures.hpp"

#include "pipeline/base/first_failure.hpp"
#include "pipeline/output/video/still_encoder.hpp"

namespace framelane::server {

struct LivePictures::Renderer {
    explicit Renderer(const Backend& device) : backend(device.fork()) {}

    std::unique_ptr<Backend> backend;
    FrameExporter exporter{*backend, std::nullopt};
};

LivePictures::LivePictures()
    : room_(std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 4, 1, 4)) {
    initialize_libav();
}

LivePictures::~LivePictures() = default;

std::string LivePictures::jpeg(const CameraView& camera, int width) {
    // The backends keep memory for each size of picture, so there are only a few.
    constexpr int step = 160;
    const Size full = camera.frame->size();
    width = std::min(round_up(width, step), full.width);
    const auto find_made = [&] {
        return std::ranges::find_if(made_, [&](const Made& made) {
            return made.width == width && made.frame.lock() == camera.frame;
        });
    };

    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return room_ > 0 || find_made() != made_.end(); });
    if (const auto made = find_made(); made != made_.end()) return made->jpeg;
    auto spare = idle_.extract(camera.backend);
    std::unique_ptr<Renderer> renderer =
        spare ? std::move(spare.mapped()) : std::make_unique<Renderer>(*camera.backend);
    --room_;
    lock.unlock();

    std::string jpeg;
    FirstFailure failure;
    failure.attempt([&] {
        Frame own = *camera.frame;
        const int height = std::max(static_cast<int>(std::lround(1.0 * width * full.height / full.width)), 1);
        jpeg = jpeg_of(own, {width, height}, renderer->exporter);
    });

    lock.lock();
    ++room_;
    has_room_.notify_all();
    failure.rethrow();
    idle_.emplace(camera.backend, std::move(renderer));
    std::erase_if(made_, [](const Made& made) { return made.frame.expired(); });
    made_.push_back({camera.frame, width, jpeg});
    return jpeg;
}

}  // namespace framelane::server
