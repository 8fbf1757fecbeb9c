# Everything comes from the system's packages, which ./run installs, or from environment.yml.

# framelane_need(VARIABLE PACKAGE...) notes Debian's packages unless the variable says that they were found.
function(framelane_need found)
  if(NOT ${found})
    set_property(GLOBAL APPEND PROPERTY missing_packages ${ARGN})
  endif()
endfunction()

function(framelane_check_needs)
  get_property(missing GLOBAL PROPERTY missing_packages)
  if(missing)
    list(JOIN missing " " missing)
    message(FATAL_ERROR "System packages are missing. On Debian or Ubuntu:\n  sudo apt install ${missing}\n")
  endif()
endfunction()

macro(framelane_find name package)
  find_package(${name} QUIET)
  framelane_need(${name}_FOUND ${package})
endmacro()

macro(framelane_find_modules name modules packages)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${modules})
  framelane_need(${name}_FOUND ${packages})
endmacro()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
framelane_find(PkgConfig pkg-config)
framelane_find(TBB libtbb-dev)
framelane_find(fmt libfmt-dev)
framelane_find(nlohmann_json nlohmann-json3-dev)
framelane_find(tomlplusplus libtomlplusplus-dev)
framelane_find(CLI11 libcli11-dev)
framelane_find(pugixml libpugixml-dev)
framelane_find(CURL libcurl4-openssl-dev)
framelane_find_modules(freetype freetype2 libfreetype-dev)
framelane_find_modules(mosquitto libmosquitto libmosquitto-dev)
framelane_find_modules(sqlite sqlite3 libsqlite3-dev)
framelane_find_modules(microhttpd libmicrohttpd libmicrohttpd-dev)
framelane_find_modules(yaml yaml-cpp libyaml-cpp-dev)
framelane_find_modules(highway libhwy libhwy-dev)
framelane_find_modules(ffmpeg "libavformat>=59.27;libavcodec;libavdevice;libavutil;libswscale;libswresample"
  "libavcodec-dev;libavdevice-dev;libavformat-dev;libswresample-dev;libswscale-dev")
find_path(LIBLINEAR_INCLUDE_DIR linear.h PATH_SUFFIXES liblinear)
find_library(LIBLINEAR_LIBRARY linear)

pkg_check_modules(sdl QUIET IMPORTED_TARGET sdl2)  # For the viewer's sound.

# Dear ImGui's own CMake file would ask for Vulkan too, which the viewer does not use.
find_package(glfw3 3.3 QUIET)
find_library(IMGUI_LIBRARY imgui)
find_path(IMGUI_BACKEND_HEADERS imgui_impl_glfw.h PATH_SUFFIXES imgui imgui/backends)
if(IMGUI_BACKEND_HEADERS MATCHES "/backends$")
  # Debian leaves the backends out of the library, and ships their sources among its examples.
  find_path(IMGUI_BACKEND_SOURCES imgui_impl_glfw.cpp
    HINTS ${IMGUI_BACKEND_HEADERS} /usr/share/doc/libimgui-dev/examples/backends)
  set(has_imgui ${IMGUI_BACKEND_SOURCES})
else()
  set(has_imgui ${IMGUI_BACKEND_HEADERS})
endif()

# pip often installs on servers, so there the viewer is built only if what it needs is at hand.
set(viewer_by_default ON)
if(SKBUILD AND NOT (glfw3_FOUND AND has_imgui AND sdl_FOUND))
  set(viewer_by_default OFF)
endif()
