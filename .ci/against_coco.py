"""Hold `eval` to pycocotools on seeded labels with several classes and crowds: against_coco.py FRAMELANE"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

CLASSES = ["person", "car", "dog"]
random.seed(1)


def any_box(most: int) -> list[float]:
    return [random.uniform(0, 400), random.uniform(0, 300), random.uniform(20, most), random.uniform(20, most)]


labels: list[dict[str, Any]] = []
found: list[dict[str, Any]] = []
for image in range(300):
    for _ in range(random.randrange(6)):
        is_crowd, kind = random.random() < 0.1, random.randrange(3)
        box = any_box(300 if is_crowd else 100)
        labels.append({"id": len(labels) + 1, "image_id": image, "category_id": kind, "bbox": box, "iscrowd": int(is_crowd), "area": 1})
        for _ in range(random.randrange(3)):
            near = [max(value + random.gauss(0, 6), 1) for value in box]
            found.append({"image_id": image, "category_id": random.choice([kind] * 5 + [0]), "bbox": near, "score": random.random()})
    found += [{"image_id": image, "category_id": kind, "bbox": any_box(60), "score": random.random() / 2} for kind in range(3)]


def results_line(image: int) -> str:
    boxes = [
        dict(zip(("x", "y", "width", "height"), box["bbox"]), score=box["score"], label=CLASSES[box["category_id"]])
        for box in found
        if box["image_id"] == image
    ]
    return json.dumps({"frame": 299 - image, "file": f"{image}.jpg", "detections": boxes})


def read_at_101_points(plot: Path) -> float:
    points = np.array(re.findall(r"([\d.]+),([\d.]+) ", plot.read_text()), dtype=float)
    recall, precision = (points[:, 0] - 60) / 400, 1 - (points[:, 1] - 40) / 400
    return float(np.mean([precision[recall >= least].max(initial=0) for least in np.linspace(0, 1, 101)]))


with tempfile.TemporaryDirectory() as folder:
    truth, results, plot = (Path(folder, name) for name in ("truth.json", "results.jsonl", "plot.svg"))
    images = [{"id": image, "file_name": f"{image}.jpg"} for image in range(300)]
    categories = [{"id": number, "name": name} for number, name in enumerate(CLASSES)]
    truth.write_text(json.dumps({"info": {}, "images": images, "categories": categories, "annotations": labels}))
    results.write_text("\n".join(map(results_line, range(300))))
    coco = COCO(truth)
    theirs = COCOeval(coco, coco.loadRes(found), "bbox")
    theirs.evaluate()
    theirs.accumulate()
    command = [sys.argv[1], "eval", str(truth), str(results), "--json"]
    ours = json.loads(subprocess.check_output(command))["classes"]
    for number, name in enumerate(CLASSES):
        wanted = theirs.eval["precision"][0, :, number, 0, 2].mean()
        subprocess.check_output([*command, "--class", name, "-y", "--plot", str(plot)])
        print(f"{name}: pycocotools {wanted:.4f}; ours {ours[name]['ap50']}, and at 101 points {read_at_101_points(plot):.4f}")
        if abs(ours[name]["ap50"] - wanted) > 0.005 or abs(read_at_101_points(plot) - wanted) > 0.0005:
            sys.exit(f"eval differs from pycocotools for {name}")
