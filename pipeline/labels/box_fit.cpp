#include "pipeline/labels/box_fit.hpp"

#include <fmt/format.h>

namespace framelane::labels {

std::string misfit_of_places(const BoxFile& file, std::optional<Size> picture) {
    int64_t all = 0, tiny = 0, outside = 0;
    for (const auto& [frame, boxes] : file.frames)
        for (const Detection& found : boxes) {
            ++all;
            // A fraction can exceed 1 a little, where a box reaches beyond the picture.
            if (std::max({found.box.x, found.box.y, found.box.width, found.box.height}) < 1.5) ++tiny;
            if (picture && intersection(found.box, box_of(*picture)).area() == 0) ++outside;
        }
    if (2 * tiny > all) return "its boxes look like fractions of the picture, but are read as pixels";
    // Labels follow people a little way out of the picture, so a few boxes outside are usual.
    if (10 * outside > all)
        return fmt::format(
            "{} of its {} boxes lie outside the picture of {}x{}; was it made for another size?", outside,
            all, picture->width, picture->height);
    return "";
}

std::string doubt_of_length(const BoxFile& file, int64_t last_frame) {
    if (file.frames.empty()) return "there is no box in it";
    // A table has no row for a frame in which nobody is seen, so a short silence at its end means nothing.
    constexpr int64_t usual_silence = 20;
    const int64_t covered = file.frames.rbegin()->first + 1;
    const int64_t frames = last_frame + 1;
    if (file.last_listed_frame || 2 * covered >= frames || covered + usual_silence > frames) return "";
    return fmt::format("it ends after {} of {} frames; is it cut off, or made for another video?", covered,
                       frames);
}

std::string misfit_of_length(const BoxFile& file, int64_t last_frame, bool input_ends_there) {
    if (file.frames.empty() && !file.last_listed_frame) return "";
    const int64_t covered =
        (file.last_listed_frame ? *file.last_listed_frame : file.frames.rbegin()->first) + 1;
    const int64_t frames = last_frame + 1;
    if (file.last_listed_frame && covered + 1 < frames)
        return fmt::format(
            "it ends after {} frames, but the input goes on; is it cut off, or made for another video?",
            covered);
    // Decoders disagree by a frame or two on the length of some files.
    if (input_ends_there && covered > frames + 2)
        return fmt::format(
            "it goes on for {} frames, but the input has {}; was it made for another video or rate?", covered,
            frames);
    return "";
}

}  // namespace framelane::labels
