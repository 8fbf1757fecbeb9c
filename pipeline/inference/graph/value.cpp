#include "pipeline/inference/graph/value.hpp"

#include <algorithm>

namespace framelane::inference {
namespace {

/// That is enough for YOLOX's outputs at the largest size that `detect` takes.
constexpr int64_t most_elements = int64_t{1} << 25;
constexpr size_t most_axes = 8;

Shape strides_of(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

/// The elements from `first` on, at those strides.
Value picked(const Value& value, Shape shape, const Shape& strides, int64_t first) {
    Value result{std::move(shape), {}, value.channel_size, value.is_integer};
    result.elements.resize(count_of(result.shape));
    Shape place(result.shape.size());
    for (Element& element : result.elements) {
        element = value.elements[first];
        for (size_t axis = place.size(); axis-- > 0;) {
            first += strides[axis];
            if (++place[axis] < result.shape[axis]) break;
            first -= strides[axis] * place[axis];
            place[axis] = 0;
        }
    }
    return result;
}

}  // namespace

Value Value::constant(const Numbers& numbers) {
    Value value{numbers.shape, std::vector<Element>(count_of(numbers.shape)), std::nullopt,
                numbers.is_integer};
    std::ranges::transform(numbers.values, value.elements.begin(), Element::constant);
    return value;
}

Shape Value::whole_shape() const {
    Shape whole = shape;
    if (channel_size) {
        whole[rank() - 2] = channel_size->height;
        whole[rank() - 1] = channel_size->width;
    }
    return whole;
}

bool Value::is_constant() const {
    return !channel_size && std::ranges::all_of(elements, &Element::is_constant);
}

std::vector<float> Value::numbers() const {
    require(is_constant(), "a setting that depends on the picture");
    std::vector<float> all(elements.size());
    std::ranges::transform(elements, all.begin(), &Element::number);
    return all;
}

void require(bool condition, const char* otherwise) {
    if (!condition) throw Unsupported(otherwise);
}

int64_t count_of(const Shape& shape) {
    require(shape.size() <= most_axes, "a tensor of too many axes");
    int64_t count = 1;
    for (const int64_t length : shape) {
        require(length >= 0);
        require(length <= most_elements / count, "too large a tensor");
        count *= std::max<int64_t>(length, 1);
    }
    return std::ranges::count(shape, 0) > 0 ? 0 : count;
}

int64_t to_integer(float number) {
    constexpr float most = 1 << 30;
    return static_cast<int64_t>(std::fmax(std::fmin(number, most), -most));
}

Shape to_integers(std::span<const float> numbers) {
    Shape integers(numbers.size());
    std::ranges::transform(numbers, integers.begin(), to_integer);
    return integers;
}

int axis_within(int64_t axis, int rank) {
    require(axis >= -rank && axis < rank);
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Value sliced(const Value& value, int axis, int64_t first, int64_t count, int64_t step) {
    require(count == 0 || (first >= 0 && first + (count - 1) * step < value.shape[axis]));
    Shape shape = value.shape, strides = strides_of(shape);
    shape[axis] = count;
    first *= strides[axis];
    strides[axis] *= step;
    return picked(value, shape, strides, first);
}

Value transposed(const Value& value, const Shape& order) {
    Shape axes(value.rank()), shape, strides;
    std::iota(axes.begin(), axes.end(), 0);
    require(order.size() == axes.size() && std::ranges::is_permutation(order, axes));
    for (const int64_t axis : order) {
        shape.push_back(value.shape[axis]);
        strides.push_back(strides_of(value.shape)[axis]);
    }
    return picked(value, shape, strides, 0);
}

Value joined(std::span<const Value> parts, int axis) {
    require(!parts.empty());
    Value whole{parts[0].shape, {}, parts[0].channel_size, parts[0].is_integer};
    whole.shape[axis] = 0;
    for (const Value& part : parts) {
        require(part.rank() == whole.rank() && part.channel_size == whole.channel_size);
        for (int other = 0; other < whole.rank(); ++other)
            require(other == axis || part.shape[other] == whole.shape[other]);
        whole.shape[axis] += part.shape[axis];
    }
    whole.elements.reserve(count_of(whole.shape));
    const int64_t rows = count_of({whole.shape.begin(), whole.shape.begin() + axis});
    for (int64_t row = 0; row < rows && whole.elements.capacity() > 0; ++row)
        for (const Value& part : parts) {
            const int64_t length = std::ssize(part.elements) / rows;
            const auto start = part.elements.begin() + row * length;
            whole.elements.insert(whole.elements.end(), start, start + length);
        }
    return whole;
}

Shape broadcast_shape(const Shape& one, const Shape& other) {
    Shape shape = one.size() >= other.size() ? one : other;
    const Shape& shorter = one.size() >= other.size() ? other : one;
    std::transform(shorter.rbegin(), shorter.rend(), shape.rbegin(), shape.rbegin(),
                   [](int64_t length, int64_t longer) { return longer == 1 ? length : longer; });
    return shape;
}

Value broadcast(Value value, const Shape& shape) {
    if (value.shape == shape) return value;
    require(value.shape.size() <= shape.size());
    value.shape.insert(value.shape.begin(), shape.size() - value.shape.size(), 1);
    Shape strides = strides_of(value.shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        require(value.shape[axis] == shape[axis] || value.shape[axis] == 1);
        if (value.shape[axis] == 1) strides[axis] = 0;
    }
    return picked(value, shape, strides, 0);
}

Value by_pixel(Value value, std::span<const net::FeatureMap> maps) {
    if (!value.channel_size) return value;
    Value spread{value.whole_shape()};
    spread.elements.reserve(count_of(spread.shape));
    for (Element element : value.elements) {
        const net::FeatureMap& map = maps[element.source];
        require(map.size == *value.channel_size, "the picture itself as its input");
        for (int64_t pixel = 0; pixel < map.size.area(); ++pixel, element.index += map.channels)
            spread.elements.push_back(element);
    }
    return spread;
}

}  // namespace framelane::inference
