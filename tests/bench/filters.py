"""The video filters beside FFmpeg's: filters.py PROGRAM VIDEO [--only NAME...] [--threads N]

Quality is measured on footage that is made from VIDEO, so that the truth is known. Speed is from start to exit on
raw 1080p frames, with the CPU backend. It needs ffmpeg, NumPy and OpenCV.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

FRAMES = 40
REDDER = """PARAM(gain, 1.5, 0, 4, "How much redder.")
Color pixel(int x, int y) { Color color = input(x, y); color.r *= gain; return color; }
"""
DENOISERS = ["hqdn3d=8:6:12:9", "hqdn3d=16:12:24:18", "hqdn3d=10:8:40:30", "nlmeans=s=5", "nlmeans=s=7", "nlmeans=s=9"]
DENOISERS += [f"atadenoise=0a={a}:0b={b}:1a={a}:1b={b}:2a={a}:2b={b}:s={size}" for a, b, size in
              [(0.16, 0.64, 9), (0.2, 1.5, 9), (0.16, 2, 25)]]


def ffmpeg(*arguments, feed=None):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, check=True).stdout


def size_of(file):
    command = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "stream=width,height", "-of", "csv=p=0"]
    return tuple(int(side) for side in subprocess.check_output([*command, file], text=True).split(",")[:2])


def frames_of(file, count=1000):
    width, height = size_of(file)
    raw = ffmpeg("-i", file, "-frames:v", count, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3)


def write_raw(file, data, size, layout):
    ffmpeg("-f", "rawvideo", "-pix_fmt", layout, "-s", "{}x{}".format(*size), "-i", "-", "-c:v", "ffv1", file, feed=data)


def shown(file, chain="source"):
    """Both sides go through the same conversion to RGB."""
    subprocess.run([ARGUMENTS.program, "process", file, "-qy", "--backend", "cpu", "-p", chain, "--no-overlay",
                    "-o", "shown.mkv", "--codec", "ffv1"], check=True, stderr=subprocess.DEVNULL)
    return frames_of("shown.mkv")


def by_peer(file, filters):
    ffmpeg("-i", file, "-vf", filters, "-c:v", "ffv1", "peer.mkv")
    return shown("peer.mkv")


def psnr(frames, truth):
    error = np.mean([np.mean((a.astype(np.float32) - b) ** 2) for a, b in zip(frames, truth, strict=True)])
    return 10 * np.log10(255**2 / error) if error else np.inf


def make_clean(layout, count=FRAMES):
    ffmpeg("-i", ARGUMENTS.video, "-frames:v", count, "-vf", f"crop=trunc(iw/4)*4:trunc(ih/4)*4,setsar=1,format={layout}",
           "-color_range", "pc" if layout == "gray" else "tv", "-c:v", "ffv1", "clean.mkv")


def deinterlace():
    for layout, order in [("gray", "tff"), ("yuv420p", "bff")]:
        make_clean(layout, 2 * FRAMES)
        ffmpeg("-i", "clean.mkv", "-vf", f"interlace={order}:lowpass=off", "-c:v", "ffv1", "woven.mkv")
        ours = shown("woven.mkv", "deinterlace")
        truth = shown("clean.mkv")[::2][: len(ours)]
        peer = by_peer("woven.mkv", "bwdif=mode=send_frame")
        print(f"deinterlace, {layout}: {psnr(ours, truth):.2f} dB; bwdif {psnr(peer, truth):.2f}")


def denoise():
    for layout in ("gray", "yuv420p"):
        make_clean(layout)
        truth = shown("clean.mkv")
        samples = np.frombuffer(ffmpeg("-i", "clean.mkv", "-f", "rawvideo", "-"), np.uint8)
        noisy = (samples + np.random.default_rng(1).normal(0, 10, samples.shape)).round().clip(0, 255)
        write_raw("noisy.mkv", noisy.astype(np.uint8).tobytes(), size_of("clean.mkv"), layout)
        best, name = max((psnr(by_peer("noisy.mkv", peer), truth), peer) for peer in DENOISERS)
        print(f"denoise, {layout}: {psnr(shown('noisy.mkv', 'denoise'), truth):.2f} dB; {name} {best:.2f}; "
              f"clean footage {psnr(shown('clean.mkv', 'denoise'), truth):.1f}")


def shake_in(frames):
    """The mean change of the picture's speed from frame to frame, in pixels."""
    gray = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[24:-24, 24:-24] for frame in frames]
    centre = np.array([gray[0].shape[1] / 2, gray[0].shape[0] / 2, 1])
    speeds = []
    for before, after in itertools.pairwise(gray):
        corners = cv2.goodFeaturesToTrack(before, 400, 0.005, 10)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, None)
        move, _ = cv2.estimateAffinePartial2D(corners[found == 1], moved[found == 1], ransacReprojThreshold=0.5)
        speeds.append(move @ centre)
    return np.linalg.norm(np.diff(speeds, axis=0), axis=1).mean()


def stabilize():
    frames = frames_of(ARGUMENTS.video, 120)
    height, width = frames.shape[1:3]
    for name, pan in [("standing", 0), ("panning", 0.15 * width)]:
        random = np.random.default_rng(1)
        size = (int(width - 40 - pan) // 2 * 2, (height - 40) // 2 * 2)
        shaken = []
        for i, frame in enumerate(frames):
            move = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 0.4), 1)
            move[:, 2] += random.normal(0, 4, 2) - (20 + pan * i / len(frames), 20)
            shaken.append(cv2.warpAffine(frame, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT))
        write_raw("rgb.mkv", np.array(shaken).tobytes(), size, "rgb24")
        ffmpeg("-i", "rgb.mkv", "-pix_fmt", "yuv420p", "-c:v", "ffv1", "shaken.mkv")
        ffmpeg("-i", "shaken.mkv", "-vf", "vidstabdetect", "-f", "null", "-")
        print(f"stabilize, {name}: from {shake_in(shaken):.2f} px to {shake_in(shown('shaken.mkv', 'stabilize')):.3f}; "
              f"vidstab {shake_in(by_peer('shaken.mkv', 'vidstabtransform')):.3f}")


def write_cube():
    blue, green, red = np.mgrid[0:1:33j, 0:1:33j, 0:1:33j].reshape(3, -1)
    graded = [red**0.7 + 0.2 * (green - blue), green * green * (3 - 2 * green), 0.1 + blue**1.5 - 0.2 * red * green]
    np.savetxt("look.cube", np.transpose(graded), "%.6f", header="LUT_3D_SIZE 33", comments="")


def lut():
    write_cube()
    ffmpeg("-f", "lavfi", "-i", "allrgb", "-frames:v", 1, "all.png")
    ffmpeg("-i", "all.png", "-vf", "lut3d=look.cube", "peer.png")
    difference = cv2.absdiff(shown("all.png", "lut=file=look.cube")[0], frames_of("peer.png")[0])
    print(f"lut: within {difference.max()} of lut3d, over all colours")


def seconds(command):
    def once():
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start

    return sorted(once() for _ in range(3))[1]


def speed():
    write_cube()
    Path("redder.cu").write_text(REDDER)
    ffmpeg("-stream_loop", 9, "-i", ARGUMENTS.video, "-frames:v", 200, "-vf",
           "scale=1920:1080,noise=alls=14:allf=t,setfield=tff,format=yuv420p", "large.y4m")
    threads = ARGUMENTS.threads
    for chain, passes, count in [
        ("deinterlace", ["bwdif=mode=send_frame"], 200),
        ("denoise", ["nlmeans"], 10),
        ("stabilize", ["vidstabdetect", "vidstabtransform"], 30),
        ("rotate=angle=7", ["rotate=7*PI/180"], 100),
        ("lut=file=look.cube", ["lut3d=look.cube"], 100),
        ("kernel=file=redder.cu", ["geq=r='min(1.5*r(X,Y),255)':g='g(X,Y)':b='b(X,Y)':interpolation=nearest"], 20),
    ]:
        ours = seconds([ARGUMENTS.program, "process", "large.y4m", "-q", "--backend", "cpu", "--threads", threads,
                        "--frames", count, "-p", chain])
        peer = sum(seconds(["env", f"OMP_NUM_THREADS={threads}", "ffmpeg", "-filter_threads", threads, "-i", "large.y4m",
                            "-frames:v", count, "-vf", filters, "-f", "null", "-"]) for filters in passes)
        print(f"{chain}: {peer / ours:.1f} times as fast as {' and '.join(name.split('=')[0] for name in passes)}")


PARTS = {part.__name__: part for part in (deinterlace, denoise, stabilize, lut, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("video", type=os.path.abspath)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    ARGUMENTS = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for chosen in ARGUMENTS.only:
            PARTS[chosen]()
