#pragma once

#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "kernels/memory.hpp"

namespace framelane::inference {

/// With ONNX's numbers. A file may have others.
enum class ElementType : uint8_t { float32 = 1, int32 = 6, int64 = 7, float16 = 10 };

using Shape = std::vector<int64_t>;

struct Tensor {
    std::string name;
    ElementType type = ElementType::float32;
    Shape shape;    ///< A negative length is free.
    Buffer memory;  ///< Null where the tensor is only described.

    int64_t elements() const {
        return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies{});
    }
    size_t bytes() const {
        return elements() * (type == ElementType::int64 ? sizeof(int64_t) : sizeof(float));
    }
    int length(size_t axis) const { return static_cast<int>(shape.at(axis)); }
    float* floats() const { return static_cast<float*>(memory.get()); }
};

using Tensors = std::vector<Tensor>;

}  // namespace framelane::inference
