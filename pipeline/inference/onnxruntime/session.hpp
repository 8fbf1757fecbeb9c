#pragma once

#include <filesystem>

#include "kernels/queue.hpp"
#include "pipeline/inference/graph/tensor.hpp"
#include "pipeline/inference/onnxruntime/runtime.hpp"

namespace framelane::inference {

/// A model, set up by ONNX Runtime for one device. One thread uses it at a time. Every call throws `Error`.
class RuntimeSession {
public:
    struct AvOptions {
        /// Where the weights are, if the model keeps them in files of their own.
        std::filesystem::path folder;
        std::optional<CudaHandles> gpu;
        int threads = 1;
        bool is_optimized = true;
    };

    RuntimeSession(std::string_view model, const AvOptions& options);

    /// As the model declares them.
    const Tensors& outputs() const { return outputs_; }

    /// Tensors are in the session's device's memory, in the declared order, and stay for as long as it runs.
    void bind_inputs(const Tensors& tensors) { input_values_ = values_of(tensors); }
    /// Runs once, only to see which shapes the outputs have.
    Tensors try_out();
    void bind_outputs(const Tensors& tensors) { output_values_ = values_of(tensors); }
    /// On a GPU it only enqueues, on the stream that it was given.
    void run();

private:
    using Values = std::vector<std::shared_ptr<OrtValue>>;

    Values values_of(const Tensors& tensors) const;
    void run_into(std::vector<OrtValue*>& results);

    const Runtime& runtime_ = Runtime::get();
    std::shared_ptr<OrtSession> session_;
    std::shared_ptr<OrtMemoryInfo> memory_;
    std::shared_ptr<OrtRunOptions> run_options_;
    Tensors inputs_, outputs_;
    Values input_values_, output_values_, trial_values_;
};

}  // namespace framelane::inference
