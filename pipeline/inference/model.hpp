#pragma once

#include <set>

#include "kernels/backend.hpp"
#include "pipeline/inference/graph/plan.hpp"
#include "pipeline/inference/onnxruntime/session.hpp"

namespace framelane::inference {

/// What a file shows of itself.
struct Signature {
    std::filesystem::path file;
    /// The picture comes first. Lengths that the file leaves free are those of a trial.
    Tensors inputs, outputs;
    bool is_size_fixed = true;
    std::set<std::string> operators;
    std::map<std::string, std::string> metadata;

    Size input_size() const { return {inputs.front().length(3), inputs.front().length(2)}; }
    std::string entry(const std::string& key) const { return metadata.contains(key) ? metadata.at(key) : ""; }
    /// Whether it takes one colour picture, and otherwise only what `Model::make_inputs` can fill.
    bool takes_a_picture() const;
};

/// An ONNX file. It needs ONNX Runtime only if our kernels cannot run it.
class Model {
public:
    /// Throws `Error` that names the file.
    explicit Model(const std::filesystem::path& file);
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    /// Whether a sound file has a layer that our kernels lack.
    static bool needs_runtime(const std::filesystem::path& file);

    std::string name() const { return signature_.file.filename().string(); }
    const Signature& signature() const { return signature_; }
    /// Why our kernels cannot run it at its own size. Empty if they can.
    const std::string& unsupported() const { return unsupported_; }

    /// Throws `Unsupported`.
    Plan plan(Size size, const Tensors& outputs) const { return plan_for(graph_, size, outputs); }

    /// Throws `Error` that gives the reason for needing ONNX Runtime, unless that is here.
    void require_runtime(const std::string& reason) const;
    /// The inputs for a picture of that size, in the backend's memory. All but the picture are ones: a mask
    /// of the pixels that count, or the size that boxes are scaled to.
    Tensors make_inputs(Backend& backend, Size size) const;
    /// A session for such inputs, which it is bound to. Throws `Error`.
    RuntimeSession open(const Tensors& inputs, std::optional<CudaHandles> gpu, int threads) const;

private:
    Model() = default;
    void read(const std::filesystem::path& file);
    void ask_runtime_for_outputs();

    std::string bytes_;
    Graph graph_;
    Signature signature_;
    std::string unsupported_;
};

}  // namespace framelane::inference
