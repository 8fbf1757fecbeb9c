#!/usr/bin/python3
"""Write OpenCV's default people detector as a Framelane model: export_opencv.py > opencv.json."""

import json
import sys

import cv2


def main() -> None:
    coefficients = cv2.HOGDescriptor.getDefaultPeopleDetector().ravel()
    # str() gives the shortest text that reads back as the same 32-bit float.
    *weights, bias = (float(str(value)) for value in coefficients)
    model = {
        "version": 1,
        "type": "hog",
        "label": "person",
        "origin": f"HOGDescriptor::getDefaultPeopleDetector of OpenCV {cv2.__version__}; see LICENSE-opencv.txt",
        "window": {"width": 64, "height": 128},
        "object": {"x": 12.8, "y": 16, "width": 38.4, "height": 96},
        "bias": bias,
        "weights": weights,
    }
    json.dump(model, sys.stdout)
    print()


if __name__ == "__main__":
    main()
