// rotate, flip and lut.
#include <fmt/format.h>

#include <numbers>

#include "pipeline/stages/picture/cube_file.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

ON_EVERY_BACKEND(Turning);

HostImage plainly_rotated(const HostImage& in, double degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    const double middle_x = (in.size.width - 1) / 2.0, middle_y = (in.size.height - 1) / 2.0;
    return generate(in.size, in.channels, [&](int x, int y, int c) {
        const double u = middle_x + (x - middle_x) * std::cos(angle) + (y - middle_y) * std::sin(angle);
        const double v = middle_y - (x - middle_x) * std::sin(angle) + (y - middle_y) * std::cos(angle);
        const int left = static_cast<int>(std::floor(u)), top = static_cast<int>(std::floor(v));
        const auto in_row = [&](int row) {
            return std::lerp(reference::sample(in, left, row, c, Border::constant),
                             reference::sample(in, left + 1, row, c, Border::constant), u - left);
        };
        return std::lerp(in_row(top), in_row(top + 1), v - top);
    });
}

TEST_P(Turning, PicturesMatchReference) {
    for (const Size size : ragged_sizes)
        for (const int channels : {1, 4}) {
            const HostImage in = scene(size, channels);
            const int right = size.width - 1, bottom = size.height - 1;
            const auto expect = [&](const char* chain, Size turned, auto place) {
                const HostImage expected = generate(turned, channels, [&](int x, int y, int c) {
                    return in.at(place(x, y).first, place(x, y).second, c);
                });
                EXPECT_TRUE(images_near(picture_after(backend(), chain, in), expected)) << chain;
            };
            const Size swapped{size.height, size.width};
            expect("flip", size, [&](int x, int y) { return std::pair(right - x, y); });
            expect("flip=direction=vertical", size, [&](int x, int y) { return std::pair(x, bottom - y); });
            expect("rotate=angle=90", swapped, [&](int x, int y) { return std::pair(y, bottom - x); });
            expect("rotate=angle=-90", swapped, [&](int x, int y) { return std::pair(right - y, x); });
            expect("rotate=angle=180", size, [&](int x, int y) { return std::pair(right - x, bottom - y); });
            expect("rotate=angle=-360", size, [&](int x, int y) { return std::pair(x, y); });
            for (const double angle : {3.0, -37.5, 100.0})
                EXPECT_TRUE(images_near(picture_after(backend(), fmt::format("rotate=angle={}", angle), in),
                                        plainly_rotated(in, angle), 2))
                    << angle;
        }
}

TEST_P(Turning, BoxesAndRectanglesStayInSourcePixels) {
    const HostImage in = generate({200, 120}, 1, [](int x, int y, int /*c*/) {
        return x >= 120 && x < 150 && y >= 30 && y < 50 ? 255 : 0;
    });
    for (const std::string turn : {"flip", "flip=direction=vertical", "rotate", "rotate=angle=270,flip",
                                   "crop=x=20,rotate=angle=180,resize=scale=0.5"}) {
        const auto found =
            run_chain(backend(), turn + ",threshold=level=128,blobs=min_area=9", in).detections;
        EXPECT_EQ(found, (std::vector<Detection>{{{120, 30, 30, 20}, 1, "object"}})) << turn;
        const Frame cropped = run_chain(backend(), turn + ",crop=x=120:y=30:height=20", in);
        EXPECT_EQ(cropped.mapping().value().to_source(box_of(cropped.size())), (Box{120, 30, 80, 20}))
            << turn;
    }
    const Point centre =
        run_chain(backend(), "rotate=angle=25,threshold=level=128,blobs", in).detections.at(0).box.centre();
    EXPECT_NEAR(centre.x, 135, 1);
    EXPECT_NEAR(centre.y, 40, 1);
}

ON_BOTH_BACKENDS(Grading);

using Rgb = std::array<double, 3>;

Rgb look(Rgb in) {
    return {std::sqrt(in[0]) + 0.3 * (in[1] - in[2]), in[1] * in[0], 1.2 - in[2] * in[2]};
}

std::string cube_rows(int side) {
    std::string rows;
    for (int i = 0; i < side * side * side; ++i) {
        const int red = i % side, green = i / side % side, blue = i / side / side;
        const Rgb out = look({red / (side - 1.0), green / (side - 1.0), blue / (side - 1.0)});
        rows += fmt::format("{:.6f} {:.6f} {:.6f}\n", out[0], out[1], out[2]);
    }
    return rows;
}

/// Walks from the cell's first corner along one axis after the other, the furthest first.
double tetrahedral(Rgb in, int side, int channel) {
    Rgb corner{}, beyond{};
    for (int axis = 0; axis < 3; ++axis) {
        corner.at(axis) = std::min(std::floor(in.at(axis) * (side - 1)), side - 2.0) / (side - 1);
        beyond.at(axis) = (in.at(axis) - corner.at(axis)) * (side - 1);
    }
    double value = look(corner).at(channel);
    for (int step = 0; step < 3; ++step) {
        const auto axis = std::ranges::max_element(beyond) - beyond.begin();
        const double before = look(corner).at(channel);
        corner.at(axis) += 1.0 / (side - 1);
        value += beyond.at(axis) * (look(corner).at(channel) - before);
        beyond.at(axis) = -1;
    }
    return value;
}

HostImage graded(Backend& backend, const std::string& text, const HostImage& in) {
    const Scratch folder;
    return picture_after(backend, "lut=file=" + folder.write("look.cube", text).string(), in);
}

TEST_P(Grading, ACubeMatchesReference) {
    const HostImage in = noise({131, 67}, 4);
    for (const int side : {2, 17}) {
        const HostImage expected = generate(in.size, 4, [&](int x, int y, int c) {
            return 255 * tetrahedral({in.at(x, y, 0) / 255.0, in.at(x, y, 1) / 255.0, in.at(x, y, 2) / 255.0},
                                     side, c % 3);
        });
        EXPECT_TRUE(images_near(
            graded(backend(), fmt::format("LUT_3D_SIZE {}\n{}", side, cube_rows(side)), in), expected, 1));
    }
}

TEST_P(Grading, FilesReadAsGradingProgramsWriteThem) {
    const HostImage in = noise({40, 30}, 4);
    const HostImage plain = graded(backend(), "LUT_3D_SIZE 3\n" + cube_rows(3), in);
    for (const std::string head :
         {"\xef\xbb\xbf# By someone\r\nTITLE \"Caf\xe9 #2\"\r\n\r\nLUT_3D_SIZE\t3 \r\nDOMAIN_MIN 0 0 "
          "0\rDOMAIN_MAX 1.0 1.0 1e0\r\n",
          "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 3\nLUT_3D_INPUT_RANGE -1 3\n-1 -1 -1\n7 7 7\n"})
        EXPECT_TRUE(images_near(graded(backend(), head + cube_rows(3), in), plain)) << head;
    const HostImage negative =
        generate(in.size, 4, [&](int x, int y, int c) { return 255 - in.at(x, y, c); });
    EXPECT_TRUE(images_near(graded(backend(), "LUT_1D_SIZE 3\n1 1 1\n.5 .5 .5\n0 0 0", in), negative));
}

TEST(CubeFiles, MistakesAreNamed) {
    for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
             {"", "a.cube: there is no line LUT_3D_SIZE"},
             {"LUT_3D_SIZE 2\n0 0 0\n", "calls for 8 rows of colours, but it has 1"},
             {"LUT_3D_SIZE 2\r\n0,5 0 0\n", "a.cube:2: numbers take a decimal point"},
             {"LUT_3D_SIZE 2\n\n0 0\n", "a.cube:3: 3 number"},
             {"LUT_3D_SIZE 1000\n", "from 2 to 256"},
             {"3DMESH\n", "a.cube:1:"},
             {"LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1\n", "domain"}}) {
        const std::string& content = text;
        EXPECT_THAT(error_of([&] { stages::parse_cube(content, "a.cube"); }), HasSubstr(message));
    }
}

}  // namespace
}  // namespace framelane::test
