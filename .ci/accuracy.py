"""Hold the detectors, the presets, `eval` and `cascade` to the labelled data: accuracy.py FRAMELANE DATA

The detector runs once on each sequence, and the presets' later stages then read its output.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
PROGRAM, DATA = sys.argv[1], Path(sys.argv[2])
failures: list[str] = []


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE, text=True).stdout


def require(name: str, value: float, low: float, high: float = 1) -> None:
    print(f"{name}: {value:.4g}")
    if not low <= value <= high:
        failures.append(f"{name} is {value}, not from {low} to {high}")


def fed_from(detections: Path, preset: str) -> list[object]:
    text = (ROOT / f"assets/presets/{preset}.toml").read_text()
    path = detections.with_name(f"{preset}.toml")
    path.write_text(re.sub('name = "(hog|detect)"', f'name = "import"\nfile = "{detections}"', text))
    return ["--preset", path]


def score(labels: Path, found: Path) -> dict[str, float]:
    theirs: dict[str, float] = json.loads(run(sys.executable, DATA / "score.py", labels, found))
    ours = json.loads(run(PROGRAM, "eval", labels, found, "--json"))
    require("  eval's difference", max(abs(ours[key] - value) for key, value in theirs.items()), 0, 1e-4)
    return theirs


def check_sequence(video: Path, work: Path, least: dict[str, float]) -> Path:
    labels, found, tracks = video.with_name("gt.txt"), work / "found.txt", work / "tracks.txt"
    run(PROGRAM, "process", video, "-qy", "-p", "hog=threshold=-1", "--results", found)
    run(PROGRAM, "process", video, "-qy", *fed_from(found, "people"), "--results", tracks)
    figures = score(labels, tracks) | score(labels, found)
    for key, low in least.items():
        require(f"{video.parent.name} {key}", figures[key], low)
    return found


def check_counting(video: Path, found: Path) -> None:
    line = [word for value in ("x1=500", "x2=500", "y2=576") for word in ("--set", f"count.{value}")]
    counts = json.loads(run(PROGRAM, "process", video, "-q", *fed_from(found, "count"), *line, "--summary", "-"))["count"]
    require("forward", counts["forward"], 13, 15)
    require("backward", counts["backward"], 18, 20)


def check_moving() -> None:
    line = [f"--set=count.{value}" for value in ("y1=216", "x2=768", "y2=216")]
    summary = run(PROGRAM, "process", DATA / "everyday/cars.mp4", "-q", "--preset", "count-moving", *line, "--summary", "-")
    for direction, count in json.loads(summary)["count"].items():
        require(f"cars {direction}", count, 2, 2)


def check_dwell(video: Path) -> None:
    labels = video.with_name("gt.txt")
    rows = np.loadtxt(labels, delimiter=",")
    x, y = rows[:, 2] + rows[:, 4] / 2, rows[:, 3] + rows[:, 5]
    inside = {(frame, track) for frame, track in rows[(x >= 300) & (x < 620) & (y >= 200) & (y < 420), :2]}
    stays = sum((frame - 1, track) not in inside for frame, track in inside)
    chain = f"import=file={labels},zone=polygon='300 200 620 200 620 420 300 420'"
    zone = json.loads(run(PROGRAM, "process", video, "-q", "-p", chain, "--summary", "-"))["zone"]
    require("stays", zone["entered"], stays, stays)
    require("  error of their mean", abs(zone["mean_seconds"] - len(inside) / 10 / stays), 0, 0.001)


def check_network(work: Path) -> None:
    tracked = []
    for video, least_ap in ((DATA / "KITTI-17/video.mp4", 0.82), (DATA / "PETS09-S2L1/video.avi", 0.88)):
        labels, found, tracks = video.with_name("gt.txt"), work / "found.jsonl", work / "tracks.jsonl"
        run(PROGRAM, "process", video, "-qy", "-p", "detect=threshold=0.05", "--results", found)
        run(PROGRAM, "process", video, "-qy", *fed_from(found, "objects"), "--results", tracks)
        figures = [json.loads(run(PROGRAM, "eval", labels, file, "--class", "person", "--json")) for file in (found, tracks)]
        require(f"{video.parent.name} ap50 of detect", figures[0]["ap50"], least_ap)
        tracked.append(figures[1])
    for key, low in (("mota", 0.80), ("idf1", 0.83)):
        require(f"mean {key} of objects", (tracked[0][key] + tracked[1][key]) / 2, low)


def check_stills(work: Path) -> None:
    for model, folder, least_ap in (("yunet-n", "faces", 0.82), ("centerface", "faces", 0.87), ("plates", "plates", 0.95)):
        found = work / f"{model}.jsonl"
        run(PROGRAM, "process", DATA / folder / "images", "--sequence", "-q", "-p", f"detect=model={model}:threshold=0.05", "--results", found)
        require(f"ap50 of {model}", json.loads(run(PROGRAM, "eval", DATA / folder / "labels.json", found, "--json"))["ap50"], least_ap)


def check_hiding() -> None:
    def coverage(video: Path, labels: Path, preset: str) -> dict[str, float]:
        script = ROOT / "scripts/redaction_coverage.py"
        return dict(json.loads(run(sys.executable, script, PROGRAM, video, labels, "--preset", preset)))

    for clip in ("classroom", "corridor"):
        for preset, most_altered in (("hide-faces", 0.15), ("hide-people", 0.6)):
            figures = coverage(DATA / f"everyday/{clip}.mp4", DATA / f"everyday/{clip}_faces.txt", preset)
            require(f"{clip}'s faces under {preset}", figures["covered"], 1)
            require("  altered", figures["most_altered"], 0, most_altered)
    kitti = DATA / "KITTI-17"
    require("KITTI-17 under hide-people", coverage(kitti / "video.mp4", kitti / "gt.txt", "hide-people")["covered"], 0.98)


def check_hiding_in_stills() -> None:
    for folder, options, least, most_altered in (
        ("faces", ["hide-faces"], 0.95, 0.24),
        ("faces", ["hide-faces", "--turn", "1"], 0.92, 0.3),
        ("plates", ["hide-plates"], 0.95, 0.08),
        ("plates", ["hide-plates", "--sheets"], 0.9, 0.08),
    ):
        figures = json.loads(run(sys.executable, ROOT / "tests/bench/stills.py", PROGRAM, DATA / folder, *options))
        require(" ".join(options), figures["covered"], least)
        require("  altered", figures["altered"], 0, most_altered)


def check_traffic(work: Path) -> None:
    slow = work / "motorway-at-5.mp4"
    run("ffmpeg", "-v", "error", "-i", DATA / "counting/motorway.mp4", "-vf", "fps=5", "-crf", 15, slow)
    for video, line, forward, backward in (
        (DATA / "counting/motorway.mp4", (0, 110, 320, 110), (41, 49), (0, 0)),
        (slow, (0, 110, 320, 110), (41, 49), (0, 0)),
        (DATA / "counting/door.mp4", (0, 200, 496, 200), (2, 3), (6, 7)),
        (DATA / "counting/cyclist.mp4", (400, 0, 400, 600), (2, 2), (0, 0)),
        (DATA / "everyday/cars.mp4", (0, 216, 768, 216), (2, 2), (2, 2)),
        (DATA / "PETS09-S2L1/video.avi", (500, 0, 500, 576), (13, 15), (18, 20)),
    ):
        ends = [f"--set=count.{name}={value}" for name, value in zip(("x1", "y1", "x2", "y2"), line)]
        counts = json.loads(run(PROGRAM, "process", video, "-q", "--preset", "traffic", *ends, "--summary", "-"))["count"]
        require(f"traffic in {video.name}, forward", counts["forward"], *forward)
        require("  backward", counts["backward"], *backward)


def check_cascade(work: Path) -> None:
    """On real faces: the heads of INRIA's people, enlarged."""
    paths = sorted((DATA / "inria-train/pos").iterdir())[:400]
    heads = [cv2.resize(cv2.imread(str(path), 0)[24:60, 30:66], (96, 96), interpolation=cv2.INTER_CUBIC) for path in paths]
    sheet = np.vstack([np.hstack(heads[row : row + 20]) for row in range(0, 400, 20)])
    cv2.imwrite(str(work / "heads.png"), sheet)
    theirs = set(map(tuple, cv2.CascadeClassifier(str(ROOT / "assets/models/faces.xml")).detectMultiScale(sheet)))
    found = json.loads(run(PROGRAM, "process", work / "heads.png", "-q", "-p", "cascade", "--results", "-"))
    ours = {(box["x"], box["y"], box["width"], box["height"]) for box in found["detections"]}
    require("OpenCV's faces", len(theirs), 10, 400)
    require("  found to the pixel", len(ours & theirs) / len(theirs), 0.95)
    require("  extra", len(ours - theirs) / len(theirs), 0, 0.05)


with tempfile.TemporaryDirectory() as folder:
    check_cascade(Path(folder))
    check_network(Path(folder))
    check_stills(Path(folder))
    check_hiding()
    check_hiding_in_stills()
    check_traffic(Path(folder))
    check_sequence(DATA / "KITTI-17/video.mp4", Path(folder), {"ap50": 0.66, "mota": 0.55})
    pets = DATA / "PETS09-S2L1/video.avi"
    check_moving()
    check_dwell(pets)
    check_counting(pets, check_sequence(pets, Path(folder), {"ap50": 0.91, "mota": 0.85, "idf1": 0.82}))
sys.exit("\n".join(failures) or None)
