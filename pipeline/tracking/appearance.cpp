#include "pipeline/tracking/appearance.hpp"

#include <bit>

#include "kernels/core/metrics.hpp"

namespace framelane::tracking {

AppearanceJob describe_appearances(Backend& backend, ConstPixels picture, const Mapping& mapping,
                                   std::span<const Detection> detections) {
    const size_t count = detections.size();
    // Sizes are rounded up, so that the pool sees few different ones.
    const size_t room = std::bit_ceil(std::max<size_t>(count, 64));
    const auto boxes = backend.array<Rect>(room, Memory::host);
    const auto appearances = backend.array<Appearance>(room, Memory::host);
    for (size_t i = 0; i < count; ++i)
        boxes[i] =
            intersection(mapping.to_picture(detections[i].box), box_of(picture.size).grown(1)).enclosing();
    backend.for_each_pixel({DescribeAppearance::bands, static_cast<int>(count)},
                           DescribeAppearance{picture, boxes.data(), appearances[0].data()});
    return {boxes, {appearances.first(count), appearances.owner}};
}

double difference(const Appearance& a, const Appearance& b) {
    uint64_t sum = 0;
    for (size_t i = 0; i < a.size(); ++i) sum += core::L1{}(a[i], b[i]);
    return static_cast<double>(sum) / (DescribeAppearance::length * DescribeAppearance::largest);
}

}  // namespace framelane::tracking
