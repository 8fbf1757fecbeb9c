#include "gui/presenter.hpp"

#include <GL/gl.h>
#include <GL/glext.h>
#include <fmt/format.h>

#include "gui/interop_texture.hpp"
#include "kernels/algorithms.hpp"
#include "kernels/error.hpp"

namespace framelane::gui {

Presenter::Presenter(const Backend& backend, Log log)
    : backend_(backend.fork()), log_(std::move(log)), use_interop_(backend.cuda_handles().has_value()) {
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest_side_);
    renderer_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    is_drawn_by_nvidia_ =
        std::string_view(reinterpret_cast<const char*>(glGetString(GL_VENDOR))).starts_with("NVIDIA");
    glGenTextures(1, &texture_);
    glBindTexture(GL_TEXTURE_2D, texture_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_ONE);  // A picture's fourth byte means nothing.
}

Presenter::~Presenter() {
    interop_.reset();
    glDeleteTextures(1, &texture_);
}

void Presenter::present(ConstPixels rgba) {
    Picture fitted;
    if (rgba.size.width > largest_side_ || rgba.size.height > largest_side_) {
        fitted = backend_->image(
            {std::min(rgba.size.width, largest_side_), std::min(rgba.size.height, largest_side_)}, 4);
        backend_->resize(rgba, fitted);
        rgba = fitted;
    }

    glBindTexture(GL_TEXTURE_2D, texture_);
    if (rgba.size != size_) resize(rgba.size);
    // CUDA's driver is not safe to call on another maker's context, such as a laptop's integrated one.
    if (use_interop_ && !is_drawn_by_nvidia_) {
        use_interop_ = false;
        log_.note(fmt::format("OpenGL runs on {} and not on the NVIDIA card; uploading pictures", renderer_));
    }
    if (use_interop_) {
        try {
            if (!interop_) interop_ = register_texture(texture_, *backend_);
            return interop_->copy_from(rgba);
        } catch (const Error& error) {
            interop_.reset();
            use_interop_ = false;
            log_.warn(
                fmt::format("CUDA cannot share a texture with OpenGL on {} ({}); uploading pictures instead",
                            renderer_, error.what()));
        }
    }
    upload(rgba);
}

void Presenter::set_blocky(bool blocky) const {
    glBindTexture(GL_TEXTURE_2D, texture_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, blocky ? GL_NEAREST : GL_LINEAR);
}

Picture Presenter::read(ConstPixels pixels) const {
    Picture on_host = copied(*backend_, pixels, Memory::host);
    backend_->finish();
    return on_host;
}

void Presenter::resize(Size size) {
    interop_.reset();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    size_ = size;
}

void Presenter::upload(ConstPixels rgba) {
    Picture on_host;
    if (backend_->cuda_handles() || rgba.pitch < 0) rgba = on_host = read(rgba);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<int>(rgba.pitch / 4));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_BYTE, rgba.data);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

}  // namespace framelane::gui
