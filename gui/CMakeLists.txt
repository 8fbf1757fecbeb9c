find_package(glfw3 3.3 REQUIRED)
set(OpenGL_GL_PREFERENCE GLVND)
find_package(OpenGL REQUIRED)

find_package(imgui CONFIG QUIET)
if(imgui_FOUND)
  add_library(imgui_backends INTERFACE)
  target_link_libraries(imgui_backends INTERFACE imgui::imgui glfw OpenGL::GL)
else()
  # Debian ships Dear ImGui's backends only as sources, among its examples.
  pkg_check_modules(debian_imgui REQUIRED IMPORTED_TARGET imgui)
  find_path(IMGUI_BACKEND_HEADERS imgui_impl_glfw.h HINTS ${debian_imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
  find_path(IMGUI_BACKEND_SOURCES imgui_impl_glfw.cpp
    HINTS ${IMGUI_BACKEND_HEADERS} /usr/share/doc/libimgui-dev/examples/backends REQUIRED)
  add_library(imgui_backends STATIC
    ${IMGUI_BACKEND_SOURCES}/imgui_impl_glfw.cpp ${IMGUI_BACKEND_SOURCES}/imgui_impl_opengl3.cpp)
  target_include_directories(imgui_backends SYSTEM PUBLIC ${IMGUI_BACKEND_HEADERS})
  target_compile_options(imgui_backends PRIVATE -w -fno-sanitize=undefined)  # Not our code.
  target_link_libraries(imgui_backends PUBLIC PkgConfig::debian_imgui glfw OpenGL::GL ${CMAKE_DL_LIBS})
endif()

add_library(framelane_gui STATIC)
file(GLOB viewer_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER viewer_sources EXCLUDE REGEX "/(interop_texture|no_interop).cpp$")
framelane_sources(framelane_gui viewer ${viewer_sources})
file(GLOB panel_sources CONFIGURE_DEPENDS panels/*.cpp)
framelane_sources(framelane_gui panels ${panel_sources})
target_sources(framelane_gui PRIVATE $<IF:$<BOOL:${FRAMELANE_HAS_CUDA}>,interop_texture.cpp,no_interop.cpp>)
target_link_libraries(framelane_gui PUBLIC framelane_pipeline imgui_backends)
