#pragma once

#include "kernels/backend.hpp"
#include "pipeline/detection/neural/family.hpp"
#include "pipeline/detection/neural/session.hpp"

namespace framelane::neural {

/// An ONNX file, read and recognised.
class Model {
public:
    /// Throws `Error` that names the file.
    explicit Model(const std::filesystem::path& file);

    const Family& family() const { return *family_; }
    const Signature& signature() const { return signature_; }

    /// The inputs for a picture of that size, in the backend's memory. All but the picture are ones: a mask
    /// of the pixels that count, or the size that boxes are scaled to.
    Tensors make_inputs(Backend& backend, Size size) const;
    /// A session for such inputs, which it is bound to. Throws `Error`.
    Session open(const Tensors& inputs, std::optional<CudaHandles> gpu, int threads) const;

private:
    void inspect();

    std::string bytes_;
    Tensors declared_inputs_;
    Signature signature_;
    std::unique_ptr<Family> family_;
};

}  // namespace framelane::neural
