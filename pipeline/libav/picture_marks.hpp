// How FFmpeg describes a picture, and how we do.
#pragma once

#include <array>
#include <span>

#include "pipeline/frame/fields.hpp"
#include "pipeline/frame/picture_format.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

ColorModel model_of(const AVPixFmtDescriptor& format);
/// The model, depth and chroma. The rest is left at its defaults.
PictureFormat format_of(AVPixelFormat layout);
/// The matrix that players take for those tags.
LumaWeights weights_of(const ColorTags& tags, Size size);
std::span<const AVPixelFormat> layouts_of(const AVCodec& encoder);

FieldOrder field_order_of(const AVFrame& frame);
FieldOrder field_order_of(AVFieldOrder order);
AVFieldOrder to_libav(FieldOrder order);
void set_field_order(AVFrame& frame, FieldOrder order);

HdrMetadata hdr_metadata_of(const AVStream& stream);
/// Replaces those of its records that the frame has.
void take_hdr_metadata(const AVFrame& frame, HdrMetadata& metadata);
void set_hdr_metadata(AVStream& stream, const HdrMetadata& metadata);
/// In cd/m², or 0 if it is not stated.
double peak_of(const HdrMetadata& metadata);
/// Each parameter has a colon before it.
std::string x265_params_for(const HdrMetadata& metadata);

}  // namespace framelane
