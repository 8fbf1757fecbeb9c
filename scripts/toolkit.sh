# shellcheck shell=bash
# NVIDIA's compiler from its own wheels, for a machine that has a card but no CUDA Toolkit.

has_nvcc() {
  command -v nvcc >/dev/null || [[ -x ${CUDA_HOME-}/bin/nvcc || -x /usr/local/cuda/bin/nvcc ]]
}

# Prints the driver's major version, or fails if there is no driver.
driver_version() {
  nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | sed -n 1p | grep -oE '^[0-9]+'
}

# install_toolkit FOLDER: the folder appears only once it is whole.
install_toolkit() {
  local wheels=$1.part
  echo "Installing NVIDIA's CUDA 13.0 compiler from PyPI into $1, under NVIDIA's licence"
  if has_apt; then install_missing python3-pip || return; fi
  rm -rf "$wheels"
  python3 -m pip install -q --root-user-action=ignore --target "$wheels" \
    'cuda-toolkit[nvcc,nvvm,crt,cudart,cccl,nvtx]==13.0.*' || return
  # Wheels cannot hold links, and nvcc and CMake look for these names.
  ln -s lib "$wheels/nvidia/cu13/lib64" && ln -s libcudart.so.13 "$wheels/nvidia/cu13/lib/libcudart.so" &&
    mv "$wheels/nvidia/cu13" "$1" && rm -rf "$wheels"
}

# provide_toolkit BUILD_FOLDER: succeeds only if it has just installed one.
provide_toolkit() {
  local driver
  if has_nvcc || [[ -d $1/toolkit ]] || grep -qs '^FRAMELANE_CUDA:BOOL=OFF' "$1/CMakeCache.txt"; then return 1; fi
  driver=$(driver_version) || return 1
  if ((driver < 580)); then
    echo "warning: building for the CPU alone, because CUDA 13 needs NVIDIA's driver 580 and this is $driver;" \
      "update it, or install the CUDA Toolkit 12"
    return 1
  fi
  install_toolkit "$1/toolkit" && return
  echo "warning: building for the CPU alone, because the CUDA compiler could not be installed"
  return 1
}
