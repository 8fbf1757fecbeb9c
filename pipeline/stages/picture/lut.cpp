#include <map>

#include "kernels/recoloring.hpp"
#include "pipeline/base/shared_file.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/stages/define.hpp"
#include "pipeline/stages/picture/cube_file.hpp"

namespace framelane::stages {

struct Lut {
    static constexpr StageInfo info{.name = "lut",
                                    .group = "Picture",
                                    .help = "Grades the colours with a look-up table.",
                                    .synonyms = "grade grading look cube color colour lut3d"};

    std::string file = "none";

    static constexpr size_t max_cube_bytes = 1 << 29;

    static void declare(Params<Lut>& params) {
        params.add(&Lut::file, {.name = "file",
                                .help = "A `.cube` file with a cube, with curves, or with both.",
                                .choices = {"none"},
                                .max_file_bytes = max_cube_bytes});
    }

    void prepare() {
        if (file == "none") throw UsageError("name the table to apply, as in lut=file=look.cube");
        cube_ = load_shared<ColorCube>(file, [](const std::filesystem::path& path) {
            return parse_cube(read_text_file(path, max_cube_bytes), path);
        });
    }

    void run(Step& step) {
        Backend& backend = step.backend();
        const StoredPicture& stored = step.stored();
        if (stored.has_planes() && !stored.shows_without_loss() && !stored.is_gray()) {
            const int depth = working_depth(stored.coding());
            return step.replace_samples(
                recolored(backend, stored, stored.coding(), depth, ByCube{lookup(backend, depth)}));
        }
        const bool keeps_format = !stored.is_gray();
        const Picture color =
            to_rgba(backend,
                    stored.has_planes() || !keeps_format ? step.picture() : std::get<Picture>(stored.pixels));
        const Picture graded = backend.image_like(color);
        backend.for_each_pixel(color.size,
                               ApplyCube{color.as<Rgba>(), graded.as<Rgba>(), lookup(backend, 8)});
        if (keeps_format) return step.replace_samples({graded});
        step.replace(graded);
    }

private:
    CubeLookup lookup(Backend& backend, int depth) {
        if (nodes_.empty()) nodes_ = backend.upload<CubeNode>(cube_->nodes);
        Array<CubePlace>& places = places_[depth];
        if (places.empty()) places = backend.upload<CubePlace>(cube_->places_for(1 << depth));
        return {places.data(), nodes_.data(), cube_->side, 1 << depth};
    }

    std::shared_ptr<const ColorCube> cube_;
    std::map<int, Array<CubePlace>> places_;  // By depth.
    Array<CubeNode> nodes_;
};

template const StageType& type_of<Lut>();

}  // namespace framelane::stages
