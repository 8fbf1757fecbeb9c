#include "pipeline/run/review/portrait_picker.hpp"

#include <utility>

#include "pipeline/review/track_index.hpp"

namespace framelane::review {
namespace {

constexpr size_t most_portraits = 6;

std::shared_ptr<const Portrait> portrait_of(Frame& frame, const Detection& detection, Backend& backend) {
    const Size picture = frame.size();
    const Box box = frame.mapping().value().to_picture(detection.box);
    const Box wanted = Portrait::view_of(box, is_face(detection));
    const double scale = std::min({1.0, picture.height / wanted.height, picture.width / wanted.width});
    Box view = box_around(wanted.centre(), scale * wanted.width, scale * wanted.height);
    view.x = std::max(std::min(view.x, picture.width - view.width), 0.0);
    view.y = std::max(std::min(view.y, picture.height - view.height), 0.0);

    const Picture crop =
        copied(backend, frame.picture(backend).crop(intersection(view.enclosing(), picture)));
    const Picture small = to_rgba(backend, resized(backend, crop, Portrait::size));
    const auto portrait = std::make_shared<Portrait>();
    portrait->frame = frame.source().index;
    backend.copy(small, {&portrait->pixels[0].r, Portrait::size, ptrdiff_t{4} * Portrait::size.width, 4});
    backend.finish();
    for (Rgba& pixel : portrait->pixels) pixel.a = 255;
    portrait->describe(Mapping{}.showing(view, Portrait::size).to_picture(intersection(box, view)),
                       is_face(detection));
    return portrait;
}

}  // namespace

bool PortraitPicker::Picks::share_a_period(double a, double b) const {
    return std::floor((a - start) / period) == std::floor((b - start) / period);
}

void PortraitPicker::Picks::thin_out() {
    period *= 2;
    for (Pick& pick : std::exchange(all, {})) {
        if (all.empty() || !share_a_period(all.back().time, pick.time))
            all.push_back(std::move(pick));
        else if (pick.merit > all.back().merit)
            all.back() = std::move(pick);
    }
}

void PortraitPicker::look_at(Frame& frame, Backend& backend) {
    constexpr double clearly = 1.25;
    if (!frame.mapping()) return;
    const double now = frame.source().time;
    for (const Detection& detection : frame.detections) {
        if (detection.interpolated) continue;
        const int64_t track = detection.track.value();
        Picks& picks = tracks_.try_emplace(track, Picks{.start = now}).first->second;
        const double merit = std::sqrt(detection.box.area()) * std::max(detection.score, 0.01);
        if (!picks.all.empty() && picks.share_a_period(picks.all.back().time, now)) {
            if (merit <= clearly * picks.all.back().merit) continue;
            picks.all.pop_back();
        }
        picks.all.push_back({now, merit, portrait_of(frame, detection, backend)});
        while (picks.all.size() > most_portraits) picks.thin_out();
        changed_.push_back(track);
    }
}

std::map<int64_t, Portraits> PortraitPicker::take_changes() {
    std::map<int64_t, Portraits> changes;
    for (const int64_t track : std::exchange(changed_, {}))
        if (const auto [entry, is_new] = changes.try_emplace(track); is_new)
            for (const Pick& pick : tracks_.at(track).all) entry->second.push_back(pick.portrait);
    return changes;
}

}  // namespace framelane::review
