#include "pipeline/output/video/overlay.hpp"

#include "kernels/devices.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Overlays);

HostImage drawn_by(Backend& backend, const Annotations& annotations, Size size) {
    const GuardedImage canvas(backend, HostImage(size, 4));
    Overlay overlay(backend);
    overlay.draw(annotations, {}, canvas.view().as<Rgba>());
    return canvas.download();
}

TEST_P(Overlays, ALineHasItsThicknessAtAnyAngle) {
    for (const Point end :
         {Point{190, 100}, Point{100, 10}, Point{160, 180}, Point{20, 130}, Point{40, 40}}) {
        const HostImage picture =
            drawn_by(backend(), {.outlines = {{.points = {{100, 100}, end}}}}, {200, 200});
        double area = 0;
        for (size_t i = 0; i < picture.bytes.size(); i += 4) area += picture.bytes[i] / 255.0;
        EXPECT_NEAR(area / std::hypot(end.x - 100, end.y - 100), 2, 0.05);
        EXPECT_GT(picture.at(static_cast<int>(50 + end.x / 2), static_cast<int>(50 + end.y / 2), 0), 200);
    }
}

TEST_P(Overlays, CaptionsTellLettersOfSeveralScriptsApart) {
    std::set<std::vector<uint8_t>> pictures;
    for (const std::string label : {"u", "ü", "ж", "λ", "\xff"})
        pictures.insert(drawn_by(backend(), {.detections = {{{5, 30, 9, 9}, 1, label}}}, {80, 50}).bytes);
    EXPECT_EQ(pictures.size(), 5U);
}

TEST_P(Overlays, StayWithinAnyPictureAndEqualTheCpus) {
    const Annotations annotations{
        .detections = {{{-5, -5, 20, 20}, 0.5, "traffic light"}, {{25, 3, 900, 900}, 1, "", 7}},
        .outlines = {{"door", {{-30000, -50}, {30000, 70}, {20, 30000}, {20, 30000}}, true, "3 inside"}}};
    for (const Size size : ragged_sizes)
        EXPECT_TRUE(images_near(drawn_by(backend(), annotations, size),
                                drawn_by(*open_cpu_backend(1), annotations, size)));
}

}  // namespace
}  // namespace framelane::test
