// Each kind of layer on the GPU, against the plain reference.
#include <fmt/format.h>
#include <algorithm>

#include <random>

#include "kernels/net/loaded_program.hpp"
#include "tests/reference/network.hpp"
#include "tests/support/backends.hpp"

namespace framelane::test {
namespace {

using net::Activation;
using Half = _Float16;

/// A program of one layer, which gets a step at a time.
class OneLayer {
public:
    /// Each source is a part of a wider map.
    OneLayer(Size size, const std::vector<int>& sources, Activation activation)
        : size_(size), activation_(activation) {
        for (const int channels : sources) {
            layer_.sources.push_back(new_slice(channels));
            channels_ += channels;
        }
    }

    OneLayer& convolve(int outputs, int side = 1, int stride = 1) {
        layer_.convolution = filter({side, stride, side / 2}, channels_, outputs);
        layer_.convolved = size_;
        return *this;
    }
    OneLayer& filter_depthwise(int stride) {
        layer_.depthwise = filter({3, stride, 1}, 1, channels_);
        return *this;
    }
    OneLayer& project(int outputs) {
        layer_.projection = filter({}, channels_, outputs);
        return *this;
    }
    OneLayer& pool(net::Window window) {
        layer_.pool = window;
        size_ = {size_.width / window.stride, size_.height / window.stride};
        return *this;
    }
    OneLayer& enlarge() {
        layer_.enlargement = 2;
        size_ = {2 * size_.width, 2 * size_.height};
        if (layer_.convolution) channels_ /= 4;
        return *this;
    }
    OneLayer& add() {
        layer_.addend = new_slice(channels_);
        return *this;
    }

    net::Program program() {
        layer_.result = new_map(channels_);
        program_.layers = {layer_};
        return program_;
    }

private:
    int new_map(int channels) {
        program_.maps.push_back({size_, channels, static_cast<int>(program_.workspace_bytes / 2)});
        program_.workspace_bytes += 2 * size_.area() * channels;
        return static_cast<int>(program_.maps.size()) - 1;
    }
    net::Slice new_slice(int channels) { return {new_map(channels + 16), 8, channels}; }

    net::Filter filter(net::Window window, int inputs, int outputs) {
        const int depth = inputs * window.side * window.side;
        net::Filter made{window, activation_, std::vector<float>(depth * outputs),
                         std::vector<float>(outputs)};
        std::uniform_real_distribution<float> any(-1, 1);
        for (float& weight : made.weights)
            weight = any(random_) * std::sqrt(3.0F / static_cast<float>(depth));
        for (float& bias : made.biases) bias = any(random_);
        size_ = {ceil_div(size_.width, window.stride), ceil_div(size_.height, window.stride)};
        channels_ = outputs;
        return made;
    }

    Size size_;
    Activation activation_;
    int channels_ = 0;
    std::mt19937 random_{1};
    net::Layer layer_;
    net::Program program_;
};

class GpuLayers : public GpuTest {
protected:
    struct Outcome {
        std::vector<Half> workspace;
        bool has_overflowed;
    };

    /// Of the last frame. The others have ones.
    Outcome run(const net::Program& program, const std::vector<Half>& workspace, int frames) {
        std::vector<Half> all((frames - 1) * workspace.size(), 1);
        all.insert(all.end(), workspace.begin(), workspace.end());
        const Array<Half> on_device = backend().upload<Half>(all);
        const Array<int> overflows = backend().array<int>(frames, Memory::host);
        std::ranges::fill(overflows, 0);
        const auto loaded = net::load_program(backend(), program);
        loaded->run(backend(), {reinterpret_cast<std::byte*>(on_device.data()), frames, overflows.data()});
        const Array<Half> after = backend().download(on_device);
        backend().finish();
        EXPECT_EQ(std::ranges::count(overflows.first(frames - 1), 1), 0);
        return {{after.end() - std::ssize(workspace), after.end()}, overflows.back() != 0};
    }

    /// A large batch takes other shares of the work, and must give the same bytes.
    void check(OneLayer layer) {
        const net::Program program = layer.program();
        reference::Workspace expected(program);
        std::vector<Half> before(expected.halves.size());
        std::mt19937 random(2);
        for (size_t i = 0; i < before.size(); ++i)
            expected.halves[i] = before[i] =
                static_cast<Half>(std::uniform_real_distribution<float>(-2, 2)(random));
        expected.run(program);

        const Outcome alone = run(program, before, 1);
        EXPECT_FALSE(alone.has_overflowed);
        for (size_t i = 0; i < before.size(); ++i)
            ASSERT_NEAR(static_cast<float>(alone.workspace[i]), expected.halves[i], 0.015) << "at " << i;
        const net::FeatureMap& result = program.maps.back();
        const auto frames = static_cast<int>(std::min<int64_t>(2 + 80'000 / result.size.area(), 200));
        for (const int count : {frames / 4 + 1, frames})
            EXPECT_TRUE(run(program, before, count).workspace == alone.workspace);
    }

    /// Calls `use` with makers of layers at ragged sizes, with sources of every kind of chunk.
    template <class Use>
    static void for_each_start(Use use) {
        const std::vector<std::tuple<Size, std::vector<int>, Activation>> starts{
            {{2, 3}, {8}, Activation::none},
            {{33, 10}, {16, 8}, Activation::relu},
            {{37, 19}, {24, 16, 8}, Activation::silu},
            {{50, 34}, {80}, Activation::relu}};
        for (const auto& [size, sources, activation] : starts) {
            SCOPED_TRACE(fmt::format("{}x{}", size.width, size.height));
            use([&, at = size, &slices = sources, kind = activation] { return OneLayer(at, slices, kind); });
        }
    }
};

TEST_F(GpuLayers, AConvolutionEqualsTheReference) {
    for_each_start([&](auto start) {
        for (const int outputs : {8, 24, 64, 88}) {
            SCOPED_TRACE(outputs);
            check(start().convolve(outputs));
            check(start().convolve(outputs, 3, 2).add());
            check(start().convolve(4 * outputs).enlarge().add());
        }
        check(start().convolve(16, 2));
        check(start().convolve(16, 5));
    });
}

TEST_F(GpuLayers, AProjectedDepthwiseFilterEqualsTheReference) {
    for_each_start([&](auto start) {
        for (const int stride : {1, 2})
            for (const int outputs : {16, 40, 96})
                check(start().filter_depthwise(stride).project(outputs).add());
    });
}

TEST_F(GpuLayers, ABottleneckEqualsTheReference) {
    for_each_start([&](auto start) {
        for (const int stride : {1, 2}) {
            for (const auto& [hidden, outputs] : {std::pair{8, 8}, {48, 24}, {16, 32}, {88, 16}}) {
                SCOPED_TRACE(fmt::format("{} and {} at a stride of {}", hidden, outputs, stride));
                check(start().convolve(hidden).filter_depthwise(stride).project(outputs).add());
                check(start().convolve(hidden).filter_depthwise(stride));
            }
        }
        check(start().convolve(48).filter_depthwise(1).pool({2, 2, 0}).add());
    });
    for (const int stride : {1, 2})
        check(OneLayer({37, 19}, {16, 8}, Activation::silu)
                  .convolve(32, 3, stride)
                  .filter_depthwise(3 - stride)
                  .project(16));
}

TEST_F(GpuLayers, ChannelwiseLayersEqualTheReference) {
    for_each_start([&](auto start) {
        for (const int stride : {1, 2}) check(start().filter_depthwise(stride).add());
        for (const net::Window window : {net::Window{2, 2, 0}, {5, 1, 2}, {13, 1, 6}})
            check(start().pool(window));
        check(start().enlarge().add());
        check(start().add());
    });
}

TEST_F(GpuLayers, AnOverflowIsNoticedInEachStepAndOnlyInItsFrame) {
    const auto start = [] { return OneLayer({20, 9}, {16}, Activation::relu); };
    const auto overflows = [&](OneLayer layer, std::optional<net::Filter> net::Layer::* step, float weight) {
        net::Program program = layer.program();
        for (const auto other : {&net::Layer::convolution, &net::Layer::depthwise, &net::Layer::projection})
            if (auto& filter = program.layers[0].*other)
                std::ranges::fill(filter->weights, other == step ? weight : 0.1F);
        return run(program, std::vector<Half>(program.workspace_bytes / 2, step ? 400 : 40'000), 2)
            .has_overflowed;
    };
    for (const auto step : {&net::Layer::convolution, &net::Layer::depthwise, &net::Layer::projection}) {
        EXPECT_TRUE(overflows(start().convolve(16).filter_depthwise(1).project(16), step, 100));
        EXPECT_FALSE(overflows(start().convolve(16).filter_depthwise(1).project(16), step, 1));
    }
    // The ReLU would make it zero, although the sum may have come back within range.
    EXPECT_TRUE(overflows(start().filter_depthwise(1), &net::Layer::depthwise, -100));
    EXPECT_TRUE(overflows(start().add(), nullptr, 0));
}

}  // namespace
}  // namespace framelane::test
