"""How well a preset hides what is labelled in stills: stills.py FRAMELANE SET PRESET [--turn N] [--sheets] [OPTION...]

SET is a folder with images/ and COCO's labels.json. The preset runs with `fill`, so what is hidden is what has turned black.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

ENOUGH = 0.9
CELL_WIDTH, CELL_HEIGHT, ACROSS = 480, 270, 4


def labelled(folder):
    coco = json.loads((folder / "labels.json").read_text())
    for image in coco["images"]:
        boxes = [label["bbox"] for label in coco["annotations"] if label["image_id"] == image["id"]]
        yield cv2.imread(str(folder / "images" / Path(image["file_name"]).name)), np.array(boxes, float).reshape(-1, 4)


def on_sheets(pictures):
    """Sixteen to a frame of 1080p, which makes everything small."""
    for first in range(0, len(pictures), ACROSS**2):
        sheet, moved = np.full((ACROSS * CELL_HEIGHT, ACROSS * CELL_WIDTH, 3), 114, np.uint8), []
        for place, (picture, boxes) in enumerate(pictures[first : first + ACROSS**2]):
            scale = min(CELL_WIDTH / picture.shape[1], CELL_HEIGHT / picture.shape[0])
            small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            left, top = place % ACROSS * CELL_WIDTH, place // ACROSS * CELL_HEIGHT
            sheet[top : top + small.shape[0], left : left + small.shape[1]] = small
            moved.append(boxes * scale + (left, top, 0, 0))
        yield sheet, np.vstack(moved)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("set", type=Path)
    parser.add_argument("preset")
    parser.add_argument("--turn", type=int, default=0, help="quarter turns")
    parser.add_argument("--sheets", action="store_true", help=on_sheets.__doc__)
    arguments, options = parser.parse_known_args()
    pictures = list(labelled(arguments.set))
    if arguments.sheets:
        pictures = list(on_sheets(pictures))

    shares, hidden = [], []
    with tempfile.TemporaryDirectory() as folder:
        inputs = [f"{folder}/{number}.png" for number in range(len(pictures))]
        for path, (picture, _) in zip(inputs, pictures):
            cv2.imwrite(path, np.rot90(np.maximum(picture, 1), arguments.turn))
        chain = ["--preset", arguments.preset, "--set", "redact.mode=fill", *options]
        subprocess.run([arguments.program, "process", *inputs, "-q", *chain, "-o", f"{folder}/{{name}}-hidden.png"], check=True)
        for number, (_, boxes) in enumerate(pictures):
            black = np.rot90(cv2.imread(f"{folder}/{number}-hidden.png"), -arguments.turn).max(axis=2) == 0
            hidden.append(black.mean())
            for left, top, width, height in boxes:
                shares.append(black[max(round(top), 0) : round(top + height), max(round(left), 0) : round(left + width)].mean())
    figures = {"covered": np.mean(np.array(shares) >= ENOUGH), "altered": np.mean(hidden), "most_altered": max(hidden)}
    print(json.dumps({name: round(float(value), 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
