import contextlib
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from harness import PROGRAM, Server

WIDTH, HEIGHT, RATE = 160, 96, 10
# A chequered square, which the chain finds by its brightness, passes a dim wall.
FIND = "threshold=level=200,dilate=radius=4,blobs,source,track=prompt=true"
COUNT = f"{FIND},count"
HIDE = f"{COUNT},redact=mode=fill"


def ffmpeg(*words, data=None):
    done = subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *map(str, words)], input=data, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def pictures_of(file=None, data=None):
    raw = ffmpeg(
        "-i",
        file or "-",
        "-vsync",
        "passthrough",
        "-vf",
        f"scale={WIDTH}:{HEIGHT}",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-",
        data=data,
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, WIDTH)


def shows_the_square(pictures):
    return bool((pictures > 200).sum() > 20)


def scene(seconds, passes):
    """The square takes two seconds to pass, and is in the middle at each of those times."""
    random = np.random.default_rng(1)
    wall = random.integers(30, 130, (HEIGHT // 8, WIDTH // 8)).repeat(8, 0).repeat(8, 1)
    frames = (
        wall + random.integers(-12, 13, (seconds * RATE, HEIGHT // 4, WIDTH // 4)).repeat(4, 1).repeat(4, 2)
    ).astype(np.uint8)
    square = 255 * ((np.indices((24, 24)) // 4).sum(0) % 2)
    for middle in passes:
        for step in range(-RATE, RATE):
            left = WIDTH // 2 - 12 + 5 * step
            frames[round(middle * RATE) + step, 36:60, left : left + 24] = square
    return frames


def encode(path, frames, *words):
    raw = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{WIDTH}x{HEIGHT}", "-r", RATE, "-i", "-"]
    ffmpeg(
        *raw,
        *words,
        "-c:v",
        "libx264",
        "-preset",
        "veryfast",
        "-pix_fmt",
        "yuv420p",
        "-g",
        RATE,
        "-sc_threshold",
        0,
        path,
        data=frames.tobytes(),
    )
    return path


def need(variable, *programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get(variable) else pytest.skip)(f"{missing[0]} is not installed")


def process(folder, *words, status=0):
    done = subprocess.run(
        [PROGRAM, "process", *map(str, words)],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
        env={**os.environ, "XDG_STATE_HOME": str(folder / "state")},
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="session")
def busy(tmp_path_factory):
    """Five minutes in which the square passes every three seconds, without B-frames, as cameras send it."""
    return encode(tmp_path_factory.mktemp("clips") / "busy.mp4", scene(300, range(1, 299, 3)), "-bf", 0)


@pytest.fixture
def serve(tmp_path, busy):
    """Starts a server for the text, in which BUSY stands for that clip."""
    with contextlib.ExitStack() as servers:

        def start(text=None, *words, **keywords):
            if text is not None:
                (tmp_path / "site.toml").write_text(text.replace("BUSY", str(busy)))
            return servers.enter_context(Server(tmp_path, *words, **keywords))

        yield start
