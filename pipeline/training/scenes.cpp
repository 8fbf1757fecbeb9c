#include "pipeline/training/scenes.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/folder_listing.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/labels/dataset.hpp"
#include "pipeline/labels/label_classes.hpp"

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

void check_classes(const LabelSource& source, const std::vector<std::string>& classes, const Log& log) {
    if (!source.only_class.empty())
        labels::require_class(source.only_class, classes);
    else if (classes.size() > 1)
        log.warn(fmt::format("the labels' classes are all learnt as one; --class picks one of {}",
                             fmt::join(classes, ", ")));
}

/// The model knows one class, so the labels that are left need no names.
Scene scene_of(Picture gray, std::vector<Detection> boxes, const LabelSource& source) {
    labels::keep_class(source.only_class, boxes);
    for (Detection& label : boxes) label.label.clear();
    return {std::move(gray), std::move(boxes)};
}

std::vector<Scene> read_by_name(const SceneReader& reader, const std::filesystem::path& folder,
                                const labels::Dataset& dataset, const LabelSource& source) {
    if (std::error_code ignored; !is_directory(folder, ignored))
        throw UsageError(dataset.name + " binds to pictures by name, so the input has to be their folder");
    const std::vector<std::filesystem::path> paths = list_stills(folder, reader.log);
    std::vector<std::string> files(paths.size());
    std::ranges::transform(paths, files.begin(), [](const auto& path) { return path.filename().string(); });
    const labels::Binding binding = labels::bind(dataset, files, folder, reader.log);
    if (!binding.unbound.empty())
        reader.log.warn(fmt::format("{} lacks {} of the labelled pictures, such as {}", folder.string(),
                                    binding.unbound.size(), binding.unbound.front()->name));
    std::vector<std::string> classes;
    for (const labels::LabelledPicture* picture : binding.pictures)
        if (picture != nullptr) labels::add_classes(picture->boxes, classes);
    check_classes(source, classes, reader.log);

    // Where the class is rare, an even choice among all pictures would keep few that show it.
    const auto shows_class = [&](const labels::LabelledPicture* picture) {
        return picture != nullptr && std::ranges::any_of(picture->boxes, [&](const Detection& label) {
                   return labels::can_match(label.label, source.only_class);
               });
    };
    const ptrdiff_t with_class = std::ranges::count_if(binding.pictures, shows_class);
    ptrdiff_t backgrounds_left = with_class;
    std::vector<size_t> chosen;
    for (size_t i = 0; i < paths.size(); ++i)
        if (shows_class(binding.pictures[i]) || (binding.pictures[i] != nullptr && backgrounds_left-- > 0))
            chosen.push_back(i);

    Selection selection(reader, chosen.size());
    bool has_warned_of_size = false;
    for (const size_t i : chosen)
        selection.offer([&] {
            const Picture gray = read_still(reader, paths[i]);
            const std::string misfit = binding.pictures[i]->misfit_for({files[i], gray.size});
            if (!misfit.empty() && !std::exchange(has_warned_of_size, true)) reader.log.warn(misfit);
            return scene_of(gray, binding.pictures[i]->boxes_for(gray.size), source);
        });
    return std::move(selection.scenes);
}

}  // namespace

std::vector<Scene> SceneReader::labelled(const std::string& input, const LabelSource& source) const {
    const std::filesystem::path& labels = source.path;
    if (const auto dataset = labels::read_dataset(labels))
        return read_by_name(*this, input, *dataset, source);
    const labels::BoxFile boxes =
        labels::read_boxes(labels, log, labels::mot_marks_for(labels, source.least_visibility));
    check_classes(source, labels::classes_in(boxes), log);
    if (boxes.frames.empty()) throw Error(labels.string() + ": there is no label in it");
    const int64_t last = boxes.frames.rbegin()->first;
    Selection selection(*this, boxes.frames.size());
    int64_t count = 0;
    const auto offer = [&](const std::function<Picture()>& read) {
        if (const auto& here = boxes.at(count++); !here.empty())
            selection.offer([&] { return scene_of(read(), here, source); });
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
