// The lists of simple operations. Each is written once, in ops/, and both backends compile it.
#pragma once

#include <variant>

#include "kernels/detect/letterbox.hpp"
#include "kernels/ops/appearance.hpp"
#include "kernels/ops/arrays.hpp"
#include "kernels/ops/color.hpp"
#include "kernels/ops/color_cube.hpp"
#include "kernels/ops/cover.hpp"
#include "kernels/ops/deinterlace.hpp"
#include "kernels/ops/drawing.hpp"
#include "kernels/ops/edges.hpp"
#include "kernels/ops/exposure.hpp"
#include "kernels/ops/fields.hpp"
#include "kernels/ops/geometry.hpp"
#include "kernels/ops/ghosts.hpp"
#include "kernels/ops/histogram.hpp"
#include "kernels/ops/measures.hpp"
#include "kernels/ops/morphology.hpp"
#include "kernels/ops/point.hpp"
#include "kernels/ops/recolor.hpp"
#include "kernels/ops/shrink_noise.hpp"
#include "kernels/ops/tone_map.hpp"
#include "kernels/ops/warp.hpp"
#include "kernels/ops/window_sums.hpp"

namespace framelane {

template <class Function>
struct Unary {
    Function function;
    ImageView<const typename Function::In> src;
    ImageView<typename Function::Out> dst;
    ConstPixels mask;
};

template <class Function>
struct Binary {
    Function function;
    ImageView<const typename Function::In> src;
    ImageView<const typename Function::Other> other;
    ImageView<typename Function::Out> dst;
    ConstPixels mask;
};

/// Functions of the elements at one position.
using Transform =
    std::variant<Unary<ExpandLuma<uint8_t>>, Unary<ExpandLuma<uint16_t>>, Unary<LumaOfRgba>,
                 Unary<GrayToRgba>, Unary<Keep<uint8_t>>, Unary<Keep<Rgba>>, Unary<Lookup>, Unary<Threshold>,
                 Unary<StartAverage>, Unary<RoundAverage>, Unary<ShiftAverage>, Unary<RoundDenoised>,
                 Binary<Threshold>, Binary<AbsoluteDifference>, Binary<CentredDifference>, Binary<AddDetail>,
                 Binary<UpdateAverage>>;

/// Functors that are called with each position, and read and write what they like.
using PixelOp = std::variant<
    YuvToRgba<uint8_t>, YuvToRgba<uint16_t>, ToneMap<uint8_t>, ToneMap<uint16_t>, RgbaToYuv420, ReplaceLuma,
    Fill<uint8_t>, Fill<Rgba>, Reorient<uint8_t>, Reorient<Rgba>, OnPlanes<Reorient<uint8_t>>,
    OnPlanes<Reorient<uint16_t>>, PyramidUp, WindowDeviation, SpreadExtreme, PackTileTables, DifferenceHash,
    SampleBilinear, DescribeAppearance, FillPlanes, DrawLine, DrawCaption, SampleExposure, ProposeShift,
    ChooseShift, ClearGhosts, Deinterlace<uint8_t>, Deinterlace<uint16_t>, CompareFields, Warp<uint8_t>,
    OnPlanes<Warp<uint8_t>>, OnPlanes<Warp<uint16_t>>, Warp<uint32_t>, ApplyCube, SplitColor, JoinColor,
    SplitYuv<uint8_t>, SplitYuv<uint16_t>, OnPlanes<JoinPlane<uint8_t>>, OnPlanes<JoinPlane<uint16_t>>,
    SampleNoise, EstimateNoise, PackRgb, GatherGray, GatherRgb, OnPlanes<UnpackPlane<uint8_t>>,
    OnPlanes<UnpackPlane<uint16_t>>, SmoothCells<uint8_t>, SmoothCells<uint16_t>,
    ConvertPlanes<uint8_t, uint8_t>, ConvertPlanes<uint8_t, uint16_t>, ConvertPlanes<uint16_t, uint8_t>,
    ConvertPlanes<uint16_t, uint16_t>, Recolor<uint8_t, ByCurve>, Recolor<uint16_t, ByCurve>,
    Recolor<uint8_t, ByCube>, Recolor<uint16_t, ByCube>, Recolor<uint8_t, ByLayer>,
    Recolor<uint16_t, ByLayer>, Recolor<uint8_t, ByEdits>>;

/// Functors that are called with a `Scratch` of theirs and each tile's column and row; see ops/tile.hpp.
using TileOp = std::variant<FuseFrames, ShrinkNoise>;

}  // namespace framelane
