#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Pyramid {
    static constexpr StageInfo info{
        .name = "pyramid",
        .group = "Pyramid",
        .help = "Shows one level of a Gaussian or Laplacian pyramid, or all of them side by side."};

    enum class Kind : uint8_t { gaussian, laplacian };
    int level = 1;
    Kind kind = Kind::gaussian;
    bool mosaic = false;

    static void declare(Params<Pyramid>& params) {
        params.add(&Pyramid::level, {.name = "level",
                                     .help = "Each level is half as wide as the last; 0 is the input.",
                                     .limits = {0, 16},
                                     .slider = {0, 6}});
        params.add(
            &Pyramid::kind,
            {.name = "kind",
             .help = "A Laplacian level is what the next Gaussian one lacks, shown around middle gray.",
             .choices = {"gaussian", "laplacian"}});
        params.add(&Pyramid::mosaic,
                   {.name = "mosaic", .help = "Shows all levels. Stages that need positions cannot follow."});
    }

    void run(Step& step) const {
        if (mosaic) return step.frame.set_picture(make_mosaic(step.backend, step.picture()), std::nullopt);
        Picture picture = step.picture();
        for (int i = 0; i < level; ++i) picture = halved(step.backend, picture);
        if (kind == Kind::laplacian) picture = detail(step.backend, picture, halved(step.backend, picture));
        step.replace(picture);
    }

private:
    static Picture detail(Backend& backend, ConstPixels fine, ConstPixels coarse) {
        Picture result = backend.image_like(fine);
        backend.for_each_pixel(result.size, PyramidUp{coarse, result});
        backend.combine(CentredDifference{}, fine, result, result);
        return result;
    }

    /// Level 0 stands at the left, and the others down its right side for as long as they fit.
    Picture make_mosaic(Backend& backend, Picture fine) const {
        const Size full = fine.size, size{full.width + half_size(full).width, full.height};
        check_picture_size(size);
        Picture result = backend.image(size, fine.channels);
        fill(backend, result, 0);
        Rect place{0, 0, full.width, full.height};
        do {
            Picture coarse = halved(backend, fine);
            backend.copy(kind == Kind::laplacian ? detail(backend, fine, coarse) : fine, result.crop(place));
            place = {full.width, place.x == 0 ? 0 : place.y + place.height, coarse.size.width,
                     coarse.size.height};
            fine = std::move(coarse);
        } while (place.y + place.height <= full.height && fine.size.area() > 1);
        return result;
    }
};

template const StageType& type_of<Pyramid>();

}  // namespace framelane::stages
