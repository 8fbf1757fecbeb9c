#include "pipeline/server/site_server.hpp"

#include <fmt/format.h>

#include <sstream>

#include "pipeline/base/assets.hpp"
#include "pipeline/base/pause.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/server/event_routes.hpp"
#include "pipeline/server/metrics.hpp"
#include "pipeline/server/tuning.hpp"

namespace framelane::server {
namespace {

using namespace std::chrono_literals;

const Fields& page_types() {
    static const Fields types{{".html", "text/html; charset=utf-8"},
                              {".css", "text/css; charset=utf-8"},
                              {".js", "text/javascript; charset=utf-8"},
                              {".svg", "image/svg+xml"}};
    return types;
}

/// It is read once, so that no request ever leads to a file's name.
Fields read_page() {
    constexpr size_t most_bytes = 1 << 20;
    Fields files;
    for (const auto& entry : std::filesystem::directory_iterator(assets_folder() / "page"))
        if (page_types().contains(entry.path().extension()))
            files["/" + entry.path().filename().string()] = read_text_file(entry.path(), most_bytes);
    return files;
}

std::string page_path(const Request& request) {
    return request.path == "/" ? "/index.html" : request.path;
}

Response json_response(const Json& json, unsigned status = 200) {
    return {status, "application/json", json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"};
}

Response failure_response(const std::exception_ptr& failure) {
    const auto with = [](unsigned status, const std::exception& error) {
        Response response = json_response({{"error", without_addresses(error.what())}}, status);
        if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
        return response;
    };
    try {
        std::rethrow_exception(failure);
    } catch (const HttpError& error) {
        return with(error.status, error);
    } catch (const SiteFileRefused& error) {
        return with(409, error);
    } catch (const DiskFull& error) {
        return with(507, error);
    } catch (const UsageError& error) {
        return with(400, error);
    } catch (const std::exception& error) {
        return with(500, error);
    }
}

std::vector<std::string> parts_of(const std::string& path) {
    std::vector<std::string> parts;
    std::istringstream text(path);
    for (std::string part; std::getline(text, part, '/');)
        if (!part.empty()) parts.push_back(part);
    return parts;
}

int width_in(const Request& request) {
    const std::string width = request.parameter("width");
    return width.empty() ? max_side : static_cast<int>(number_between("width", width, 1, max_side, true));
}

}  // namespace

SiteServer::SiteServer(Site& site, Listener listener, const std::string& token)
    : site_(site),
      page_(read_page()),
      token_check_(token),
      http_(std::move(listener), {std::bind_front(&SiteServer::admit, this),
                                  std::bind_front(&SiteServer::answer, this), failure_response}) {}

/// The page's own files are the same for every site, and they are what asks for the token.
void SiteServer::admit(const Request& request) {
    refuse_other_origins(request);
    if (!page_.contains(page_path(request))) token_check_.require_token(request);
}

Response SiteServer::answer(const Request& request) {
    const std::vector<std::string> parts = parts_of(request.path);
    const auto is_under = [&](std::string_view group) {
        return parts.size() >= 2 && parts[0] == "api" && parts[1] == group;
    };
    if (request.method == "PATCH" && is_under("cameras") && parts.size() == 3)
        patch(parts[2], request);
    else if (request.method != "GET" && request.method != "HEAD")
        throw HttpError(405, "only a camera takes PATCH, and everything else only GET");

    if (const auto file = page_.find(page_path(request)); file != page_.end())
        return {.type = page_types().at(std::filesystem::path(file->first).extension()),
                .body = file->second};
    if (request.path == "/metrics")
        return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics_text(site_)};
    if (is_under("site") && parts.size() == 2)
        return json_response(
            {{"name", site_.plan()->spec.file.stem()}, {"file_ok", site_.problem().empty()}});
    if (is_under("cameras") && parts.size() == 2) {
        Json cameras = Json::array();
        for (const CameraView& camera : site_.cameras()) cameras.push_back(camera_summary(camera));
        return json_response(cameras);
    }
    if (is_under("cameras") && parts.size() <= 4)
        return answer_for_camera(request, parts[2], parts.size() == 4 ? parts[3] : "");
    if (is_under("events") && parts.size() == 2) return json_response(list_events(*site_.plan(), request));
    if (is_under("events") && parts.size() == 4 && (parts[3] == "clip" || parts[3] == "snapshot"))
        return evidence_of(*site_.plan(), parts[2], parts[3]);
    throw HttpError(404, "there is nothing here");
}

Response SiteServer::answer_for_camera(const Request& request, const std::string& name,
                                       const std::string& part) {
    if (part.empty()) return json_response(camera_details(camera_named(name)));
    if (part == "frame.jpg") return picture(name, request);
    if (part == "live.mjpg") return stream(name, request);
    throw HttpError(404, "there is nothing here");
}

CameraView SiteServer::camera_named(const std::string& name) const {
    std::optional<CameraView> camera = site_.camera(name);
    if (!camera) throw HttpError(404, "there is no such camera");
    return std::move(*camera);
}

void SiteServer::patch(const std::string& name, const Request& request) {
    camera_named(name);
    {
        const std::lock_guard lock(mutex_);
        if (Clock::now() >= second_ends_) {
            second_ends_ = Clock::now() + 1s;
            changes_ = 0;
        }
        if (++changes_ > max_changes_per_second)
            throw HttpError(429,
                            fmt::format("a site takes at most {} changes a second", max_changes_per_second));
    }
    site_.tune(name, [&](Chain& chain) { apply_patch(chain, request.body); });
}

/// Returns once the camera has another frame than `seen`, or else after a while with whatever it has.
CameraView SiteServer::await_frame(const std::string& name, std::optional<int64_t> seen,
                                   Clock::duration patience) const {
    for (const auto deadline = Clock::now() + patience;; pause_until(Clock::now() + 5ms, stop_.get_token())) {
        CameraView camera = camera_named(name);
        if ((camera.frame && camera.frame->source().index != seen) || Clock::now() >= deadline ||
            stop_.stop_requested())
            return camera;
    }
}

Response SiteServer::picture(const std::string& name, const Request& request) {
    const std::string after = request.parameter("after");
    const CameraView camera =
        after.empty() ? camera_named(name)
                      : await_frame(name, std::llround(number_between("after", after, -1, 1e15, true)), 1s);
    if (!camera.frame) throw HttpError(503, "that camera has no picture yet");
    return {.type = "image/jpeg",
            .body = pictures_.jpeg(camera, width_in(request)),
            .headers = {{"Framelane-Frame", std::to_string(camera.frame->source().index)}}};
}

Response SiteServer::stream(const std::string& name, const Request& request) {
    camera_named(name);
    const int width = width_in(request);
    if (!free_streams_.try_acquire())
        throw HttpError(429, fmt::format("at most {} streams can be open", max_streams));
    const std::shared_ptr<void> slot(nullptr, [this](void* /*nothing*/) { free_streams_.release(); });
    auto next = [this, name, width, slot, seen = std::optional<int64_t>(),
                 due = Clock::now()]() mutable -> std::string {
        pause_until(due, stop_.get_token());
        due = Clock::now() + std::chrono::microseconds(1s) / max_stream_fps;
        // Only a write tells that the client has gone, so something is sent during an outage too.
        const CameraView camera = await_frame(name, seen, 2s);
        if (stop_.stop_requested()) return "";
        if (!camera.frame) return "\r\n";
        seen = camera.frame->source().index;
        const std::string jpeg = pictures_.jpeg(camera, width);
        return fmt::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                           jpeg.size(), jpeg);
    };
    return {.type = "multipart/x-mixed-replace; boundary=frame", .stream = std::move(next)};
}

}  // namespace framelane::server
