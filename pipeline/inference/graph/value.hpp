// While a network is planned, a tensor is an array of elements, each of which says where its number will be.
// Reshaping, slicing and joining only move those elements about, so they cost nothing when the network runs.
#pragma once

#include <bit>

#include "kernels/net/program.hpp"
#include "pipeline/inference/graph/graph.hpp"

namespace framelane::inference {

struct Element {
    /// A constant's bits, or a place within the source.
    uint32_t index = 0;
    /// A feature map, or for `single` a step of arithmetic.
    uint16_t source = 0;
    net::Operand kind = net::Operand::constant;

    static Element constant(float number) { return {std::bit_cast<uint32_t>(number)}; }
    bool is_constant() const { return kind == net::Operand::constant; }
    float number() const { return std::bit_cast<float>(index); }
};

struct Value {
    Shape shape;
    std::vector<Element> elements;
    /// If this is set, each element stands for a whole channel of that size, and the last two lengths are 1.
    std::optional<Size> channel_size;
    bool is_integer = false;

    static Value constant(const Numbers& numbers);

    int rank() const { return static_cast<int>(shape.size()); }
    /// As the network sees it.
    Shape whole_shape() const;
    bool is_constant() const;
    /// Of a constant.
    std::vector<float> numbers() const;
};

// All throw `Unsupported` for shapes that do not fit, or that are too large.

/// Throws for what it is given unless the condition holds.
void require(bool condition, const char* otherwise = "shapes that do not fit together");

int64_t count_of(const Shape& shape);
/// What lies beyond any length is clamped, as the ends of slices are.
int64_t to_integer(float number);
Shape to_integers(std::span<const float> numbers);
/// An axis may count from the end.
int axis_within(int64_t axis, int rank);

Value sliced(const Value& value, int axis, int64_t first, int64_t count, int64_t step = 1);
Value transposed(const Value& value, const Shape& order);
Value joined(std::span<const Value> parts, int axis);
Shape broadcast_shape(const Shape& one, const Shape& other);
Value broadcast(Value value, const Shape& shape);
/// With an element for each pixel, and no longer for each channel.
Value by_pixel(Value value, std::span<const net::FeatureMap> maps);

}  // namespace framelane::inference
