#include "pipeline/labels/dataset.hpp"

#include <fmt/format.h>

#include "pipeline/base/csv.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/box_table.hpp"

namespace framelane::labels {
namespace {

namespace fs = std::filesystem;

std::optional<Dataset> read_voc(const std::string& name, const std::vector<fs::path>& files) {
    Dataset dataset{.name = name, .splits = {{}}, .files = files};
    for (const fs::path& file : files)
        if (auto picture = parse_voc(read_text_file(file, max_box_file_bytes), file))
            dataset.splits[0].pictures.push_back(std::move(*picture));
        else
            dataset.warnings.push_back(file.string() + " is no VOC annotation, and is left out");
    return dataset.splits[0].pictures.empty() ? std::nullopt : std::optional(std::move(dataset));
}

std::optional<Dataset> read_coco(const fs::path& file) {
    const std::string text = read_text_file(file, max_box_file_bytes);
    // Our own results may be named .json too.
    if (text.find("\"images\"") == std::string::npos || text.starts_with("{\"frame\":")) return std::nullopt;
    Dataset dataset = parse_coco(text, file.string());
    dataset.files = {file};
    return dataset;
}

Dataset read_folder(const fs::path& folder) {
    for (const char* place : {"Annotations", "annotations", "."})
        if (auto voc = read_voc(folder.string(), files_in(folder / place, {".xml"}))) return *voc;
    // Roboflow puts one such file among the pictures.
    if (const auto files = files_in(folder, {".json"}); files.size() == 1)
        if (auto coco = read_coco(files[0])) return *coco;
    return read_yolo(folder);
}

}  // namespace

std::optional<Dataset> read_dataset(const fs::path& path) {
    const std::string extension = lowercase(path.extension().string());
    if (std::error_code ignored; is_directory(path, ignored)) return read_folder(path);
    if (extension == ".yaml" || extension == ".yml") return read_yolo(path);
    if (extension == ".xml") return read_voc(path.string(), {path});
    return extension == ".json" ? read_coco(path) : std::nullopt;
}

std::vector<Detection> LabelledPicture::boxes_for(Size picture) const {
    std::vector<Detection> scaled = boxes;
    if (!has_fractions) return scaled;
    for (Detection& label : scaled)
        label.box = {label.box.x * picture.width, label.box.y * picture.height,
                     label.box.width * picture.width, label.box.height * picture.height};
    return scaled;
}

std::string LabelledPicture::misfit_for(const Still& still) const {
    if (!size || *size == still.size) return "";
    return fmt::format("{} is {}x{}, but its labels were made for {}x{}; others may not fit either",
                       still.file, still.size.width, still.size.height, size->width, size->height);
}

MotMarks mot_marks_for(const fs::path& labels, double least_visibility) {
    const fs::path names = labels.parent_path() / "labels.txt";
    MotMarks marks{least_visibility};
    if (std::error_code ignored; labels.filename() == "gt.txt" && is_regular_file(names, ignored))
        marks.class_names = read_lines(names);
    return marks;
}

std::vector<fs::path> files_in(const fs::path& folder, std::initializer_list<std::string_view> extensions) {
    std::vector<fs::path> files;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored))
        if (std::ranges::count(extensions, lowercase(entry.path().extension().string())) > 0 &&
            !entry.path().filename().string().starts_with('.') && entry.is_regular_file(ignored))
            files.push_back(entry.path().lexically_normal());
    std::ranges::sort(files);
    return files;
}

std::vector<std::string> read_lines(const fs::path& file) {
    const std::string text = read_text_file(file, max_box_file_bytes);
    std::vector<std::string> names;
    for (CsvReader lines(text); !lines.at_end(); lines.skip_line())
        if (const std::string_view name = trimmed(lines.line()); !name.empty()) names.emplace_back(name);
    return names;
}

std::string without_folders(std::string_view path) {
    return std::string(path.substr(path.find_last_of("/\\") + 1));
}

bool add_label(std::vector<Detection>& boxes, Detection label) {
    if (label.box.width == 0 || label.box.height == 0) return false;
    label.label = std::string(trimmed(label.label));
    add_box(boxes, std::move(label));
    return true;
}

}  // namespace framelane::labels
