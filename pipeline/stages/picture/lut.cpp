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
        if (nodes_.empty()) {
            places_ = backend.upload<CubePlace>(cube_->places);
            nodes_ = backend.upload<CubeNode>(cube_->nodes);
        }
        const Picture color = to_rgba(backend, step.picture());
        Picture graded = backend.image_like(color);
        backend.for_each_pixel(color.size, ApplyCube{color.as<Rgba>(), graded.as<Rgba>(), places_.data(),
                                                     nodes_.data(), cube_->side});
        step.replace(std::move(graded));
    }

private:
    std::shared_ptr<const ColorCube> cube_;
    Array<CubePlace> places_;
    Array<CubeNode> nodes_;
};

template const StageType& type_of<Lut>();

}  // namespace framelane::stages
