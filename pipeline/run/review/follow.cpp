#include "pipeline/run/review/follow.hpp"

#include <ranges>
#include <utility>

#include "pipeline/base/priority.hpp"
#include "pipeline/frame/mapping.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/run/review/analyse.hpp"
#include "pipeline/tracking/template_tracker.hpp"

namespace framelane::review {
namespace {

using tracking::TemplateTracker;

/// Shows the follower one frame after the other, the first of which has the box.
class BoxFollower {
public:
    struct Look {
        Picture small;  ///< In host memory.
        Size source_size;
        double time;
    };

    BoxFollower(const Box& box, Backend& backend, const std::function<void(const Box&)>& take)
        : start_(box),
          scale_(std::min(TemplateTracker::usual_side / std::sqrt(box.area()), 1.0)),
          backend_(backend),
          take_(take) {}

    Look look_at(const SourceFrame& source) const {
        const auto scaled = [&](int length) {
            return std::max(static_cast<int>(std::lround(length * scale_)), 1);
        };
        const Picture small = resized(backend_, source.make_picture(backend_),
                                      {scaled(source.size.width), scaled(source.size.height)});
        Look look{copied(backend_, to_rgba(backend_, small), Memory::host), source.size, source.time};
        backend_.finish();
        return look;
    }

    /// Returns false once the content is lost.
    bool go_on(const Look& look) {
        const Mapping mapping = Mapping{}.showing(box_of(look.source_size), look.small.size);
        const double seconds = std::abs(look.time - std::exchange(time_, look.time));
        if (!tracker_) {
            tracker_ = std::make_unique<TemplateTracker>(look.small.as<Rgba>(), mapping.to_picture(start_));
            size_ = look.source_size;
            return true;
        }
        const auto found =
            look.source_size == size_ ? tracker_->advance(look.small.as<Rgba>(), seconds) : std::nullopt;
        if (!found) return false;
        const Rect whole = mapping.to_source(*found).enclosing();
        take_({1.0 * whole.x, 1.0 * whole.y, 1.0 * whole.width, 1.0 * whole.height});
        return true;
    }

private:
    Box start_;
    double scale_, time_ = 0;
    Size size_;
    Backend& backend_;
    const std::function<void(const Box&)>& take_;
    std::unique_ptr<TemplateTracker> tracker_;
};

void follow_forwards(VideoReader& reader, int64_t start, BoxFollower& follower) {
    reader.seek({.index = start});
    while (const SourcePointer source = reader.next())
        if (!follower.go_on(follower.look_at(*source))) return;
}

/// Video is only decoded forwards, so it goes back a stretch at a time.
void follow_backwards(VideoReader& reader, int64_t start, BoxFollower& follower) {
    constexpr int64_t pixels_to_hold = 1 << 24;
    for (int64_t last = start, stretch = 1; last >= 0;) {
        const int64_t first = std::max<int64_t>(last - stretch + 1, 0);
        reader.seek({.index = first});
        std::vector<BoxFollower::Look> looks;
        while (std::ssize(looks) <= last - first) {
            const SourcePointer source = reader.next();
            if (!source) return;
            looks.push_back(follower.look_at(*source));
        }
        for (const BoxFollower::Look& look : std::views::reverse(looks))
            if (!follower.go_on(look)) return;
        last = first - 1;
        stretch = std::clamp<int64_t>(pixels_to_hold / looks.front().small.size.area(), 4, 64);
    }
}

}  // namespace

void follow(const InputSettings& video, const Keyframe& start, int direction, Backend& backend,
            const std::stop_token& stop, const std::function<void(const Box&)>& take) {
    InputSettings input = whole_input(video);
    input.will_seek = true;
    input.prefers_embedded_video = true;
    VideoReader reader(input, backend, Log{}, stop);
    BoxFollower follower(start.box, backend, take);
    (direction > 0 ? follow_forwards : follow_backwards)(reader, start.frame, follower);
}

std::unique_ptr<FollowTask> start_following(const InputSettings& input, const Keyframe& start, int direction,
                                            const Backend& backend, const Log& log) {
    return std::make_unique<FollowTask>([=, &backend](FollowTask& task) {
        yield_to_the_window();
        const auto add = [&](const Box& box) {
            task.update([&](std::vector<Box>& path) { path.push_back(box); });
        };
        try {
            follow(input, start, direction, *backend.fork(), task.stop_token(), add);
        } catch (const std::exception& error) {
            if (!task.stop_token().stop_requested())
                log.warn(std::string("cannot follow the box: ") + error.what());
        }
    });
}

}  // namespace framelane::review
