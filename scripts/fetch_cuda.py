"""Install NVIDIA's compiler and runtime from conda-forge: fetch_cuda.py FOLDER VERSION.

NVIDIA's wheels hold nvcc only from CUDA 13 on.
"""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve

PACKAGES = ("cuda-nvcc-impl", "cuda-nvcc-tools", "cuda-cudart-dev", "cuda-cudart-static", "cuda-nvrtc")


async def fetch(folder: str, version: str) -> None:
    # The driver is left out, because any of a major version runs what all its toolkits build.
    machine = [package for package in VirtualPackage.detect() if package.into_generic().name.normalized != "__cuda"]
    records = await solve(["conda-forge"], [f"cuda-version={version}", *PACKAGES], virtual_packages=machine)
    await install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
    # The library's threads can crash an interpreter that is shutting down.
    os._exit(0)
