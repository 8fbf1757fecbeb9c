#include "pipeline/inference/onnxruntime/session.hpp"

#include <algorithm>
#include <array>

namespace framelane::inference {
namespace {

void add_cuda_provider(const Runtime& runtime, OrtSessionOptions* options, const CudaHandles& gpu) {
    runtime.prepare_cuda();
    const auto cuda = runtime.create(ort::CreateCUDAProviderOptions, ort::ReleaseCUDAProviderOptions);
    const std::string device = std::to_string(gpu.device);
    // Timing cuDNN's algorithms would take seconds, and let results vary from run to run.
    const std::array keys{"device_id", "cudnn_conv_algo_search"};
    const std::array values{device.c_str(), "HEURISTIC"};
    runtime.call(ort::UpdateCUDAProviderOptions, cuda.get(), keys.data(), values.data(), keys.size());
    runtime.call(ort::UpdateCUDAProviderOptionsWithValue, cuda.get(), "user_compute_stream", gpu.stream);
    runtime.call(ort::SessionOptionsAppendExecutionProvider_CUDA_V2, options, cuda.get());
}

std::shared_ptr<OrtSessionOptions> session_options(const Runtime& runtime,
                                                   const RuntimeSession::AvOptions& wanted) {
    auto options = runtime.create(ort::CreateSessionOptions, ort::ReleaseSessionOptions);
    runtime.call(ort::SetIntraOpNumThreads, options.get(), wanted.threads);
    // Idle threads would spin on the cores that decoders and other contexts need.
    runtime.call(ort::AddSessionConfigEntry, options.get(), "session.force_spinning_stop", "1");
    runtime.call(ort::AddSessionConfigEntry, options.get(),
                 "session.model_external_initializers_file_folder_path", wanted.folder.c_str());
    if (!wanted.is_optimized)
        runtime.call(ort::SetSessionGraphOptimizationLevel, options.get(), ort::no_optimization);
    // The pattern would be allocated beside the first run's memory, and gains no speed on the CPU.
    if (!wanted.gpu) runtime.call(ort::DisableMemPattern, options.get());
    if (wanted.gpu) add_cuda_provider(runtime, options.get(), *wanted.gpu);
    return options;
}

Tensor described(const Runtime& runtime, std::string name, const ort::ShapeInfo* info) {
    Tensor tensor{std::move(name)};
    if (info == nullptr) return tensor;  // A sequence or a map.
    int type = 0;
    size_t rank = 0;
    runtime.call(ort::GetTensorElementType, info, &type);
    runtime.call(ort::GetDimensionsCount, info, &rank);
    tensor.type = static_cast<ElementType>(type);
    tensor.shape.resize(rank);
    runtime.call(ort::GetDimensions, info, tensor.shape.data(), rank);
    return tensor;
}

Tensors declared(const Runtime& runtime, const OrtSession* session, auto get_count, auto get_name,
                 auto get_type) {
    size_t count = 0;
    runtime.call(get_count, session, &count);
    Tensors tensors;
    for (size_t i = 0; i < count; ++i) {
        const auto type = runtime.create(get_type, ort::ReleaseTypeInfo, session, i);
        const ort::ShapeInfo* info = nullptr;
        runtime.call(ort::CastTypeInfoToTensorInfo, type.get(), &info);
        const auto name = [&](OrtAllocator* allocator, char** text) {
            runtime.call(get_name, session, i, allocator, text);
        };
        tensors.push_back(described(runtime, runtime.text_from(name), info));
    }
    return tensors;
}

std::vector<const char*> names_of(const Tensors& tensors) {
    std::vector<const char*> names(tensors.size());
    std::ranges::transform(tensors, names.begin(), [](const Tensor& tensor) { return tensor.name.c_str(); });
    return names;
}

std::vector<OrtValue*> addresses_of(const std::vector<std::shared_ptr<OrtValue>>& values) {
    std::vector<OrtValue*> addresses(values.size());
    std::ranges::transform(values, addresses.begin(), [](const auto& value) { return value.get(); });
    return addresses;
}

}  // namespace

RuntimeSession::RuntimeSession(std::string_view model, const AvOptions& options)
    : session_(runtime_.create(ort::CreateSessionFromArray, ort::ReleaseSession, runtime_.environment(),
                               model.data(), model.size(), session_options(runtime_, options).get())),
      memory_(runtime_.create(ort::CreateMemoryInfo, ort::ReleaseMemoryInfo, options.gpu ? "Cuda" : "Cpu",
                              ort::device_allocator, options.gpu ? options.gpu->device : 0,
                              ort::default_memory)),
      run_options_(runtime_.create(ort::CreateRunOptions, ort::ReleaseRunOptions)),
      inputs_(declared(runtime_, session_.get(), ort::SessionGetInputCount, ort::SessionGetInputName,
                       ort::SessionGetInputTypeInfo)),
      outputs_(declared(runtime_, session_.get(), ort::SessionGetOutputCount, ort::SessionGetOutputName,
                        ort::SessionGetOutputTypeInfo)) {
    runtime_.call(ort::AddRunConfigEntry, run_options_.get(), "disable_synchronize_execution_providers", "1");
}

RuntimeSession::Values RuntimeSession::values_of(const Tensors& tensors) const {
    Values values;
    for (const Tensor& tensor : tensors)
        values.push_back(runtime_.create(
            ort::CreateTensorWithDataAsOrtValue, ort::ReleaseValue, memory_.get(), tensor.memory.get(),
            tensor.bytes(), tensor.shape.data(), tensor.shape.size(), static_cast<int>(tensor.type)));
    return values;
}

Tensors RuntimeSession::try_out() {
    std::vector<OrtValue*> results(outputs_.size());
    run_into(results);
    Tensors shapes;
    for (size_t i = 0; i < results.size(); ++i) {
        // A copy into it may still be under way on the GPU, so it is kept.
        const auto& value = trial_values_.emplace_back(runtime_.owned(results[i], ort::ReleaseValue));
        const auto info =
            runtime_.create(ort::GetTensorTypeAndShape, ort::ReleaseTensorTypeAndShapeInfo, value.get());
        shapes.push_back(described(runtime_, outputs_[i].name, info.get()));
    }
    return shapes;
}

void RuntimeSession::run() {
    std::vector<OrtValue*> results = addresses_of(output_values_);
    run_into(results);
}

void RuntimeSession::run_into(std::vector<OrtValue*>& results) {
    runtime_.call(ort::Run, session_.get(), run_options_.get(), names_of(inputs_).data(),
                  addresses_of(input_values_).data(), inputs_.size(), names_of(outputs_).data(),
                  outputs_.size(), results.data());
}

}  // namespace framelane::inference
