// The presenter under EGL, which needs no display.
#include "gui/presenter.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Presenting);

/// Makes a context current on the first device that gives one.
bool open_opengl() {
    const auto query_devices =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    if (query_devices == nullptr || query_devices(devices.size(), devices.data(), &count) == EGL_FALSE)
        return false;
    return std::ranges::any_of(std::span(devices).first(count), [](EGLDeviceEXT device) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
        if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE || eglBindAPI(EGL_OPENGL_API) == EGL_FALSE)
            return false;
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
        return context != EGL_NO_CONTEXT &&
               eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
    });
}

void expect_texture_follows_the_engine(Backend& backend, gui::Presenter& presenter) {
    for (const Size size : {Size{333, 77}, {333, 77}, {1920, 1080}, {1, 1}}) {
        static unsigned seed = 0;
        Frame frame = run_chain(backend, "sobel", scene(size, 4, ++seed));
        presenter.present(frame.picture(backend));
        HostImage shown(size, 4);
        glBindTexture(GL_TEXTURE_2D, presenter.texture());
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, shown.bytes.data());
        EXPECT_TRUE(images_near(shown, download(backend, frame.picture(backend))));
    }
}

TEST_P(Presenting, TheTextureEqualsTheEnginesOutputAtEverySize) {
    ASSERT_TRUE(open_opengl()) << "EGL has no device";
    gui::Presenter presenter(backend(), {});
    expect_texture_follows_the_engine(backend(), presenter);
    EXPECT_EQ(presenter.path(), GetParam() == "cuda" ? "interop" : "upload");
}

TEST_F(GpuTest, AFailedRegistrationFallsBackToUploading) {
    ASSERT_TRUE(open_opengl()) << "EGL has no device";
    int warnings = 0;
    gui::Presenter presenter(backend(), {.warn = [&](const std::string& /*line*/) { ++warnings; }});
    // Without a current context, CUDA refuses as it does when OpenGL runs on another GPU.
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    presenter.present(upload(backend(), scene({8, 8}, 4)));
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);

    expect_texture_follows_the_engine(backend(), presenter);
    EXPECT_EQ(presenter.path(), "upload");
    EXPECT_EQ(warnings, 1);
}

}  // namespace
}  // namespace framelane::test
