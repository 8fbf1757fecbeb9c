"""How well a chain hides labelled people: redaction_coverage.py FRAMELANE VIDEO LABELS [OPTION...]

The options choose the chain, which must end in `redact` (default: --preset redact). It is run with `fill`, so
what is hidden is what has turned black. LABELS are MOT rows. It needs NumPy and ffmpeg.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ENOUGH = 0.9


def main(program: str, video: str, labels: str, *options: str) -> None:
    boxes = np.loadtxt(labels, delimiter=",")
    boxes = boxes[boxes[:, 6] != 0]
    with tempfile.TemporaryDirectory() as folder:
        hidden_video, results = Path(folder, "hidden.mkv"), Path(folder, "results.jsonl")
        chain = [*(options or ("--preset", "redact")), "--set", "redact.mode=fill"]
        outputs = ["--no-overlay", "-o", str(hidden_video), "--codec", "ffv1", "--results", str(results)]
        subprocess.run([program, "process", video, "-q", *chain, *outputs], check=True)
        first = json.loads(results.read_text().partition("\n")[0])
        decode = ["ffmpeg", "-v", "error", "-i", str(hidden_video), "-f", "rawvideo", "-pix_fmt", "gray", "-"]
        pixels = subprocess.run(decode, check=True, capture_output=True).stdout
    frames = np.frombuffer(pixels, np.uint8).reshape(-1, first["height"], first["width"])

    shares = []
    for frame, _, left, top, width, height in boxes[:, :6]:
        rows, columns = (slice(max(round(start), 0), round(start + size)) for start, size in ((top, height), (left, width)))
        shares.append((frames[int(frame) - 1, rows, columns] == 0).mean())
    black = [(frame == 0).mean() for frame in frames]
    figures = {"covered": np.mean(np.array(shares) >= ENOUGH), "altered": np.mean(black), "most_altered": max(black)}
    print(json.dumps({name: round(float(value), 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
