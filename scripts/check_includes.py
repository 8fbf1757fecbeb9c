"""Check that each folder includes only those above it in the table of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_SUFFIXES = {".cpp", ".hpp", ".cu", ".cuh"}
FFMPEG_USERS = ("pipeline/libav/", "pipeline/input/", "pipeline/output/", "tests/")


def folders_in_order() -> list[str]:
    return re.findall(r"^\| `([a-z_/]+/)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def folder_of(path: str, folders: list[str]) -> str | None:
    return max((folder for folder in folders if path.startswith(folder)), key=len, default=None)


def faults_in(file: Path, folders: list[str]) -> Iterator[str]:
    path = file.relative_to(ROOT).as_posix()
    own = folder_of(path, folders)
    if own is None:
        yield f"{path} lies in none of the folders of docs/architecture.md"
        return
    for included in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(), re.MULTILINE):
        other = folder_of(included, folders)
        if other is not None and folders.index(other) > folders.index(own):
            yield f"{path} includes {included}, but {other} comes after {own}"
        if included.startswith("../"):
            yield f"{path} includes {included}; name it from the project's root"
        if included.startswith(("libav", "libsw", "pipeline/libav/libav")) and not own.startswith(FFMPEG_USERS):
            yield f"{path} includes {included}, but only libav/, input/ and output/ use FFmpeg"


def main() -> int:
    folders = folders_in_order()
    tops = {folder.split("/")[0] for folder in folders}
    files = sorted(file for top in tops for file in (ROOT / top).rglob("*") if file.suffix in SOURCE_SUFFIXES)
    faults = [fault for file in files for fault in faults_in(file, folders)]
    faults += [f"{folder} does not exist" for folder in folders if not (ROOT / folder).is_dir()]
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    print(f"includes: {len(faults)} faults in {len(files)} files")
    return 0 if files and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
