#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "pipeline/base/log.hpp"

namespace framelane::gui {

class InteropTexture;

/// Keeps a picture in an OpenGL texture. From a GPU it is copied there directly; where that cannot work, it
/// goes by way of the host, and the log says why. Needs a current OpenGL context throughout.
class Presenter {
public:
    Presenter(const Backend& backend, Log log);
    ~Presenter();
    Presenter(const Presenter&) = delete;
    Presenter& operator=(const Presenter&) = delete;

    /// `rgba` is finished, and is no longer needed when this returns.
    void present(ConstPixels rgba);

    /// Whether single pixels show as squares when it is enlarged.
    void set_blocky(bool blocky) const;
    /// Part of a finished picture of the same device, in host memory.
    Image<uint8_t> read(ConstPixels pixels) const;

    unsigned texture() const { return texture_; }
    /// "interop" or "upload".
    std::string_view path() const { return use_interop_ ? "interop" : "upload"; }

private:
    void resize(Size size);
    void upload(ConstPixels rgba);

    std::unique_ptr<Backend> backend_;
    Log log_;
    bool use_interop_, is_drawn_by_nvidia_ = false;
    unsigned texture_ = 0;
    std::string renderer_;
    int largest_side_ = 0;
    Size size_;
    std::unique_ptr<InteropTexture> interop_;
};

}  // namespace framelane::gui
