// Labels that belong to pictures by name: COCO's, YOLO's and PASCAL VOC's. docs/formats.md describes them.
// Every function throws `Error` that names the file.
#pragma once

#include "pipeline/labels/box_file.hpp"

namespace framelane::labels {

struct LabelledPicture {
    /// The picture's file or stem, without folders. `other_name` is tried if no picture has the first.
    std::string name, other_name;
    std::vector<Detection> boxes;
    /// YOLO's boxes are fractions of the picture. Others may say which size their pixels refer to.
    bool has_fractions = false;
    std::optional<Size> size;

    /// Of one of its names. YOLO's are stems already, and may have dots of their own.
    std::string stem_of(const std::string& own_name) const {
        return has_fractions ? own_name : std::filesystem::path(own_name).stem().string();
    }
    std::vector<Detection> boxes_for(Size picture) const;
    /// A warning if the labels were made for another size, or else nothing.
    std::string misfit_for(const Still& still) const;
};

struct Split {
    std::vector<LabelledPicture> pictures;
    std::filesystem::path picture_folder;  ///< Empty if it is not known.
};

struct Dataset {
    std::string name;
    std::vector<Split> splits;  ///< The one for validation comes first.
    /// In YOLO's layout, a picture without a file of labels shows nothing. In others, it has not been
    /// labelled.
    bool others_are_empty = false;
    /// All that was read, so that no output replaces it.
    std::vector<std::filesystem::path> files;
    std::vector<std::string> warnings;
};

/// Nothing if the path is none of these, and so may be a box file.
std::optional<Dataset> read_dataset(const std::filesystem::path& path);

struct Binding {
    /// One for each file. Null where it has not been labelled.
    std::vector<const LabelledPicture*> pictures;
    /// Those that no file was found for, of the splits that the files belong to.
    std::vector<const LabelledPicture*> unbound;
};

/// Where splits share names, the one whose pictures are in `folder` counts, or else the one that fits best.
Binding bind(const Dataset& dataset, const std::vector<std::string>& files,
             const std::filesystem::path& folder, const Log& log);

/// How to read a MOT file's classes: by a labels.txt beside it, as CVAT writes one, or else as MOT16's.
MotMarks mot_marks_for(const std::filesystem::path& labels, double least_visibility);

// The formats.

Dataset parse_coco(std::string_view text, const std::string& file_name);
/// Nothing if the XML is no VOC annotation.
std::optional<LabelledPicture> parse_voc(std::string_view text, const std::filesystem::path& file);
/// `path` is a data.yaml or a folder.
Dataset read_yolo(const std::filesystem::path& path);
/// Rows are boxes, or outlines unless they have `keypoints`. Classes without `names` keep their numbers.
std::vector<Detection> parse_yolo_rows(std::string_view text, const std::string& file_name,
                                       const std::map<int, std::string>& names, bool keypoints);

// For those readers.

/// The files in a folder that have one of these extensions and are not hidden, in the order of their names.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::initializer_list<std::string_view> extensions);
/// Trimmed, and without the empty ones.
std::vector<std::string> read_lines(const std::filesystem::path& file);
/// What follows the last slash, of either kind.
std::string without_folders(std::string_view path);
/// Leaves out a box without an area, as labelling tools write some, and returns whether it was kept.
bool add_label(std::vector<Detection>& boxes, Detection label);

}  // namespace framelane::labels
