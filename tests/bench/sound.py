"""How far the viewer's sound is from its picture: sound.py PROGRAM [MINUTES] [INPUT].

It plays a video with a flash and a beep each second in the real window, and seeks at random. Flashes are read
from Xvfb's frame buffer. SDL's disk driver stands in for a device, with a clock that is a few percent off, and a buffer
counts as heard once the one before it has been. INPUT takes the video's place, such as a stream of it.
"""

import array
import itertools
import json
import mmap
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

RATE, BUFFER, WIDTH, HEIGHT = 48000, 512, 1280, 720
VIDEO = (
    "ffmpeg -v error -f lavfi -i color=gray:640x360:25:d=60,drawbox=c=white:t=fill:enable='lt(mod(n\\,25)\\,3)' "
    "-f lavfi -i aevalsrc='0.5*sin(5000*t)*lt(mod(t\\,1)\\,0.12)':s=48000:d=60 -g 25 -c:a pcm_s16le minute.mkv && "
    "ffmpeg -v error -stream_loop 9 -i minute.mkv -c:v copy flashes.mp4"
)


def listen(pipe: Path, beeps: list[float]) -> None:
    quiet = RATE
    with pipe.open("rb") as device:
        while chunk := device.read(4 * BUFFER):
            heard = time.monotonic() + BUFFER / RATE
            left = array.array("h", chunk)[::2]
            if max(left) < 2000:
                quiet += BUFFER
                continue
            if quiet > RATE / 50:
                beeps.append(heard + next(i for i, level in enumerate(left) if level >= 2000) / RATE)
            quiet = 0


def watch(screen: Path, flashes: list[float]) -> None:
    with screen.open("rb") as file:
        pixels = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    middle = len(pixels) - 4 * (WIDTH * HEIGHT // 2 + WIDTH // 2) + 1
    was_white = True
    while True:
        is_white = pixels[middle] > 220
        if is_white and not was_white:
            flashes.append(time.monotonic())
        was_white = is_white
        time.sleep(0.001)


def report(flashes: list[float], beeps: list[float], seeks: list[float]) -> None:
    print(f"{len(flashes)} flashes and {len(seeks)} seeks. A beep comes after its flash by, in ms:")
    # Where a seek lands within a flash, the sound has first to get through the device.
    just_after = {flash for flash in flashes if any(0 <= flash - seek < 0.2 for seek in seeks)}
    for name, some in ("within 0.2 s of a seek", just_after), ("otherwise", set(flashes) - just_after):
        offsets = sorted(round(1000 * min((beep - flash for beep in beeps), key=abs)) for flash in some)
        if offsets:
            beyond = [offset for offset in offsets if abs(offset) > 45]
            print(f"  {name}: {offsets[0]} to {offsets[-1]}, median {statistics.median(offsets)}")
            print(f"    {len(beyond)} of {len(offsets)} are beyond 45: {beyond[:20]}")
    steps = [b - a for a, b in itertools.pairwise(flashes) if not any(a - 0.5 < seek < b for seek in seeks)]
    print(f"A second of the video takes {statistics.mean(steps):.4f} s")


def measure(program: Path, minutes: float, name: str, folder: Path, environment: dict[str, str]) -> None:
    def xdotool(*words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=environment, check=True)

    flashes: list[float] = []
    beeps: list[float] = []
    seeks: list[float] = []
    os.mkfifo(folder / "device")
    threading.Thread(target=listen, args=(folder / "device", beeps), daemon=True).start()
    with subprocess.Popen([program, "view", name, "-p", "source"], cwd=folder, env=environment) as viewer:
        time.sleep(5)
        xdotool("mousemove", 0, 0)  # Xvfb draws the pointer over the pixel that is watched.
        threading.Thread(target=watch, args=(folder / "Xvfb_screen0", flashes), daemon=True).start()
        timeline = json.loads((folder / "probe.json").read_text())["widgets"].get("timeline")
        chance = random.Random(1)
        end = time.monotonic() + 60 * minutes
        while time.monotonic() < end:
            if timeline:
                x, y, width, height = timeline
                seeks.append(time.monotonic())
                xdotool("mousemove", round(x + chance.random() * width), round(y + height / 2), "mousedown", 1)
                xdotool("sleep", 0.1, "mouseup", 1)
            time.sleep(chance.uniform(2, 10))
        shown = flashes.copy()
        time.sleep(0.5)
        viewer.terminate()
    report(shown, beeps, seeks)


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    minutes = float(sys.argv[2]) if len(sys.argv) > 2 else 10
    name = sys.argv[3] if len(sys.argv) > 3 else "flashes.mp4"
    with tempfile.TemporaryDirectory() as folder:
        if len(sys.argv) <= 3:
            subprocess.run(VIDEO, shell=True, cwd=folder, check=True)
        screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", *screen]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout is not None
            environment = os.environ | {
                "DISPLAY": ":" + server.stdout.readline().strip(),
                "SDL_AUDIODRIVER": "disk",
                "SDL_DISKAUDIOFILE": "device",
                "FRAMELANE_TEST_PROBE": "probe.json",
                "XDG_STATE_HOME": folder,
            }
            try:
                measure(program, minutes, name, Path(folder), environment)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
