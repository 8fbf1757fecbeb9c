# Everything that builds and tests Framelane, CUDA included, without root. See docs/installing.md.
name: framelane
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - cuda-version >=12.4  # The solver takes the newest that the driver runs.
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-nvtx-dev
  - cuda-nvrtc  # For users' kernels.
  - ffmpeg * gpl*
  - libhwy
  - tbb-devel
  - cli11
  - fmt
  - tomlplusplus
  - nlohmann_json
  - pugixml
  - yaml-cpp
  - libcurl
  - mosquitto
  - libsqlite
  - libmicrohttpd
  - freetype
  - font-ttf-opensans
  - pip  # For ONNX Runtime.
  # The viewer.
  - glfw
  - imgui
  - sdl2
  - libgl-devel
  - libopengl-devel
  # The tests.
  - gtest
  - gmock
  - rapidcheck
  - ffnvcodec-headers
  - openssl
  - libegl-devel
  - mesalib
  - xorg-xvfb-server
  - xdotool
