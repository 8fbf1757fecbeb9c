"""Hold `detect` to each family's makers' own code: networks.py FRAMELANE WORK_FOLDER PICTURE [CASE...]

PICTURE should show people with faces. CONTRIBUTING.md says what to install, and how to keep it off the network.
Where trained weights cannot be had, the model gets random ones. Exports are kept in WORK_FOLDER.
"""

import importlib.util
import json
import os
import runpy
import subprocess
import sys
import types
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from PIL import Image, ImageOps

PROGRAM, WORK, PICTURE = sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve()
MODELS = Path(os.environ["FRAMELANE_MODELS"])
# Scaling rounds differently by a level, which moves boxes and scores a little.
LEAST_OVERLAP, SCORE_TOLERANCE, LEAST_SHARE = 0.95, 0.02, 1


def run_onnx(file, **inputs):
    return onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"]).run(None, inputs)


def enliven(network, run):
    """Fresh weights give every cell the same answer until the batch norms have seen a picture."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            layer.train()
            torch.nn.init.constant_(layer.weight, 0.1)  # Or a deep random network is chaotic.
            torch.nn.init.normal_(layer.bias, 0, 0.3)
    image = Image.open(PICTURE)
    views = [image.resize((640, 640)), ImageOps.pad(image, (640, 640), color=(114, 114, 114))]
    pixels = torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2) / 255
    with torch.no_grad():
        run(pixels)
    network.eval()


def threshold_for(scores, count=30):
    return float(np.sort(np.ravel(scores))[::-1][:count][-1])


def yolox(picture):
    """The makers' package cannot be imported without being compiled, so two of its files are loaded alone."""
    home = Path(importlib.util.find_spec("yolox").origin).parent
    sys.modules["yolox.utils"] = types.SimpleNamespace(xyxy2cxcywh=None)
    theirs = runpy.run_path(home / "utils/demo_utils.py") | runpy.run_path(home / "data/data_augment.py")
    # Their code takes the file's own 416x416, which a square picture fills.
    square = WORK / "square.png"
    cv2.imwrite(str(square), cv2.resize(cv2.imread(str(picture)), (700, 700)))
    pixels, scale = theirs["preproc"](cv2.imread(str(square)), (416, 416))
    rows = theirs["demo_postprocess"](run_onnx(MODELS / "yolox_nano.onnx", images=pixels[None])[0], (416, 416))[0]
    corners = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2]) / scale
    found = theirs["multiclass_nms"](corners, rows[:, 4:5] * rows[:, 5:], 0.65, 0.1, class_agnostic=False)
    return square, "model=yolox-nano:size=416", 0.1, found, 80


def yunet(picture):
    pixels = cv2.imread(str(picture))
    detector = cv2.FaceDetectorYN.create(str(MODELS / "face_detection_yunet_2023mar.onnx"), "", pixels.shape[1::-1], 0.5, 0.3)
    found = [[*face[:2], *(face[:2] + face[2:4]), face[-1], 0] for face in detector.detect(pixels)[1]]
    return picture, f"model=yunet:size={max(pixels.shape)}", 0.5, found, 1


def ultralytics(name, design, picture, **options):
    from ultralytics import RTDETR, YOLO

    kind, file = RTDETR if "rtdetr" in design else YOLO, WORK / f"{name}.onnx"
    if not file.exists():
        model = kind(design)
        for layer in model.model.model[-1].modules():
            if isinstance(layer, torch.nn.Conv2d) and layer.bias is not None:
                layer.weight.data *= 8
                layer.bias.data.clamp_(min=-4)
        enliven(model.model.eval(), model.model)
        Path(model.export(format="onnx", **options)).rename(file)
    found = kind(str(file)).predict(str(picture), conf=1e-4, verbose=False)[0].boxes.data.numpy()
    return picture, f"model={file}", threshold_for(found[:, 4]), found, 80


class Exported(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, pixels, sizes=None):
        output = self.network(pixel_values=pixels)
        if sizes is None:
            return output.logits, output.pred_boxes
        # The successors' makers export with the choice of the best queries built in.
        scores, best = output.logits.sigmoid().flatten(1).topk(300)
        centres, extents = output.pred_boxes[0, best[0] // 80].split(2, dim=-1)
        return best % 80, torch.cat([centres - extents / 2, centres + extents / 2], -1)[None] * sizes.repeat(1, 2), scores


def export(network, file, chosen=False, **options):
    inputs = {"images": torch.rand(1, 3, 640, 640), "orig_target_sizes": torch.tensor([[640, 640]])}
    if not chosen:
        inputs = {"pixel_values": inputs["images"]}
    outputs = ["labels", "boxes", "scores"] if chosen else ["logits", "pred_boxes"]
    torch.onnx.export(
        Exported(network).eval(), tuple(inputs.values()), file, input_names=list(inputs), output_names=outputs,
        opset_version=17, dynamo=False, **options,
    )


def by_transformers(processor, file, picture, chosen=False):
    from transformers.utils import ModelOutput

    image = Image.open(picture)
    pixels = processor(images=image, return_tensors="pt")["pixel_values"].numpy()
    if chosen:
        labels, boxes, scores = run_onnx(file, images=pixels, orig_target_sizes=np.array([image.size]))
        return np.column_stack([boxes[0], scores[0], labels[0]])
    logits, boxes = map(torch.from_numpy, run_onnx(file, pixel_values=pixels))
    output = ModelOutput(logits=logits, pred_boxes=boxes)
    found = processor.post_process_object_detection(output, threshold=0, target_sizes=[image.size[::-1]])[0]
    return np.column_stack([found["boxes"], found["scores"], found["labels"]])


def detr(picture):
    from transformers import DetrForObjectDetection, DetrImageProcessor

    file = WORK / "detr.onnx"
    if not file.exists():
        network = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50", attn_implementation="eager")
        export(network, file, dynamic_axes={"pixel_values": {0: "batch", 2: "height", 3: "width"}})
    return picture, f"model={file}", 0.3, by_transformers(DetrImageProcessor(), file, picture), 91


def successor(name, design, picture, chosen=False):
    import transformers

    file = WORK / f"{name}.onnx"
    if not file.exists():
        config = getattr(transformers, f"{design}Config")(num_labels=80, decoder_layers=2, freeze_backbone_batch_norms=False)
        network = getattr(transformers, f"{design}ForObjectDetection")(config).eval()
        enliven(network, lambda pixels: network(pixel_values=pixels))
        export(network, file, chosen)
    found = by_transformers(transformers.RTDetrImageProcessor(), file, picture, chosen)
    return picture, f"model={file}", threshold_for(found[:, 4]), found, 80


def ours(picture, settings, threshold, classes):
    names = " ".join(map(str, range(classes)))
    chain = f"detect={settings}:threshold={threshold}:names='{names}'"
    text = subprocess.check_output([PROGRAM, "process", picture, "-q", "-p", chain, "--results", "-"])
    boxes = json.loads(text)["detections"]
    return np.array([[b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"], b["score"], int(b["label"])] for b in boxes])


def share_found(wanted, among):
    def has_twin(box):
        shared = np.prod((np.minimum(among[:, 2:4], box[2:4]) - np.maximum(among[:, :2], box[:2])).clip(0), axis=1)
        union = np.prod(among[:, 2:4] - among[:, :2], axis=1) + np.prod(box[2:4] - box[:2]) - shared
        is_near = (shared >= LEAST_OVERLAP * union) | (abs(among[:, :4] - box[:4]).max(axis=1) <= 1)
        return np.any(is_near & (abs(among[:, 4] - box[4]) <= SCORE_TOLERANCE) & (among[:, 5] == box[5]))

    return np.mean([has_twin(box) for box in wanted])


def check(name, case):
    torch.manual_seed(1)
    picture, settings, threshold, theirs, classes = case(picture=PICTURE)
    theirs = np.array(theirs, dtype=float)
    theirs[:, :4] = theirs[:, :4].clip(0, Image.open(picture).size * 2)
    theirs = theirs[(theirs[:, 2:4] > theirs[:, :2]).all(axis=1)]
    own = ours(picture, settings, 0.9 * threshold, classes)
    best = theirs[theirs[:, 4] >= threshold]
    shares = share_found(best, own), share_found(own[own[:, 4] >= threshold], theirs)
    print(f"{name}: {len(best)} boxes; we have {shares[0]:.0%} of theirs, and they {shares[1]:.0%} of ours", flush=True)
    return min(shares) >= LEAST_SHARE


CASES = {
    "yolox": yolox,
    "yunet": yunet,
    "yolov8": partial(ultralytics, "yolov8", "yolov8n.yaml"),
    "yolo11-dynamic": partial(ultralytics, "yolo11-dynamic", "yolo11n.yaml", dynamic=True),
    "yolo11-nms": partial(ultralytics, "yolo11-nms", "yolo11n.yaml", nms=True, conf=0.001),
    "yolov10": partial(ultralytics, "yolov10", "yolov10n.yaml", nms=False),
    "ultralytics-rtdetr": partial(ultralytics, "ultralytics-rtdetr", "yolov8n-rtdetr.yaml"),
    "detr": detr,
    "rt-detr": partial(successor, "rt-detr", "RTDetr"),
    "d-fine": partial(successor, "d-fine", "DFine"),
    "d-fine-chosen": partial(successor, "d-fine-chosen", "DFine", chosen=True),
}

PROGRAM = Path(PROGRAM).resolve()
WORK.mkdir(exist_ok=True)
os.chdir(WORK)
failed = [name for name in sys.argv[4:] or CASES if not check(name, CASES[name])]
sys.exit(f"failed: {failed}" if failed else None)
