#pragma once

#include <semaphore>

#include "pipeline/server/access.hpp"
#include "pipeline/server/live_pictures.hpp"

namespace framelane::server {

constexpr int max_streams = 64, max_stream_fps = 15, max_changes_per_second = 100;

/// The page, the API and the metrics of a site. docs/api.md lists the routes.
class SiteServer {
public:
    /// The site outlives it. Throws `Error`.
    SiteServer(Site& site, Listener listener, const std::string& token);
    ~SiteServer() { stop_.request_stop(); }

private:
    using Clock = std::chrono::steady_clock;

    void admit(const Request& request);
    Response answer(const Request& request);
    Response answer_for_camera(const Request& request, const std::string& name, const std::string& part);
    CameraView camera_named(const std::string& name) const;
    void patch(const std::string& name, const Request& request);
    CameraView await_frame(const std::string& name, std::optional<int64_t> seen,
                           Clock::duration patience) const;
    Response picture(const std::string& name, const Request& request);
    Response stream(const std::string& name, const Request& request);

    Site& site_;
    const Fields page_;  // Its files, by their paths.
    TokenCheck token_check_;
    LivePictures pictures_;
    std::counting_semaphore<> free_streams_{max_streams};
    std::mutex mutex_;
    Clock::time_point second_ends_;
    int changes_ = 0;  // In this second.
    std::stop_source stop_;
    HttpServer http_;
};

}  // namespace framelane::server
