// A convolutional network, planned for one size of input. It is plain data, made without a GPU.
//
// Each frame has a workspace that holds all its feature maps, in half precision with channels last, and after
// them its outputs. Sums over channels are made in single precision.
#pragma once

#include <optional>
#include <vector>

#include "kernels/image.hpp"
#include "kernels/net/instruction.hpp"

namespace framelane::net {

/// Channels move in groups of this many, which is one access of 16 bytes.
constexpr int channel_group = 8;
/// The most slices that one layer reads.
constexpr int most_slices = 16;
/// The most outputs of a projection that follows a convolution. More take so many registers that a launch of
/// their own is as quick.
constexpr int most_projected = 32;

/// The first map is the picture, with each cell of 2x2 pixels as one position. Networks begin by halving its
/// size, and three channels alone would leave the tensor cores nearly empty.
constexpr int cell_channels = 16;
HOST_DEVICE constexpr int cell_channel(int plane, int x, int y) {
    return plane + 4 * y + 8 * x;
}

enum class Activation : uint8_t { none, relu, silu };

struct FeatureMap {
    Size size;
    int channels = 0;  ///< Whole groups.
    int offset = 0;    ///< In halves, within the workspace.
};

/// Whole groups of a map's channels.
struct Slice {
    int map = 0, first = 0, channels = 0;

    bool operator==(const Slice&) const = default;
};

/// A square of inputs. The padding lies above and to the left, and the result's size says how far it goes.
struct Window {
    int side = 1, stride = 1, padding = 0;

    bool operator==(const Window&) const = default;
};

struct Filter {
    Window window;
    Activation activation = Activation::none;
    /// By output, then row and column of the window, then input. A depthwise filter has one input.
    std::vector<float> weights;
    std::vector<float> biases;

    int outputs() const { return static_cast<int>(biases.size()); }
    int inputs() const { return static_cast<int>(weights.size() / outputs() / window.side / window.side); }
};

/// One launch. Its steps run in the order in which they stand here, and only the last one's result is stored.
/// These go together:
///   convolution, enlargement, addend
///   convolution, depthwise, a projection or a pool of 2x2, addend; the convolution is of 1x1 unless its
///   slices
///       are no wider than the picture's cells
///   depthwise, projection, addend
///   one of depthwise, pool and enlargement; addend
struct Layer {
    /// Their channels follow each other, so a concatenation costs nothing.
    std::vector<Slice> sources;
    std::optional<Filter> convolution;
    Size convolved;                    ///< The size after the convolution.
    std::optional<Filter> depthwise;   ///< Of 3x3, with a padding of 1 and a stride of 1 or 2.
    std::optional<Filter> projection;  ///< Of 1x1.
    Window pool;                       ///< Takes the maximum.
    /// Each position becomes a square of this side. After a convolution, the square's positions take its
    /// outputs in equal shares, row by row, which makes a transposed convolution. Otherwise they are all
    /// alike.
    int enlargement = 1;
    std::optional<Slice> addend;
    int result = 0;
};

/// Instructions that do not depend on each other. Their results lie side by side.
struct Pass {
    int offset = 0;  ///< In floats, within the workspace.
    std::vector<Instruction> instructions;
};

struct Program {
    std::vector<FeatureMap> maps;
    std::vector<Layer> layers;
    /// They turn the last maps into the network's outputs.
    std::vector<Pass> passes;
    size_t workspace_bytes = 0;
};

}  // namespace framelane::net
