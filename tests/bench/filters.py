"""The video filters beside FFmpeg's: filters.py PROGRAM VIDEO [--only NAME...] [--threads N]

Quality is measured on footage that is made from VIDEO, so that the truth is known. The parts real_shake and
real_noise run only if they are named, and take VIDEO as it is. Speed is from start to exit on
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
    raw = ffmpeg("-i", file, "-frames:v", count, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3)


def write_raw(file, data, size, layout):
    ffmpeg("-f", "rawvideo", "-pix_fmt", layout, "-s", "{}x{}".format(*size), "-i", "-", "-c:v", "ffv1", file, feed=data)


def shown(file, chain="source"):
    """Both sides go through the same conversion to RGB."""
    subprocess.run([ARGUMENTS.program, "process", file, "-qy", "--backend", "cpu", "-p", chain, "--no-overlay",
                    "-o", "shown.mkv", "--codec", "ffv1", "--pixel-format", "rgb"], check=True, stderr=subprocess.DEVNULL)
    return frames_of("shown.mkv")


def by_peer(file, filters):
    ffmpeg("-i", file, "-vf", filters, "-fps_mode", "passthrough", "-an", "-c:v", "ffv1", "peer.mkv")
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
        ours, peer = shown("woven.mkv", "deinterlace=rate=field"), by_peer("woven.mkv", "bwdif=mode=send_field")
        truth = shown("clean.mkv")[: len(ours)]
        print(f"  a frame for each field: {psnr(ours, truth):.2f} dB; bwdif {psnr(peer, truth):.2f}")


def film_frames_in(frames, film):
    """Says how many are combed or blended, and how many come twice. Each is matched by a thumbnail."""
    thumbnails = np.array([cv2.resize(frame, (96, 72), interpolation=cv2.INTER_AREA) for frame in film], np.float32)
    nearest = [np.abs(thumbnails - cv2.resize(frame, (96, 72), interpolation=cv2.INTER_AREA)).sum((1, 2, 3)).argmin()
               for frame in frames]
    spoilt = sum((cv2.absdiff(frame, film[i]).max(2) > 60).mean() > 1e-4 for frame, i in zip(frames, nearest))
    return f"{len(set(nearest))} frames, {spoilt} spoilt, {len(nearest) - len(set(nearest))} twice"


def film():
    make_clean("yuv420p", 140)
    ffmpeg("-r", "24000/1001", "-i", "clean.mkv", "-c:v", "ffv1", "film.mkv")
    truth = shown("film.mkv")
    cuts = "select='not(between(n,13,19)+between(n,41,48)+between(n,72,77)+between(n,99,112)+between(n,131,133))'"
    mpeg2 = ["-c:v", "mpeg2video", "-q:v", 3, "-flags", "+ildct+ilme", "-top", 1]
    for name, edit, codec in [("whole", "null", ["-c:v", "ffv1"]), ("with cuts", cuts, ["-c:v", "ffv1"]),
                              ("with cuts, as MPEG-2", cuts, mpeg2)]:
        ffmpeg("-i", "film.mkv", "-vf", f"telecine,{edit},setfield=tff,setpts=N*1001/30000/TB", "-r", "30000/1001",
               *codec, "video.mkv")
        print(f"film of {len(truth)} frames, {name}: {film_frames_in(shown('video.mkv', 'deinterlace=rate=film'), truth)}; "
              f"fieldmatch and decimate {film_frames_in(by_peer('video.mkv', 'fieldmatch,decimate'), truth)}")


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


def compressed_noise():
    """Cameras smooth their noise, and then their encoder takes what is still fine."""
    make_clean("yuv420p")
    truth, (width, height) = shown("clean.mkv"), size_of("clean.mkv")
    frames = np.frombuffer(ffmpeg("-i", "clean.mkv", "-f", "rawvideo", "-"), np.uint8).reshape(len(truth), -1, width)
    random = np.random.default_rng(1)
    for name, grain, deviation in [("fine", 1, 6), ("blotchy", 3, 4)]:
        shape = (frames.shape[1] // grain, width // grain)
        noise = [cv2.resize(random.normal(0, deviation, shape), frames.shape[:0:-1], interpolation=cv2.INTER_CUBIC)
                 for _ in frames]
        write_raw("raw.mkv", (frames + noise).round().clip(0, 255).astype(np.uint8).tobytes(), (width, height), "yuv420p")
        ffmpeg("-i", "raw.mkv", "-c:v", "libx264", "-crf", 23, "noisy.mp4")
        best, peer = max((psnr(by_peer("noisy.mp4", peer), truth), peer) for peer in ["hqdn3d", *DENOISERS])
        print(f"denoise, {name} noise through H.264: from {psnr(shown('noisy.mp4'), truth):.2f} dB to "
              f"{psnr(shown('noisy.mp4', 'denoise'), truth):.2f}; {peer} {best:.2f}")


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


def real_shake():
    ffmpeg("-i", ARGUMENTS.video, "-vf", "vidstabdetect", "-f", "null", "-")
    before, ours = (shake_in(shown(ARGUMENTS.video, chain)) for chain in ("source", "stabilize"))
    peer = shake_in(by_peer(ARGUMENTS.video, "vidstabtransform"))
    print(f"stabilize, the video's own shake: from {before:.2f} px to {ours:.2f}; vidstab {peer:.2f}")


def real_noise():
    """For a fixed camera. Detail is the strength of the edges in what stands still."""
    original = shown(ARGUMENTS.video)[..., 1].astype(np.float32)
    moves = [cv2.dilate(np.uint8(np.abs(cv2.blur(change, (7, 7))) > 8), np.ones((15, 15))) > 0
             for change in np.diff(original, axis=0)]

    def edges_of(frame):
        return np.hypot(cv2.Sobel(frame, -1, 1, 0), cv2.Sobel(frame, -1, 0, 1))

    edges = (edges_of(np.median(original, axis=0)) > 60) & ~np.any(moves, axis=0)
    peer = f"hqdn3d,scale=out_range=tv:out_color_matrix={'bt709' if original.shape[1] > 576 else 'bt601'},format=yuv420p"
    for name, frames in [("input", shown(ARGUMENTS.video)), ("denoise", shown(ARGUMENTS.video, "denoise")),
                         ("hqdn3d", by_peer(ARGUMENTS.video, peer))]:
        green = frames[..., 1].astype(np.float32)
        noise = np.sqrt(np.mean(np.diff(green, axis=0)[~np.array(moves)] ** 2))
        detail = np.mean([edges_of(frame)[edges].mean() for frame in green])
        print(f"the video's own noise, {name}: {noise:.2f} levels from frame to frame; detail {detail:.1f}")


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
    ffmpeg("-i", "large.y4m", "-frames:v", 100, "-pix_fmt", "yuv422p10", "-strict", -1, "deep.y4m")
    for name in ("large", "deep"):
        ffmpeg("-r", "24000/1001", "-i", f"{name}.y4m", "-frames:v", 100, "-vf", "telecine,setfield=tff", "-strict", -1, f"film-{name}.y4m")
    threads = ARGUMENTS.threads
    rows = [
        ("deinterlace", ["bwdif=mode=send_frame"], 200),
        ("deinterlace=rate=field", ["bwdif=mode=send_field"], 200),
        ("deinterlace=rate=film", ["fieldmatch,decimate"], 80),
        ("denoise", ["nlmeans"], 10),
        ("stabilize", ["vidstabdetect", "vidstabtransform"], 30),
        ("rotate=angle=7", ["rotate=7*PI/180"], 100),
        ("rotate", ["transpose=clock"], 100),
        ("resize=width=1280", ["scale=1280:720:flags=area"], 100),
        ("levels=black=20:white=230", ["colorlevels=0.08:0.08:0.08:0:0.9:0.9:0.9"], 100),
        ("lut=file=look.cube", ["lut3d=look.cube"], 100),
        ("kernel=file=redder.cu", ["geq=r='min(1.5*r(X,Y),255)':g='g(X,Y)':b='b(X,Y)':interpolation=nearest"], 20),
    ]
    for file, (chain, passes, count) in itertools.product(["large.y4m", "deep.y4m"], rows):
        # vidstab, nlmeans and kernels have only 8 bits.
        if file == "deep.y4m" and chain.startswith(("stabilize", "kernel", "denoise")):
            continue
        video = f"film-{file}" if chain.endswith("film") else file
        ours = seconds([ARGUMENTS.program, "process", video, "-q", "--backend", "cpu", "--threads", threads,
                        "--frames", count, "-p", chain])
        peer = sum(seconds(["env", f"OMP_NUM_THREADS={threads}", "ffmpeg", "-filter_threads", threads, "-i", video,
                            "-frames:v", count, "-vf", filters, "-f", "null", "-"]) for filters in passes)
        print(f"{file}, {chain}: {peer / ours:.1f} times as fast as {' and '.join(name.split('=')[0] for name in passes)}")


USUAL = (deinterlace, film, denoise, compressed_noise, stabilize, lut, speed)
PARTS = {part.__name__: part for part in (*USUAL, real_shake, real_noise)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("video", type=os.path.abspath)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[part.__name__ for part in USUAL])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    ARGUMENTS = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for chosen in ARGUMENTS.only:
            PARTS[chosen]()
