#include "kernels/net/loaded_program.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/net/weights.hpp"

namespace framelane::net {
namespace {

/// Gathers arrays for one upload, because each allocation on a GPU holds up all its threads.
class Upload {
public:
    /// `address` gets the array's place on the device, and stays where it is until then.
    template <class T>
    void add(const std::vector<T>& values, const T*& address) {
        const size_t offset = round_up<size_t>(bytes_.size(), 128);
        bytes_.resize(offset + values.size() * sizeof(T));
        std::memcpy(bytes_.data() + offset, values.data(), values.size() * sizeof(T));
        on_arrival_.emplace_back([&address, offset](const std::byte* start) {
            address = reinterpret_cast<const T*>(start + offset);
        });
    }

    Buffer send(Queue& queue) const {
        const Array<std::byte> sent = queue.upload<std::byte>(bytes_);
        for (const auto& tell : on_arrival_) tell(sent.data());
        queue.finish();
        return sent.owner;
    }

private:
    std::vector<std::byte> bytes_;
    std::vector<std::function<void(const std::byte*)>> on_arrival_;
};

Chunks output_chunks(const Filter& filter) {
    return chunks_of({filter.outputs()}, chunk_for(filter.outputs()));
}

void add_dense(const Filter& filter, const Chunks& inputs, FilterView& view, Upload& upload) {
    const Chunks outputs = output_chunks(filter);
    const int padded = outputs.back().first + outputs.back().width;
    const std::vector<half> weights = dense_weights(filter, inputs, outputs);
    std::vector<float> biases = filter.biases;
    biases.resize(padded);
    view = {.window = filter.window,
            .activation = filter.activation,
            .outputs = filter.outputs(),
            .depth = static_cast<int>(weights.size() / padded)};
    upload.add(weights, view.weights);
    upload.add(biases, view.biases);
}

void add_filters(const Layer& layer, LayerView& view, Upload& upload) {
    std::vector<int> slices(layer.sources.size());
    std::ranges::transform(layer.sources, slices.begin(), &Slice::channels);
    const int widest = std::ranges::max(slices);
    upload.add(std::vector<half>(widest, __float2half(0)), view.zeros);
    view.chunk = chunk_for(widest);
    Chunks chunks = chunks_of(slices, view.chunk);
    if (const auto& filter = layer.convolution) {
        add_dense(*filter, chunks, view.convolution, upload);
        chunks = output_chunks(*filter);
    }
    if (const auto& filter = layer.depthwise) {
        // Alone, it goes through the result's channels and not through the sources'.
        if (!layer.convolution && !layer.projection) chunks = chunks_of({filter->outputs()}, wide_chunk);
        view.depthwise = {
            .window = filter->window, .activation = filter->activation, .outputs = filter->outputs()};
        upload.add(depthwise_weights(*filter, chunks), view.depthwise.weights);
    }
    if (const auto& filter = layer.projection) add_dense(*filter, chunks, view.projection, upload);
}

LayerView view_of(const Layer& layer, std::span<const FeatureMap> maps) {
    const auto slice_view = [&](const Slice& slice) {
        return SliceView{maps[slice.map].offset + slice.first, maps[slice.map].channels, slice.channels};
    };
    LayerView view{.source_count = static_cast<int>(layer.sources.size()),
                   .source_size = maps[layer.sources.front().map].size,
                   .convolved = layer.convolved,
                   .size = maps[layer.result].size,
                   .pool = layer.pool,
                   .enlargement = layer.enlargement,
                   .addend = layer.addend ? slice_view(*layer.addend) : SliceView{},
                   .result = slice_view({layer.result, 0, maps[layer.result].channels})};
    std::ranges::transform(layer.sources, view.sources, slice_view);
    return view;
}

cudaStream_t stream_of(Queue& queue) {
    return static_cast<gpu::CudaBackend&>(queue).stream();
}

class CudaProgram final : public LoadedProgram {
public:
    CudaProgram(Queue& queue, const Program& program)
        : picture_(program.maps.front()), workspace_bytes_(program.workspace_bytes) {
        Upload upload;
        for (const Layer& layer : program.layers)
            add_filters(layer, layers_.emplace_back(view_of(layer, program.maps)), upload);
        for (const Pass& pass : program.passes)
            upload.add(pass.instructions,
                       passes_.emplace_back(pass.offset, pass.instructions.size()).instructions);
        memory_ = upload.send(queue);
    }

    void put_picture(Queue& queue, const Letterbox& picture, std::byte* workspace) const override {
        launch_cells(stream_of(queue), picture, picture_.size,
                     reinterpret_cast<half*>(workspace) + picture_.offset);
        gpu::check_launch();
    }

    void run(Queue& queue, const Batch& batch) const override {
        cudaStream_t stream = stream_of(queue);
        const BatchView view{batch.workspaces, workspace_bytes_, batch.frames, batch.overflows};
        for (const LayerView& layer : layers_) {
            if (layer.convolution.outputs > 0 && layer.depthwise.outputs > 0)
                launch_bottleneck(stream, layer, view);
            else if (layer.convolution.outputs > 0 || layer.projection.outputs > 0)
                launch_convolution(stream, layer, view);
            else
                launch_channelwise(stream, layer, view);
        }
        for (const PassView& pass : passes_)
            launch_pass(stream, {pass.instructions, pass.count}, pass.offset, view);
        gpu::check_launch();
    }

private:
    struct PassView {
        int offset;
        size_t count;
        const Instruction* instructions = nullptr;
    };

    FeatureMap picture_;
    size_t workspace_bytes_;
    std::deque<LayerView> layers_;
    std::deque<PassView> passes_;
    Buffer memory_;
};

}  // namespace

std::unique_ptr<LoadedProgram> load_program(Queue& queue, const Program& program) {
    return std::make_unique<CudaProgram>(queue, program);
}

}  // namespace framelane::net
