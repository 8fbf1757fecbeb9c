# shellcheck shell=bash
# Gets a CUDA compiler for a machine that has a card, but no toolkit that suits it.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# The last CUDA 12 knows the newest cards, and what it builds runs on every driver from 525 on.
widest_cuda=12.9

# Sets `driver` to the driver's major version and `architecture` to the first card's, such as 550 and 86.
# They stay empty without a driver.
read_gpu() {
  driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | sed -n '1s/^\([0-9]\+\).*/\1/p') || true
  architecture=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed -n '1s/^\([0-9]\+\)\.\([0-9]\)$/\1\2/p') || true
}

newest_cuda_for() { echo $(($1 >= 580 ? 13 : $1 >= 525 ? 12 : 11)); }

gcc_major() { gcc -dumpversion | cut -d. -f1; }

# Nothing goes into a Python, so the user's rules for that do not apply.
pip_into() {
  PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 PIP_ROOT_USER_ACTION=ignore python3 -m pip install -q --target "$@"
}

# The C library declares sinpi and cospi from 2.41 on, and rsqrt from 2.42 on, each with `noexcept`. A toolkit
# has to agree, and one that knows this has a macro in that place.
agree_with_glibc() {
  local headers=("$1"/crt/math_functions.{h,hpp}) name
  for name in sinpi cospi rsqrt; do
    grep -qE "^extern .* $name\(double x\);" "${headers[0]}" || continue
    sed -Ei "/^(extern __DEVICE_FUNCTIONS_DECL__|__func__)/s/\b${name}f?\((const )?(double|float) [ax]\)/& noexcept(true)/" \
      "${headers[@]}" || return
  done
}

# CUDA 12 takes GCC 14 at most, and the systems that have a later one offer that beside it.
give_older_gcc() {
  (($(gcc_major) > 14)) || return 0
  # A build by pip installs no system packages, and so has not loaded the function for that.
  if ! command -v g++-14 >/dev/null && declare -F install_missing >/dev/null && has_apt; then install_missing g++-14; fi
  command -v g++-14 >/dev/null || { echo "error: CUDA 12 needs g++-14; install that, or a driver from 580 on" && return 1; }
  mkdir "$1/host" && ln -s "$(command -v g++-14)" "$1/host/g++" && ln -s "$(command -v gcc-14)" "$1/host/gcc" || return
  # shellcheck disable=SC2016  # nvcc fills that in.
  echo 'compiler-bindir = $(_HERE_)/../host' >>"$1/bin/nvcc.profile"
}

# install_toolkit FOLDER VERSION: the folder appears only once it is whole.
install_toolkit() {
  local draft toolkit
  draft=$(dirname "$1")/.toolkit.part
  echo "Installing NVIDIA's CUDA $2 compiler into $1, under NVIDIA's licence"
  python3 -m pip --version >/dev/null 2>&1 || install_missing python3-pip || return
  rm -rf "$draft"
  if [[ $2 == 12.* ]]; then
    toolkit=$draft/cuda
    pip_into "$draft/python" py-rattler && PYTHONPATH=$draft/python python3 "$scripts/fetch_cuda.py" "$toolkit" "$2" || return
    agree_with_glibc "$toolkit/targets/x86_64-linux/include" && give_older_gcc "$toolkit" || return
  else
    toolkit=$draft/nvidia/cu13
    pip_into "$draft" "cuda-toolkit[nvcc,nvvm,crt,cudart,cccl,nvtx,nvrtc]==$2.*" || return
    # Wheels cannot hold links, and nvcc and CMake look for these names.
    ln -s lib "$toolkit/lib64" && ln -s libcudart.so.13 "$toolkit/lib/libcudart.so" || return
    agree_with_glibc "$toolkit/include" || return
  fi
  mv "$toolkit" "$1" && rm -rf "$draft"
}

# CMake keeps the compiler that it once found, and all that follows from it.
forget_toolkit() {
  rm -rf "$1/CMakeFiles" "$1/build.ninja"
  [[ ! -f $1/CMakeCache.txt ]] || cmake -B "$1" -S "$scripts/.." -G Ninja --log-level=ERROR \
    -U CMAKE_CUDA_COMPILER -U 'CUDA*' -U NVTX_INCLUDE_DIR
}

has_usable_gpu() {
  read_gpu
  [[ -n $driver ]] && ((${architecture:-75} >= 75))
}

# fetch_toolkit FOLDER: fails, with a warning, unless find_nvcc then finds a compiler. Call read_gpu first.
fetch_toolkit() {
  local version
  "$scripts/find_nvcc" "$1" >/dev/null && return
  case $(newest_cuda_for "$driver") in
    13) if (($(gcc_major) > 15)); then version=13.4; else version=13.0; fi ;;  # The first that takes this GCC.
    12) version=$widest_cuda ;;
    *) echo "warning: building for the CPU alone, because NVIDIA's driver is $driver and 525 is needed" && return 1 ;;
  esac
  if [[ -d $1/toolkit-$version ]] || ! install_toolkit "$1/toolkit-$version" $version ||
    ! "$scripts/find_nvcc" "$1" >/dev/null; then
    echo "warning: building for the CPU alone, because no CUDA compiler that suits this machine could be installed"
    return 1
  fi
}

# provide_toolkit BUILD_FOLDER: sees to it that the build has a compiler that suits the card, if there is a card.
provide_toolkit() {
  local driver architecture in_use
  grep -qs '^FRAMELANE_CUDA:BOOL=OFF' "$1/CMakeCache.txt" && return
  has_usable_gpu || return 0
  in_use=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$1/CMakeCache.txt" 2>/dev/null) || true
  "$scripts/find_nvcc" --check "$in_use" 2>/dev/null && return
  fetch_toolkit "$1" || return 0
  forget_toolkit "$1" || true # The next configuration says what is missing.
}
