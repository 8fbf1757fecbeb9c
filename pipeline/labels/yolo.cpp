// YOLO's layout: a text file for each picture, with a row for each object, and a data.yaml that names the
// rest.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/csv.hpp"
#include "pipeline/base/identity.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/box_layout.hpp"
#include "pipeline/labels/box_table.hpp"
#include "pipeline/labels/dataset.hpp"

namespace framelane::labels {
namespace {

namespace fs = std::filesystem;
using ClassNames = std::map<int, std::string>;

constexpr std::array name_lists{"classes.txt", "obj.names", "classes.names"};
constexpr std::array usual_splits{"val", "valid", "test", "train"};

Box yolo_box(const std::vector<double>& values, bool keypoints) {
    // A fifth number is a score.
    if (values.size() == 4 || values.size() == 5 || (keypoints && values.size() > 4))
        return box_around({values[0], values[1]}, values[2], values[3]);
    if (values.size() < 6 || values.size() % 2 != 0)
        throw Error("a row is a class, and then a box's centre and size, or an outline");
    Box box{values[0], values[1]};
    for (size_t i = 2; i < values.size(); i += 2) box = hull(box, {values[i], values[i + 1]});
    return box;
}

Detection yolo_label(std::string_view line, const ClassNames& names, bool keypoints) {
    std::vector<double> values;
    for (const std::string& field : split_fields(line, ' ')) {
        const auto value = field_number(field);
        if (!value) throw Error(fmt::format("'{:.40}' is no number", field));
        values.push_back(*value);
    }
    if (values.empty()) throw Error("this is no row of numbers");
    const auto number =
        static_cast<int>(std::min<int64_t>(whole_number(values.front(), "class", 0), INT_MAX));
    if (!names.empty() && !names.contains(number))
        throw Error(fmt::format("the class {} has no name", number));
    const Box box = yolo_box({values.begin() + 1, values.end()}, keypoints);
    if (std::max({box.centre().x, box.centre().y, box.width, box.height}) > 2)
        throw Error("YOLO's boxes are fractions of the picture, and these seem to be pixels");
    return {box, 1, names.empty() ? std::to_string(number) : names.at(number)};
}

/// Its last part named images becomes labels. Without such a folder, labels lie beside their pictures.
fs::path label_folder_for(const fs::path& pictures) {
    std::string text = pictures.lexically_normal().string() + "/";
    const size_t at = ("/" + text).rfind("/images/");
    if (at == std::string::npos) return pictures;
    text.replace(at, std::string_view("images").size(), "labels");
    std::error_code ignored;
    return fs::is_directory(text, ignored) ? fs::path(text) : pictures;
}

/// Where a split of a data.yaml may lie, the likeliest first. Its `path` often names a folder on another
/// machine. Roboflow writes "../train", or the set's own name before "train", for what lies beside the file.
std::vector<fs::path> places_for(const fs::path& home, const fs::path& base, const fs::path& place) {
    std::vector<fs::path> places{home / base / place, home / place};
    if (!place.empty() && place.is_relative())
        places.push_back(home / place.lexically_relative(*place.begin()));
    for (fs::path& one : places) one = one.lexically_normal();
    return places;
}

/// Gives `take` the places of each split that a data.yaml names.
void for_each_split(const YAML::Node& root, const fs::path& file,
                    const std::function<void(const std::vector<fs::path>&)>& take) {
    for (const char* split : usual_splits) {
        if (!root[split] || root[split].IsNull()) continue;
        for (const std::string& place : root[split].IsSequence() ? root[split].as<std::vector<std::string>>()
                                                                 : std::vector{root[split].as<std::string>()})
            take(places_for(absolute(file).parent_path(), root["path"].as<std::string>(""), place));
    }
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    const fs::path way = resolved(path).lexically_relative(resolved(folder));
    return !way.empty() && *way.begin() != "..";
}

/// Whether a YAML file has names, and a split in that folder. One in the set's own root need not say where
/// its splits are.
bool describes(const fs::path& file, const fs::path& folder, bool is_in_set) {
    try {
        const YAML::Node root = YAML::Load(read_text_file(file, max_box_file_bytes));
        if (!root.IsMap() || !root["names"]) return false;
        bool names_this = false;
        bool names_another = false;
        for_each_split(root, file, [&](const std::vector<fs::path>& places) {
            const auto found = std::ranges::find_if(places, [](const fs::path& place) {
                std::error_code ignored;
                return exists(place, ignored);
            });
            if (found == places.end()) return;
            (lies_in(*found, folder) || lies_in(label_folder_for(*found), folder) ? names_this
                                                                                  : names_another) = true;
        });
        return names_this || (is_in_set && (!names_another || file.stem() == "data"));
    } catch (const YAML::Exception&) {
        return is_in_set && file.stem() == "data";  // Its fault is then reported.
    }
}

/// Whether a folder of that name lies within a set, and is not its root.
bool is_part_of_set(const fs::path& name) {
    return name == "labels" || name == "images" || name == "obj_train_data" ||
           std::ranges::any_of(usual_splits,
                               [&](const char* split) { return name.native().starts_with(split); });
}

class YoloReader {
public:
    Dataset read(const fs::path& path) {
        dataset_.name = path.string();
        if (std::error_code ignored; is_directory(path, ignored))
            read_folder(path);
        else
            read_splits(path);
        if (dataset_.splits.empty())
            throw Error(
                path.string() +
                ": no labels were found; YOLO has a .txt file for each picture, and VOC an .xml file");
        if (names_.empty()) drop_lone_class();
        return std::move(dataset_);
    }

private:
    /// Reads the names, and returns the rest.
    YAML::Node read_yaml(const fs::path& file) {
        dataset_.files.push_back(file);
        const YAML::Node root = YAML::Load(read_text_file(file, max_box_file_bytes));
        if (!root.IsMap() || !root["names"]) return {};
        for (const auto& entry : root["names"]) {
            const int number = entry.IsDefined() ? static_cast<int>(names_.size()) : entry.first.as<int>();
            names_[number] = (entry.IsDefined() ? entry : entry.second).as<std::string>();
        }
        has_keypoints_ = root["kpt_shape"].IsDefined();
        return root;
    }

    void read_name_list(const fs::path& folder) {
        for (const char* list : name_lists)
            if (std::error_code ignored; names_.empty() && is_regular_file(folder / list, ignored)) {
                dataset_.files.push_back(folder / list);
                for (std::string& name : read_lines(folder / list))
                    names_.emplace(static_cast<int>(names_.size()), std::move(name));
            }
    }

    /// Names are looked for up to the set's root. Beside that, only a file that points into the set counts.
    void find_names(const fs::path& start) {
        fs::path folder = resolved(start / "any").parent_path();
        bool is_in_set = true;
        for (int level = 0; level < 4 && names_.empty(); ++level) {
            for (const fs::path& file : files_in(folder, {".yaml", ".yml"}))
                if (names_.empty() && describes(file, start, is_in_set))
                    with_yaml_errors(file, [&] { read_yaml(file); });
            if (is_in_set) read_name_list(folder);
            is_in_set &= is_part_of_set(folder.filename());
            folder = folder.parent_path();
        }
    }

    void read_folder(const fs::path& folder) {
        find_names(folder);
        for (const char* split : usual_splits) {
            add_split(folder / "labels" / split, folder / "images" / split);
            add_split(folder / split / "labels", folder / split / "images");
            add_split(folder / split, folder / ".." / "images" / split);
        }
        if (dataset_.splits.empty()) add_split(folder / "labels", folder / "images");
        if (dataset_.splits.empty()) add_split(folder / "obj_train_data", {});
        if (dataset_.splits.empty()) add_split(label_folder_for(folder), folder);
    }

    void read_splits(const fs::path& file) {
        with_yaml_errors(file, [&] {
            const YAML::Node root = read_yaml(file);
            if (!root.IsMap()) throw Error(file.string() + ": it has no names, and so is no data.yaml");
            for_each_split(root, file, [&](const std::vector<fs::path>& places) { add_first_of(places); });
            if (dataset_.splits.empty()) read_folder(absolute(file).parent_path());
        });
    }

    void add_first_of(const std::vector<fs::path>& places) {
        const size_t known = dataset_.splits.size();
        for (const fs::path& pictures : places) {
            if (std::error_code ignored; is_regular_file(pictures, ignored))
                add_listed(pictures);
            else
                add_split(label_folder_for(pictures), pictures);
            if (dataset_.splits.size() > known) return;
        }
    }

    /// A split may be a file that lists its pictures.
    void add_listed(const fs::path& list) {
        dataset_.files.push_back(list);
        Split split;
        for (std::string& line : read_lines(list)) {
            std::ranges::replace(line, '\\', '/');
            const fs::path picture = list.parent_path() / line;
            const fs::path file =
                label_folder_for(picture.parent_path()) / (picture.stem().string() + ".txt");
            if (std::error_code ignored; is_regular_file(file, ignored))
                split.pictures.push_back(read_picture(file));
        }
        if (!split.pictures.empty()) dataset_.splits.push_back(std::move(split));
    }

    void add_split(const fs::path& labels, const fs::path& pictures) {
        read_name_list(labels);  // labelImg puts it among the labels.
        Split split{.picture_folder = pictures};
        for (const fs::path& file : files_in(labels, {".txt"}))
            if (file.filename() != "classes.txt" && !file.filename().string().starts_with("README"))
                split.pictures.push_back(read_picture(file));
        if (!split.pictures.empty()) dataset_.splits.push_back(std::move(split));
    }

    LabelledPicture read_picture(const fs::path& file) {
        dataset_.files.push_back(file);
        return {.name = file.stem(),
                .boxes = parse_yolo_rows(read_text_file(file, max_box_file_bytes), file.string(), names_,
                                         has_keypoints_),
                .has_fractions = true};
    }

    /// One class that has no name says nothing of what it is.
    void drop_lone_class() {
        std::vector<Detection*> all;
        for (Split& split : dataset_.splits)
            for (LabelledPicture& picture : split.pictures)
                for (Detection& label : picture.boxes) all.push_back(&label);
        if (std::ranges::all_of(all, [&](const Detection* label) { return label->label == all[0]->label; }))
            for (Detection* label : all) label->label.clear();
        else
            dataset_.warnings.push_back(
                dataset_.name +
                ": no data.yaml or classes.txt names its classes, so they keep their numbers");
    }

    static void with_yaml_errors(const fs::path& file, const std::function<void()>& work) {
        try {
            work();
        } catch (const YAML::Exception& error) {
            throw Error(fmt::format("{}:{}: {}", file.string(), std::max(error.mark.line + 1, 1), error.msg));
        }
    }

    Dataset dataset_{.others_are_empty = true};
    ClassNames names_;
    bool has_keypoints_ = false;
};

}  // namespace

std::vector<Detection> parse_yolo_rows(std::string_view text, const std::string& file_name,
                                       const ClassNames& names, bool keypoints) {
    std::vector<Detection> boxes;
    for (CsvReader lines(text); !lines.at_end(); lines.skip_line()) {
        try {
            if (!holds_no_row(lines.line())) add_label(boxes, yolo_label(lines.line(), names, keypoints));
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", file_name, lines.line_number(), error.what()));
        }
    }
    return boxes;
}

Dataset read_yolo(const fs::path& path) {
    return YoloReader().read(path);
}

}  // namespace framelane::labels
