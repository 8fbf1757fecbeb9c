#include "pipeline/inference/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/inference/graph/onnx_file.hpp"

namespace framelane::inference {
namespace {

constexpr int trial_side = 640, longest_input_side = 8192;

std::string read_model(const std::filesystem::path& file) {
    std::error_code reason;
    const uintmax_t size = file_size(file, reason);
    if (reason) throw Error(reason.message());
    if (size > INT_MAX) throw Error("it is larger than the 2 GB that an ONNX file can be");
    std::string bytes(size, 0);
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
        throw Error(std::generic_category().message(errno));
    if (bytes.starts_with("PK"))
        throw Error("it is an archive, as PyTorch saves them; export the model to ONNX");
    return bytes;
}

bool has_free_length(const Tensor& tensor) {
    return std::ranges::any_of(tensor.shape, [](int64_t length) { return length <= 0; });
}

[[noreturn]] void refuse_file(const std::filesystem::path& file, const Error& error) {
    throw Error(fmt::format("cannot use {}: {}", file.string(), error.what()));
}

template <class T>
Buffer ones(Backend& backend, size_t count) {
    const Array<T> values = backend.upload<T>(std::vector<T>(count, 1));
    return values.owner;
}

}  // namespace

bool Signature::takes_a_picture() const {
    if (inputs.empty() || inputs[0].type != ElementType::float32 || inputs[0].shape.size() != 4) return false;
    const Shape& shape = inputs[0].shape;
    const auto is_known = [](const Tensor& input) {
        return (input.type == ElementType::int64 || input.type == ElementType::float32) &&
               (input.name == "pixel_mask" || input.name == "orig_target_sizes") && input.shape.size() <= 3 &&
               std::ranges::all_of(input.shape, [](int64_t length) { return length <= longest_input_side; });
    };
    return (shape[1] == 3 || shape[1] < 0) && std::max(shape[2], shape[3]) <= longest_input_side &&
           std::all_of(inputs.begin() + 1, inputs.end(), is_known);
}

Model::Model(const std::filesystem::path& file) {
    try {
        read(file);
    } catch (const Error& error) {
        refuse_file(file, error);
    }
    if (unsupported_.empty()) return;
    require_runtime(unsupported_);
    try {
        ask_runtime_for_outputs();
    } catch (const Error& error) {
        refuse_file(file, error);
    }
}

bool Model::needs_runtime(const std::filesystem::path& file) {
    try {
        Model model;
        model.read(file);
        return !model.unsupported_.empty();
    } catch (const Error&) {
        return false;
    }
}

void Model::read(const std::filesystem::path& file) {
    bytes_ = read_model(file);
    graph_ = read_graph(bytes_);
    signature_ = {absolute(file), graph_.inputs, graph_.outputs, true, {}, graph_.metadata};
    for (const Node& node : graph_.nodes) signature_.operators.insert(node.kind);
    if (std::ranges::count(signature_.inputs, ElementType::float16, &Tensor::type) > 0)
        throw Error("it takes half-precision floats; export it in full precision");
    if (!signature_.takes_a_picture()) return;

    const Size declared = signature_.input_size();
    signature_.is_size_fixed = declared.width > 0 && declared.height > 0;
    const Size trial = signature_.is_size_fixed ? declared : Size{trial_side, trial_side};
    signature_.inputs[0].shape = {1, 3, trial.height, trial.width};
    try {
        signature_.outputs = plan(trial, graph_.outputs).outputs;
    } catch (const Unsupported& reason) {
        unsupported_ = reason.what();
    }
}

void Model::require_runtime(const std::string& reason) const {
    try {
        Runtime::get();
    } catch (const Error& error) {
        throw Error(fmt::format("{} needs ONNX Runtime, because {}. {}", name(), reason, error.what()));
    }
}

void Model::ask_runtime_for_outputs() {
    const auto host = open_cpu_backend();
    signature_.outputs =
        RuntimeSession(bytes_, {signature_.file.parent_path(), std::nullopt, 1, false}).outputs();
    signature_.inputs = make_inputs(*host, signature_.input_size());
    if (signature_.inputs[0].shape != graph_.inputs[0].shape ||
        std::ranges::any_of(signature_.outputs, has_free_length))
        signature_.outputs = open(signature_.inputs, std::nullopt, host->host_threads()).try_out();
    for (Tensor& input : signature_.inputs) input.memory = nullptr;
}

Tensors Model::make_inputs(Backend& backend, Size size) const {
    Tensors inputs = graph_.inputs;
    inputs[0].shape = {1, 3, size.height, size.width};
    for (Tensor& input : inputs) {
        const std::vector<int64_t> free_lengths = input.name == "pixel_mask"
                                                      ? std::vector<int64_t>{1, size.height, size.width}
                                                      : std::vector<int64_t>{1, 2};
        for (size_t axis = 0; axis < input.shape.size(); ++axis)
            if (input.shape[axis] <= 0)
                input.shape[axis] = axis < free_lengths.size() ? free_lengths[axis] : 1;
        input.memory = input.type == ElementType::int64 ? ones<int64_t>(backend, input.elements())
                                                        : ones<float>(backend, input.elements());
    }
    return inputs;
}

RuntimeSession Model::open(const Tensors& inputs, std::optional<CudaHandles> gpu, int threads) const {
    // With every shape known, the runtime works out beforehand all that depends on shapes alone.
    RuntimeSession session(with_input_shapes(bytes_, inputs), {signature_.file.parent_path(), gpu, threads});
    session.bind_inputs(inputs);
    return session;
}

}  // namespace framelane::inference
