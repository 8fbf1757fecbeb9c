import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import framelane
import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "assets/sample.mp4"
PROGRAM = Path(framelane._native.__file__).parent / "bin/framelane"


def run(*words, check=True):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=120, check=check)


def command_results(*words):
    return [json.loads(line) for line in run(PROGRAM, "process", "-q", "--results", "-", *words).stdout.splitlines()]


def ffmpeg(*words):
    return run("ffmpeg", "-v", "error", *words).stdout


def run_script(text, *arguments, **options):
    """In an interpreter of its own, where `sample` is the sample's path."""
    return run(sys.executable, "-c", f"sample = {str(SAMPLE)!r}\n{text}", *arguments, **options)


@functools.cache
def reason_for_no_gpu():
    try:
        framelane.Chain("", backend="cuda")
    except framelane.Error as error:
        return str(error)
    return None


def need_gpu():
    if reason := reason_for_no_gpu():
        (pytest.fail if os.environ.get("FRAMELANE_REQUIRE_GPU") else pytest.skip)(reason)


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        need_gpu()
    return request.param


@pytest.fixture(scope="session")
def pattern(tmp_path_factory):
    """240 frames that all differ, with a key frame every 20, at a width that fills no vector."""
    path = tmp_path_factory.mktemp("clips") / "pattern.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=322x180:rate=30:duration=8", "-g", 20, "-pix_fmt", "yuv420p", path)
    return path


@pytest.fixture(scope="session")
def with_sound(pattern):
    """Its sound goes on for half a second after the last frame."""
    path = pattern.with_name("sound.mp4")
    ffmpeg("-i", pattern, "-f", "lavfi", "-i", "anoisesrc=duration=8.5:seed=1", "-c:v", "copy", path)
    return path
