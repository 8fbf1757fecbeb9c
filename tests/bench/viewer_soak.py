"""Use the viewer at random and print its memory each minute: viewer_soak.py MINUTES FRAMELANE VIDEO...

It needs xdotool and a display of at least 1280x720 with nothing else on it, such as Xvfb's.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STAGES = "gaussian gray crop resize clahe motion pyramid canny stats hog track count zone redact median"
KEYS = "space Left Right Left shift+Left shift+Right Home End Up Down l b h g f 1 d ctrl+z ctrl+z ctrl+shift+z"


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, check=True).stdout


def answer(shortcut, text):
    xdotool("key", "Escape", "Escape", shortcut)
    xdotool("type", text)
    xdotool("key", "Return")


def drag(left, top, right, bottom):
    start, end = ((random.randint(left, right), random.randint(top, bottom)) for _ in range(2))
    xdotool("mousemove", *start, "sleep", 0.05, "mousedown", 1, "sleep", 0.1, "mousemove", *end, "sleep", 0.1, "mouseup", 1)


def act(videos):
    choice = random.random()
    if choice < 0.4:
        xdotool("key", random.choice(KEYS.split()), "sleep", 0.1)
    elif choice < 0.55:
        drag(310, 698, 1130, 699)  # The timeline.
    elif choice < 0.8:
        drag(10, 70, 275, 400)  # The chain.
    elif choice < 0.88:
        drag(290, 40, 1270, 600)  # The picture and the inspector.
    elif choice < 0.94:
        answer("a", random.choice(STAGES.split()))
    else:
        answer("ctrl+o", random.choice(videos))


def check_in(viewer, folder, video):
    """Go to one fixed state, which proves that it still answers and makes the readings comparable."""
    answer("ctrl+l", str(folder / "plain.toml"))
    answer("ctrl+o", video)
    for _ in range(20):
        xdotool("sleep", 1, "key", "Left", "Home", "sleep", 1)
        if f"{Path(video).name} (paused at frame 0)" in xdotool("search", "--name", "Framelane", "getwindowname"):
            time.sleep(2)
            return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{viewer.pid}/status").read_text())[1]) // 1024
    sys.exit("the viewer no longer answers")


def main(minutes, program, *videos):
    random.seed(1)
    videos = [str(Path(video).resolve()) for video in videos]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "plain.toml").write_text('[[stage]]\nname = "gaussian"\n')
        command = [Path(program).resolve(), "view", videos[0]]
        viewer = subprocess.Popen(command, cwd=folder, env={**os.environ, "XDG_STATE_HOME": name})
        try:
            xdotool("search", "--sync", "--name", "Framelane", "windowmove", 0, 0, "windowsize", 1280, 720)
            for minute in range(int(minutes)):
                end, actions = time.monotonic() + 60, 0
                while time.monotonic() < end and viewer.poll() is None:
                    act(videos)
                    actions += 1
                if viewer.poll() is not None:
                    sys.exit(f"the viewer ended with status {viewer.returncode}")
                print(f"minute {minute + 1}: {actions} actions, {check_in(viewer, folder, videos[0])} MB", flush=True)
        finally:
            viewer.terminate()
            viewer.wait(30)


if __name__ == "__main__":
    main(*sys.argv[1:])
