#include "kernels/samples.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Color);

struct Layout {
    int shift_x, shift_y;
    bool interleaved;
};

void check_conversion(Backend& backend, Size size, Layout layout, LumaWeights weights, bool full_range) {
    const Size chroma{ceil_div(size.width, 1 << layout.shift_x), ceil_div(size.height, 1 << layout.shift_y)};
    const HostImage y = noise(size), uv = noise(chroma, 2, 2);
    const auto plane = [&](int channel) {
        return upload(backend,
                      generate(chroma, 1, [&](int x, int row, int /*c*/) { return uv.at(x, row, channel); }));
    };
    const Picture luma = upload(backend, y), both = upload(backend, uv), u = plane(0), v = plane(1);
    YuvPlanes<uint8_t> planes{
        luma, u, v, layout.shift_x, layout.shift_y, YuvMatrix::make(weights, full_range)};
    if (layout.interleaved) {
        planes.u = planes.v = both;
        ++planes.v.data;
    }

    const GuardedImage dst(backend, HostImage(size, 4));
    backend.yuv_to_rgba(planes, dst.view());
    const HostImage expected = generate(size, 4, [&](int x, int row, int c) {
        const int column = x >> layout.shift_x, line = row >> layout.shift_y;
        return reference::yuv_to_rgb(y.at(x, row), uv.at(column, line, 0), uv.at(column, line, 1), weights,
                                     full_range)
            .at(c % 3);
    });
    EXPECT_TRUE(images_near(dst.download(), expected, 1));
}

TEST_P(Color, YuvMatchesTheStandardsInEveryLayout) {
    for (const Size size : ragged_sizes)
        for (const Layout layout :
             {Layout{1, 1, true}, {1, 1, false}, {1, 0, false}, {0, 0, false}, {2, 0, false}})
            check_conversion(backend(), size, layout, bt709, false);
    for (const LumaWeights weights : {bt601, bt709, bt2020})
        for (const bool full_range : {false, true})
            check_conversion(backend(), {64, 32}, {1, 1, true}, weights, full_range);
}

TEST_P(Color, DeepSamplesAreScaledWhereverTheirBitsLie) {
    for (const auto& [depth, shift] : {std::pair{10, 0}, {10, 6}, {12, 0}, {16, 0}}) {
        const Size size{37, 3};
        std::vector<uint16_t> samples(3 * size.area());
        for (size_t i = 0; i < samples.size(); ++i)
            samples[i] = static_cast<uint16_t>(i * 7919 % (1 << depth) << shift);
        const auto memory = backend().upload<uint16_t>(samples);
        const auto plane = [&](int i) {
            return ImageView<const uint16_t>{&memory[i * size.area()], size, ptrdiff_t{2} * size.width};
        };
        const Samples plain = unpacked(
            backend(),
            {YuvPlanes<uint16_t>{plane(0), plane(1), plane(2), 0, 0, YuvMatrix::make(bt2020, false, depth)}},
            shift);
        const auto& planes = std::get<YuvPlanes<uint16_t>>(plain.pixels);
        const auto rgb = [&, bits = depth, unused = shift](int x, int y, bool colored) {
            const auto at = [&](int i) {
                return i == 0 || colored ? samples[i * size.area() + ptrdiff_t{y} * size.width + x] >> unused
                                         : 1 << (bits - 1);
            };
            return reference::yuv_to_rgb(at(0), at(1), at(2), bt2020, false, bits);
        };

        const Picture rgba = backend().image(size, 4), luma = backend().image(size);
        backend().for_each_pixel(size, YuvToRgba<uint16_t>{planes, rgba.as<Rgba>()});
        backend().transform(ExpandLuma<uint16_t>{planes.matrix.luma}, planes.y, luma);
        EXPECT_TRUE(images_near(
            download(backend(), rgba),
            generate(size, 4, [&](int x, int y, int c) { return rgb(x, y, true).at(c % 3); }), 1));
        EXPECT_TRUE(
            images_near(download(backend(), luma),
                        generate(size, 1, [&](int x, int y, int /*c*/) { return rgb(x, y, false)[0]; }), 1));
    }
}

TEST_P(Color, SamplesWithStrayHighBitsSaturate) {
    const auto memory = backend().upload<uint16_t>(std::vector<uint16_t>(8, 0xffff));
    const Picture luma = backend().image({8, 1});
    backend().transform(ExpandLuma<uint16_t>{YuvMatrix::make(bt709, false, 10).luma},
                        {memory.data(), luma.size, 16}, luma);
    EXPECT_TRUE(images_near(download(backend(), luma), HostImage(luma.size, 1, 255)));
}

TEST_P(Color, EncodingRepeatsAnOddEdgeAndRoundTrips) {
    const Size size{33, 17}, half = half_size(size), even{34, 18};
    const HostImage cells = noise(half, 4);
    const auto blocks = [&](Size of) {
        return generate(of, 4, [&](int x, int y, int c) { return cells.at(x / 2, y / 2, c); });
    };
    const Picture rgba = upload(backend(), blocks(size)), back = backend().image(even, 4);
    const Picture y = backend().image(even), u = backend().image(half), v = backend().image(half);
    backend().for_each_pixel(half, RgbaToYuv420{rgba.as<Rgba>(), y, u, v, RgbMatrix::make(bt709)});
    backend().yuv_to_rgba({y, u, v, 1, 1, YuvMatrix::make(bt709, false)}, back);
    EXPECT_TRUE(images_near(download(backend(), back), blocks(even), 2));  // Limited range has coarser steps.
}

TEST_P(Color, EachSquareForAnEncoderIsConvertedOrCopied) {
    for (const Size size : {Size{532, 12}, Size{257, 7}}) {
        const Size half = half_size(size), even{2 * half.width, 2 * half.height};
        const HostImage former = noise(size, 4), luma = noise(even, 1, 2), chroma = noise(half, 1, 3);
        const HostImage edited = generate(size, 4, [&](int x, int y, int c) {
            return former.at(x, y, c) ^ (y < 4 || (y < 8 && (x * x + y) % 11 == 0) ? 1 : 0);
        });
        const auto convert = [&](auto place, auto run, std::array<Pixels, 3> out) {
            const auto src = place(edited), original = place(former), y = place(luma), u = place(chroma);
            RgbaToYuv420 op{src.template as<Rgba>(), out[0], out[1], out[2], RgbMatrix::make(bt709)};
            if (size == even) {
                op.original = original.template as<uint32_t>();
                op.decoded = {y, u, u, 1, 1};
            }
            run(op);
        };
        std::array expected{HostImage(even), HostImage(half), HostImage(half)};
        convert([](const HostImage& image) { return image.view(); },
                [&](const RgbaToYuv420& op) {
                    for (int i = 0; i < half.area(); ++i) op(i % half.width, i / half.width);
                },
                {expected[0].view(), expected[1].view(), expected[2].view()});
        const std::array planes{backend().image(even), backend().image(half), backend().image(half)};
        convert([&](const HostImage& image) { return upload(backend(), image); },
                [&](const RgbaToYuv420& op) { backend().for_each_pixel(half, op); },
                {planes[0], planes[1], planes[2]});
        for (int i = 0; i < 3; ++i)
            EXPECT_TRUE(images_near(download(backend(), planes.at(i)), expected.at(i), 0)) << size;
    }
}

TEST_P(Color, LumaOfColorMatchesReference) {
    for (const Size size : ragged_sizes) {
        const HostImage input = noise(size, 4);
        EXPECT_TRUE(images_near(download(backend(), to_gray(backend(), upload(backend(), input))),
                                reference::luma(input), 1));
    }
}

}  // namespace
}  // namespace framelane::test
