"""Run clang-tidy on everything that a build compiles: clang_tidy.py BUILD_FOLDER [NAME_PART...].

From version 22 on it passes over system headers, which makes it five times as fast here.
nvcc's command lines mean nothing to Clang, so each file gets a plain one with the same include paths.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Clang's CUDA headers include these, which CUDA 13 no longer has.
REMOVED_CUDA_HEADERS = ("texture_fetch_functions.h",)
# Only calls into NPP and CUB.
LEFT_OUT = ("gpu_peers.cu",)


def clang_flags(entry: dict[str, str], stubs: Path) -> list[str]:
    command = entry["command"].replace("-isystem=", "-isystem").replace("-isystem ", "-isystem")
    words = shlex.split(command)
    flags = ["-std=c++20", "-w", *(word for word in words if re.match("-(I|D|isystem)", word))]
    if not entry["file"].endswith(".cu"):
        return [*flags, "-DHWY_COMPILE_ONLY_STATIC"]  # One instruction set shows all of the code.
    toolkit = Path(words[0]).resolve().parent.parent
    cuda = ["-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version", f"--cuda-path={toolkit}"]
    return [*flags, *cuda, f"-isystem{toolkit}/include/cccl", f"-idirafter{stubs}"]


def check(entry: dict[str, str], stubs: Path) -> bool:
    options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter=^{re.escape(str(ROOT))}/"]
    command = ["clang-tidy-22", *options, entry["file"], "--", *clang_flags(entry, stubs)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, wanted: list[str]) -> int:
    stubs = build / "cuda-stubs"
    stubs.mkdir(exist_ok=True)
    for name in REMOVED_CUDA_HEADERS:
        (stubs / name).touch()
    entries = [
        entry
        for entry in json.loads((build / "compile_commands.json").read_text())
        if Path(entry["file"]).is_relative_to(ROOT)
        and not entry["file"].endswith(LEFT_OUT)
        and "/site-packages/" not in entry["file"]
        and (not wanted or any(part in entry["file"] for part in wanted))
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda entry: check(entry, stubs), entries))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} units clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
