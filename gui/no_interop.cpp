// Takes the place of interop_texture.cpp in a build without CUDA.
#include "gui/interop_texture.hpp"
#include "kernels/error.hpp"

namespace framelane::gui {

std::unique_ptr<InteropTexture> register_texture(unsigned /*texture*/, Backend& /*backend*/) {
    throw Error("this build has no CUDA support");
}

}  // namespace framelane::gui
