"""The usual way to run YOLOX over a file, as a peer: python_loop.py MODEL VIDEO THREADS WIDTH HEIGHT

It needs onnx, onnxruntime and opencv-python, and prints the number of boxes.
"""

import os
import sys

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
import onnx
import onnxruntime

threads, width, height = map(int, sys.argv[3:6])
model = onnx.load(sys.argv[1])
del model.graph.value_info[:]
model.graph.output[0].type.tensor_type.ClearField("shape")
for dimension, length in zip(model.graph.input[0].type.tensor_type.shape.dim[2:], (height, width)):
    dimension.dim_value = length
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = threads
session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
cv2.setNumThreads(threads)
cells = np.array([(x, y, step) for step in (8, 16, 32) for y in range(height // step) for x in range(width // step)])

video, found = cv2.VideoCapture(sys.argv[2]), 0
while (frame := video.read()[1]) is not None:
    scale = min(width / frame.shape[1], height / frame.shape[0])
    small = cv2.resize(frame, (int(frame.shape[1] * scale), int(frame.shape[0] * scale)))
    padded = np.full((height, width, 3), 114, np.uint8)
    padded[: small.shape[0], : small.shape[1]] = small
    rows = session.run(None, {"images": np.ascontiguousarray(padded.transpose(2, 0, 1)[None], np.float32)})[0][0]
    kept = rows[:, 4] >= 0.4
    rows, where = rows[kept], cells[kept]
    sizes = np.exp(rows[:, 2:4]) * where[:, 2:]
    boxes = np.hstack([(rows[:, :2] + where[:, :2]) * where[:, 2:] - sizes / 2, sizes]) / scale
    found += len(cv2.dnn.NMSBoxes(boxes.tolist(), (rows[:, 4] * rows[:, 5:].max(axis=1)).tolist(), 0.4, 0.65))
print(found)
