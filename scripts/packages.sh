# shellcheck shell=bash
# The system packages that the project needs, by their Debian names, and how to get them.
# shellcheck disable=SC2034

product_packages=(
  g++ cmake ninja-build pkg-config
  libavcodec-dev libavdevice-dev libavformat-dev libswresample-dev libswscale-dev
  libhwy-dev libtbb-dev libcli11-dev libfmt-dev libtomlplusplus-dev nlohmann-json3-dev
  liblinear-dev libpugixml-dev libyaml-cpp-dev libcurl4-openssl-dev python3-pip
  libmosquitto-dev libsqlite3-dev libmicrohttpd-dev libfreetype-dev fonts-open-sans
  libglfw3-dev libgl-dev libopengl-dev libimgui-dev libstb-dev libsdl2-dev)
test_packages=(
  ffmpeg libgtest-dev libgmock-dev librapidcheck-dev libegl-dev libegl-mesa0 libgl1-mesa-dri
  libopencv-objdetect-dev libopencv-imgproc-dev xvfb xdotool libffmpeg-nvenc-dev openssl python3-dev python3-venv)

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# The one that environment.yml makes has all that is needed.
in_conda_environment() { [[ -n ${CONDA_PREFIX-} && -f $CONDA_PREFIX/lib/pkgconfig/libhwy.pc ]]; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "error: there is no sudo here; as root, run: $*" >&2
    return 1
  fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) == ii* ]] || return 1
  # Dear ImGui's backends lie among its documentation, which minimal systems leave out on installing.
  [[ $1 != libimgui-dev || -e $(dpkg -L "$1" | grep '/backends/imgui_impl_glfw.cpp$' || echo /) ]]
}

install_missing() {
  local package missing=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --reinstall \
    -o 'Dpkg::Options::=--path-include=/usr/share/doc/libimgui-dev/*' "${missing[@]}" >/dev/null
}
