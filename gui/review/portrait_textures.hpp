#pragma once

#include <map>

#include "pipeline/review/portrait.hpp"

namespace framelane::gui {

/// OpenGL textures of the portraits that have been on screen lately. Needs a current context throughout.
class PortraitTextures {
public:
    PortraitTextures() = default;
    ~PortraitTextures();
    PortraitTextures(const PortraitTextures&) = delete;
    PortraitTextures& operator=(const PortraitTextures&) = delete;

    /// Call it before a frame's first `texture_of`.
    void make_room();
    unsigned texture_of(const std::shared_ptr<const review::Portrait>& portrait);

private:
    struct Texture {
        unsigned id = 0;
        bool is_on_screen = false;
    };

    std::map<std::shared_ptr<const review::Portrait>, Texture> textures_;
};

}  // namespace framelane::gui
