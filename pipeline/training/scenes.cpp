#include "pipeline/training/scenes.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/folder_listing.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/labels/box_file.hpp"

namespace framelane::training {
namespace {

constexpr int64_t pixels_to_hold = int64_t{1} << 29;

Picture luma_of(Backend& backend, const SourcePointer& source) {
    return Frame(source).luma(backend);
}

Picture read_still(const SceneReader& reader, const std::filesystem::path& path) {
    const SourcePointer first = VideoReader({.name = path}, reader.backend, reader.log, reader.stop).next();
    if (!first) throw Interrupted();
    return luma_of(reader.backend, first);
}

/// Keeps an even selection of the scenes that it is offered, within the memory for them.
class Selection {
public:
    Selection(const SceneReader& reader, size_t expected)
        : log_(reader.log), expected_(static_cast<int64_t>(expected)) {}

    void offer(const std::function<Scene()>& read) {
        if (offered_++ < next_wanted_) return;
        scenes.push_back(read());
        const int64_t stride = ceil_div(expected_ * scenes.back().gray.size.area(), pixels_to_hold);
        if (stride > 1 && !std::exchange(has_said_so_, true))
            log_.note(fmt::format("to save memory, only about one in {} of these {} pictures is used", stride,
                                  expected_));
        next_wanted_ += stride;
    }

    std::vector<Scene> scenes;

private:
    const Log& log_;
    int64_t expected_, offered_ = 0, next_wanted_ = 0;
    bool has_said_so_ = false;
};

}  // namespace

std::vector<Scene> SceneReader::labelled(const std::string& input,
                                         const std::filesystem::path& labels) const {
    const labels::BoxFile boxes = labels::read_boxes(labels, log);
    if (boxes.frames.empty()) throw Error(labels.string() + ": there is no label in it");
    const int64_t last = boxes.frames.rbegin()->first;
    Selection selection(*this, boxes.frames.size());
    int64_t count = 0;
    const auto offer = [&](const std::function<Picture()>& read) {
        if (const auto& here = boxes.at(count++); !here.empty())
            selection.offer([&] { return Scene{read(), here}; });
    };
    if (std::error_code ignored; std::filesystem::is_directory(input, ignored)) {
        for (const std::filesystem::path& path : list_inputs(input, log))
            offer([&] { return read_still(*this, path); });
    } else {
        VideoReader reader({.name = input, .live = Live::off, .frames = last + 1}, backend, log, stop);
        while (const SourcePointer frame = reader.next()) offer([&] { return luma_of(backend, frame); });
    }
    if (stop.stop_requested()) throw Interrupted();
    if (last >= count)
        (selection.scenes.empty() ? [](const std::string& text) { throw Error(text); } : log.warn)(
            fmt::format("{} has labels up to frame {}, but {} has only {}", labels.string(), last + 1,
                        display_name(input), count));
    return std::move(selection.scenes);
}

std::vector<Scene> SceneReader::positives(const std::filesystem::path& folder,
                                          const std::optional<Box>& object) const {
    const std::vector<std::filesystem::path> paths = list_inputs(folder, log);
    Selection selection(*this, paths.size());
    for (const std::filesystem::path& path : paths)
        selection.offer([&] {
            const Picture gray = read_still(*this, path);
            const Box box = object.value_or(box_of(gray.size));
            if (box.right() > gray.size.width || box.bottom() > gray.size.height)
                throw Error(fmt::format("{} is {}x{}, too small for the box of --object", path.string(),
                                        gray.size.width, gray.size.height));
            return Scene{gray, {{box, 1}}, false};
        });
    return std::move(selection.scenes);
}

std::vector<Scene> SceneReader::negatives(const std::filesystem::path& folder) const {
    const std::vector<std::filesystem::path> paths = list_inputs(folder, log);
    Selection selection(*this, paths.size());
    for (const std::filesystem::path& path : paths)
        selection.offer([&] { return Scene{read_still(*this, path)}; });
    return std::move(selection.scenes);
}

}  // namespace framelane::training
