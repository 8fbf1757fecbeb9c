"""The Python module beside its peers: python_frames.py CLIP [gpu] [cpu] [memory]

CLIP is the one of "A whole file" in docs/performance.md. `gpu` needs PyTorch and PyNvVideoCodec, and `cpu` OpenCV.
Each time runs from opening the file to its last frame.
"""

import itertools
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import framelane


def rate_of(frames):
    start = time.monotonic()
    count = sum(1 for _ in frames)
    return count, count / (time.monotonic() - start)


def compare(name, ours, peer_name, peer):
    count, rate = rate_of(ours)
    print(f"{name}: {count} frames at {rate:.0f} a second; {peer_name} {peer:.0f}; {rate / peer:.2f} times", flush=True)


def nvidia(clip, kind):
    """Prints its rate. It has a process of its own, so that its threads and memory are gone before ours are timed."""
    import PyNvVideoCodec as nvc
    import torch

    def frames():
        options = {"use_device_memory": True, "output_color_type": nvc.OutputColorType.RGB}
        decoder = nvc.ThreadedDecoder(clip, 32, **options) if kind == "threaded" else nvc.SimpleDecoder(clip, **options)
        kept.append(decoder)
        for _ in range(len(decoder) // 16 - 1):
            yield from map(torch.from_dlpack, decoder.get_batch_frames(16))
        torch.cuda.synchronize()

    kept = []
    torch.zeros(1, device="cuda")
    print(rate_of(frames())[1], flush=True)
    os._exit(0)


def rate_of_nvidia(clip):
    for kind in "threaded", "simple":
        said = subprocess.run([sys.executable, __file__, clip, kind], stdout=subprocess.PIPE, text=True, check=False)
        if said.returncode == 0:
            print(f"PyNvVideoCodec runs with its {kind} decoder")
            return float(said.stdout.split()[-1])
        print(f"PyNvVideoCodec's {kind} decoder ends with status {said.returncode}")
    return math.nan


def gpu(clip):
    import torch

    def ours(pipeline):
        for number, frame in enumerate(framelane.open(clip, pipeline, backend="cuda")):
            assert frame.number == number
            yield torch.from_dlpack(frame.image)

    def ours_in_batches(pipeline):
        for batch in framelane.open(clip, pipeline, backend="cuda", batch=32):
            yield from torch.from_dlpack(batch.image)

    torch.zeros(1, device="cuda")
    peer_rate = rate_of_nvidia(clip)
    compare("640x360", ours("resize=width=640:height=360"), "PyNvVideoCodec at full size", peer_rate)
    compare("Full size", ours(""), "PyNvVideoCodec", peer_rate)
    compare("Full size in batches of 32", ours_in_batches(""), "PyNvVideoCodec", peer_rate)


def cpu(clip, count=2000):
    import cv2

    def peer():
        capture = cv2.VideoCapture(clip)
        while (read := capture.read())[0]:
            yield read[1]

    ours = (frame.image for frame in itertools.islice(framelane.open(clip, backend="cpu"), count))
    compare("To NumPy", ours, "cv2.VideoCapture", rate_of(itertools.islice(peer(), count))[1])


def megabytes():
    host = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    if "torch" not in sys.modules:
        return f"{host:.0f} MB"
    free, total = sys.modules["torch"].cuda.mem_get_info()
    return f"{host:.0f} MB, and {(total - free) / 1e6:.0f} on the GPU"


def memory(clip):
    on_gpu = isinstance(next(framelane.open(clip)).image, framelane.GpuImage)
    take = __import__("torch" if on_gpu else "numpy").from_dlpack
    frames = itertools.chain.from_iterable(framelane.open(clip) for _ in itertools.count())
    for count, frame in enumerate(itertools.islice(frames, 100_000), 1):
        take(frame.image)
        if count % 20_000 == 10_000:
            print(f"Frame {count}: {megabytes()}", flush=True)
    del frames, frame

    def leave_early(count):
        # Several decoders start only after some frames.
        for frame in framelane.open(clip):
            take(frame.image)
            if frame.number == (300 if count % 100 == 0 else 2):
                break

    with ThreadPoolExecutor(4) as threads:
        for first in range(0, 1000, 200):
            list(threads.map(leave_early, range(first, first + 200)))
            print(f"Early exit {first + 200}: {megabytes()}", flush=True)


if __name__ == "__main__":
    parts = {"gpu": gpu, "cpu": cpu, "memory": memory} | {kind: partial(nvidia, kind=kind) for kind in ("threaded", "simple")}
    for part in sys.argv[2:]:
        parts[part](sys.argv[1])
