#include "pipeline/detection/neural/model.hpp"

#include <fmt/format.h>

#include <fstream>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/detection/neural/onnx_file.hpp"

namespace framelane::neural {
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

/// Whether it takes one colour picture, and otherwise only what `make_inputs` can fill.
bool takes_a_picture(const Tensors& inputs) {
    if (inputs.empty() || inputs[0].type != ElementType::float32 || inputs[0].shape.size() != 4) return false;
    const std::vector<int64_t>& shape = inputs[0].shape;
    const auto is_known = [](const Tensor& input) {
        return (input.type == ElementType::int64 || input.type == ElementType::float32) &&
               (input.name == "pixel_mask" || input.name == "orig_target_sizes");
    };
    return shape[0] <= 1 && (shape[1] == 3 || shape[1] < 0) &&
           std::max(shape[2], shape[3]) <= longest_input_side &&
           std::all_of(inputs.begin() + 1, inputs.end(), is_known);
}

template <class T>
Buffer ones(Backend& backend, size_t count) {
    const Array<T> values = backend.upload<T>(std::vector<T>(count, 1));
    return values.owner;
}

}  // namespace

Model::Model(const std::filesystem::path& file) : signature_{.file = absolute(file)} {
    Runtime::get();  // Its absence is no fault of the file.
    try {
        bytes_ = read_model(file);
        inspect();
        family_ = recognize(signature_);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot use {}: {}", file.string(), error.what()));
    }
}

void Model::inspect() {
    signature_.operators = operators_in(bytes_);
    const auto host = open_cpu_backend();
    Session session(bytes_, {signature_.file.parent_path(), std::nullopt, 1, false});
    for (const char* key : {"author", "task", "head", "names", "imgsz", "stride"})
        signature_.metadata[key] = session.metadata(key);
    declared_inputs_ = signature_.inputs = session.inputs();
    signature_.outputs = session.outputs();
    if (std::ranges::count(signature_.inputs, ElementType::float16, &Tensor::type) > 0)
        throw Error("it takes half-precision floats; export it in full precision");
    if (!takes_a_picture(signature_.inputs)) refuse_layout(signature_);

    const Size declared = signature_.input_size();
    signature_.is_size_fixed = declared.width > 0 && declared.height > 0;
    signature_.inputs =
        make_inputs(*host, signature_.is_size_fixed ? declared : Size{trial_side, trial_side});
    if (!signature_.is_size_fixed || std::ranges::any_of(signature_.outputs, has_free_length))
        signature_.outputs = open(signature_.inputs, std::nullopt, host->host_threads()).try_out();
    for (Tensor& input : signature_.inputs) input.memory = nullptr;
    if (std::ranges::any_of(signature_.outputs, has_free_length)) refuse_layout(signature_);
}

Tensors Model::make_inputs(Backend& backend, Size size) const {
    Tensors inputs = declared_inputs_;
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

Session Model::open(const Tensors& inputs, std::optional<CudaHandles> gpu, int threads) const {
    // With every shape known, the runtime works out beforehand all that depends on shapes alone.
    Session session(with_input_shapes(bytes_, inputs), {signature_.file.parent_path(), gpu, threads});
    session.bind_inputs(inputs);
    return session;
}

}  // namespace framelane::neural
