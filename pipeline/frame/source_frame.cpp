#include "pipeline/frame/source_frame.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane {

void check_picture_size(Size size) {
    if (size.width > max_side || size.height > max_side || size.area() > max_pixels)
        throw Error(fmt::format("{}x{} is beyond the limit of {} pixels a side and {} million in all",
                                size.width, size.height, max_side, max_pixels / 1'000'000));
}

}  // namespace framelane
