#include "gui/review/portrait_textures.hpp"

#include <GL/gl.h>

namespace framelane::gui {

PortraitTextures::~PortraitTextures() {
    for (const auto& [portrait, texture] : textures_) glDeleteTextures(1, &texture.id);
}

void PortraitTextures::make_room() {
    constexpr size_t most = 2000;
    if (textures_.size() > most)
        std::erase_if(textures_, [](const auto& entry) {
            if (!entry.second.is_on_screen) glDeleteTextures(1, &entry.second.id);
            return !entry.second.is_on_screen;
        });
    for (auto& [portrait, texture] : textures_) texture.is_on_screen = false;
}

unsigned PortraitTextures::texture_of(const std::shared_ptr<const review::Portrait>& portrait) {
    auto& [texture, is_on_screen] = textures_[portrait];
    is_on_screen = true;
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
