"""Video frames and results from Framelane's engine, on the GPU or the CPU.

    for frame in framelane.open("walk.mp4", preset="people"):
        print(frame.number, frame.detections)
        tensor = torch.from_dlpack(frame.image)

Warnings and notes go to the logger "framelane".
"""

from framelane._chain import Chain
from framelane._detections import Detection
from framelane._errors import Error, UsageError
from framelane._frames import Batch, Frame, GpuImage
from framelane._load import native as _loaded
from framelane._reader import Reader, open
from framelane._writer import Writer

__all__ = ["Batch", "Chain", "Detection", "Error", "Frame", "GpuImage", "Reader", "UsageError", "Writer", "open"]
__version__: str = _loaded.version
