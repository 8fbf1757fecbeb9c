#include "gui/portrait_textures.hpp"

#include <GL/gl.h>

namespace framelane::gui {

void PortraitTextures::clear() {
    for (const auto& [portrait, texture] : textures_) glDeleteTextures(1, &texture);
    textures_.clear();
}

void PortraitTextures::make_room() {
    constexpr size_t most = 200;
    if (textures_.size() > most) clear();
}

unsigned PortraitTextures::texture_of(const std::shared_ptr<const review::Portrait>& portrait) {
    unsigned& texture = textures_[portrait];
    if (texture != 0) return texture;
    constexpr Size size = review::Portrait::size;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 portrait->pixels.data());
    return texture;
}

}  // namespace framelane::gui
