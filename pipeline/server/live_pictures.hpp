#pragma once

#include <condition_variable>

#include "pipeline/run/site/site.hpp"

namespace framelane::server {

/// Makes JPEGs of cameras' frames when they are asked for. Only a few are made at once, so that watchers
/// never take the machine from the cameras, and watchers of the same picture share it.
class LivePictures {
public:
    LivePictures();
    ~LivePictures();

    /// The camera has a frame. The picture is at least `width` wide, but never enlarged. Any thread may call
    /// it. Throws `Error`.
    std::string jpeg(const CameraView& camera, int width);

private:
    struct Renderer;
    struct Made {
        std::weak_ptr<const Frame> frame;
        int width;
        std::string jpeg;
    };

    std::mutex mutex_;
    std::condition_variable has_room_;
    int room_;
    std::multimap<const Backend*, std::unique_ptr<Renderer>> idle_;
    std::vector<Made> made_;
};

}  // namespace framelane::server
