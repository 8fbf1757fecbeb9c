#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace framelane::gui {

/// An OpenGL texture that CUDA can write. It must go before the texture is resized or deleted.
class InteropTexture {
public:
    virtual ~InteropTexture() = default;
    /// Waits until it is done. Throws `Error`.
    virtual void copy_from(ConstPixels rgba) = 0;
};

/// Throws `Error` if OpenGL runs on another GPU or in software, and leaves no CUDA error behind.
std::unique_ptr<InteropTexture> register_texture(unsigned texture, Backend& backend);

}  // namespace framelane::gui
