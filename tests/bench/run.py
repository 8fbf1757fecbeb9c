"""Run benchmarks and print Markdown tables: run.py BUILD_FOLDER VIDEO [PART...]

VIDEO is PETS 2009 S2.L1, OpenCV's vtest.avi. Without a PART, all run that this machine can, but for `deface`.

  files   whole files, results only      out     a whole file to a video      stills  2,000 JPEGs
  start   one frame, from start to exit  gpu     single frames, networks alone, and image operations
  many    many inputs at once            live    latency and GPU memory       events  latency to an event
  cpu     the CPU backend                deface  hiding faces on the CPU, beside the program deface
  short   25 s to a video                streams 100 and 128 live streams

Networks need what docs/performance.md fetches. CV-CUDA joins the peers of `gpu` if it and PyTorch are installed.
"""

import importlib.util
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

STANDARD_JOB = "hog=model=opencv:min_height=96:scale=1.05:threshold=0:padding=0"


def run(*words):
    return subprocess.run(list(map(str, words)), check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True).stdout


def seconds(*words):
    start = time.monotonic()
    run(*words)
    return time.monotonic() - start


def make_clip(folder, video, interval, frames, size="1920:1080"):
    piece = min(frames, 500 if interval == 250 else 400)
    short, long = (folder / f"{interval}-{size.replace(':', 'x')}-{count}.mp4" for count in (piece, frames))
    if not short.exists():
        picture = ["-frames:v", piece, "-vf", f"scale={size},setpts=N/30/TB", "-r", 30]
        run("ffmpeg", "-v", "error", "-i", video, *picture, "-c:v", "libx264", "-preset", "veryfast", "-b:v", "4M", "-g", interval, short)
    if not long.exists():
        run("ffmpeg", "-v", "error", "-stream_loop", frames // piece - 1, "-i", short, "-c", "copy", long)
    return long


def decode_on_gpu(clip, *options):
    return seconds("ffmpeg", "-v", "error", "-hwaccel", "cuda", "-hwaccel_output_format", "cuda", "-i", clip, *options, "-f", "null", "-")


def files(program, video, folder):
    clip = make_clip(folder, video, 250, 20000)
    peer = decode_on_gpu(clip)
    print("\n| 20,000 frames | Decoders | Ours, s | ffmpeg, s | Times faster |\n|---|---|---|---|---|")
    presets = [["--preset", name] for name in ("people", "objects", "traffic", "hide-faces", "hide-plates")]
    for chain in (["-p", "source"], ["-p", "detect=model=yunet,track"], *presets):
        ours = seconds(program, "process", clip, *chain, "-qy", "--results", folder / "r.jsonl", "--summary", folder / "s.json")
        decoders = json.loads((folder / "s.json").read_text())["decoders"]
        print(f"| {chain[1]} | {decoders} | {ours:.2f} | {peer:.2f} | {peer / ours:.2f} |")


def with_sound(clip):
    path = clip.with_suffix(".sound.mp4")
    run("ffmpeg", "-v", "error", "-y", "-i", clip, "-f", "lavfi", "-i", "sine", "-c:v", "copy", "-shortest", path)
    return path


def hide_faces(program, clip, folder, name):
    """The peer has the settings that we give a single x264. Returns our command."""
    x264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", 19, "-g", 60]
    peer = seconds("ffmpeg", "-v", "error", "-y", "-i", clip, *x264, "-c:a", "copy", folder / "peer.mp4")
    job = [program, "process", clip, "-qy", "--preset", "hide-faces", "--no-overlay"]
    ours = seconds(*job, "-o", folder / "ours.mp4")
    print(f"\nhide-faces, {name}: {ours:.2f} s; ffmpeg {peer:.2f} s; {peer / ours:.2f} times faster")
    return job


def short(program, video, folder):
    clip = folder / "short.mp4"
    run("ffmpeg", "-v", "error", "-i", make_clip(folder, video, 250, 1000), "-c", "copy", "-frames:v", 750, clip)
    for _ in range(3):
        hide_faces(program, with_sound(clip), folder, "25 s")
    print(f"ffmpeg with its own defaults: {seconds('ffmpeg', '-v', 'error', '-y', '-i', with_sound(clip), folder / 'peer.mp4'):.2f} s")


def out(program, video, folder):
    clip = with_sound(make_clip(folder, video, 250, 9000))
    job = hide_faces(program, clip, folder, "9,000 frames")

    # Results do not list all that is hidden, such as detections that no track confirms. Black covers show it all.
    run(*job, "--set", "redact.mode=fill", "--frames", 1100, "-o", folder / "black.mp4")
    videos = [folder / "ours.mp4", folder / "peer.mp4"]
    share, psnrs = psnr_outside_black(folder / "black.mp4", clip, videos, 1000)
    for path, psnr in zip(videos, psnrs):
        print(f"  {path.stem}: {path.stat().st_size / 1e6:.1f} MB, {psnr:.3f} dB over the {share:.1%} outside the covers")


def luma_blocks(path, frames, side=24):
    """Yields each frame's luma by row of blocks, row within them, column of blocks and column within them."""
    import numpy as np

    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, "-frames:v", str(frames), "-f", "rawvideo", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as decoder:
        while raw := decoder.stdout.read(1920 * 1620):
            yield np.frombuffer(raw, np.uint8, 1920 * 1080).reshape(1080 // side, side, 1920 // side, side)


def psnr_outside_black(covered, original, videos, frames, nearly_black=20):
    """Returns the share of the blocks in which `covered` has no black, and each video's PSNR of luma in those."""
    import numpy as np

    pixels, errors = 0, np.zeros(len(videos))
    for covers, truth, *lumas in zip(*(luma_blocks(path, frames) for path in (covered, original, *videos)), strict=True):
        outside = covers.min(axis=1).min(axis=2) > nearly_black
        pixels += outside.mean() * truth.size
        for index, luma in enumerate(lumas):
            squares = np.square(np.maximum(luma, truth) - np.minimum(luma, truth), dtype=np.uint16)
            errors[index] += squares.sum(axis=1, dtype=np.uint32).sum(axis=2)[outside].sum()
    return pixels / (frames * 1920 * 1080), 10 * np.log10(255**2 * pixels / errors)


def stills(program, video, folder):
    pictures = folder / "stills"
    pictures.mkdir()
    run("ffmpeg", "-v", "error", "-i", make_clip(folder, video, 250, 500), "-q:v", 3, pictures / "%04d.jpg")
    for number in range(500, 2000):
        os.link(pictures / f"{number % 500 + 1:04}.jpg", pictures / f"{number + 1:04}.jpg")
    print()
    for name, words in (
        ("a folder, with a file of results each", [pictures, "--results", folder / "each/{name}.jsonl"]),
        ("a folder as one input", [pictures, "--sequence", "--results", folder / "r.jsonl"]),
        ("a numbered sequence", [pictures / "%04d.jpg", "--results", folder / "r.jsonl"]),
    ):
        print(f"2,000 JPEGs through hog, {name}: {2000 / seconds(program, 'process', *words, '-qy', '-p', 'hog'):.0f} a second")


def start(program, video, folder):
    clip = make_clip(folder, video, 250, 500)
    job = [program, "process", clip, "-qy", "--frames", 1, "--results", folder / "r.jsonl"]
    rounds = [(seconds(*job), decode_on_gpu(clip, "-frames:v", 1), seconds(*job, "--preset", "objects")) for _ in range(5)]
    people, peer, objects = map(statistics.median, zip(*rounds))
    print(f"\nOne frame from start to exit: people {people:.2f} s; ffmpeg {peer:.2f} s; objects {objects:.2f} s")


def gpu(bench, video, folder):
    if not all(map(importlib.util.find_spec, ("cvcuda", "torch"))):
        return print("CV-CUDA is not installed, and so is none of the peers.\n" + run(*bench))
    (folder / "peers.txt").write_text(run(sys.executable, Path(__file__).with_name("cvcuda_peers.py"), video))
    print(run(*bench, "--peers", folder / "peers.txt"))


def deface(program, video, folder):
    """Both take every core that the process may use."""
    clip = with_sound(make_clip(folder, video, 60, 100))
    peer = seconds("deface", clip, "--keep-audio", "-o", folder / "peer.mp4")
    job = [program, "process", clip, "-qy", "--backend", "cpu", "--preset", "hide-faces", "-o", folder / "ours.mp4"]
    print()
    for model in ("centerface", "yunet-n"):
        ours = seconds(*job, "--set", f"detect.model={model}")
        print(f"hide-faces with {model} on the CPU, 100 frames: {ours:.1f} s; deface {peer:.1f} s; {peer / ours:.2f} times faster")


def copies(clip, folder, count):
    folder.mkdir()
    for number in range(count):
        os.link(clip, folder / f"{number}.mp4")
    return folder


def many(program, video, folder):
    archive = copies(make_clip(folder, video, 60, 2000), folder / "archive", 28)
    print()
    for name, chain in (("standard job", ["-p", STANDARD_JOB]), ("people", [])):
        taken = seconds(program, "process", archive, *chain, "-qy", "--results", archive / "{name}.jsonl")
        frames = sum(path.read_text().count("\n") for path in archive.glob("*.jsonl"))
        print(f"28 files, {name}: {frames} frames in {taken:.2f} s, {frames / taken:.0f} fps")

    live_streams(program, video, folder, "people", 32)


def streams(program, video, folder):
    for count in (100, 128):
        live_streams(program, video, folder, "objects", count)


def live_streams(program, video, folder, preset, count):
    inputs = copies(make_clip(folder, video, 60, 800), folder / f"streams-{preset}-{count}", count)
    outputs = ["--results", inputs / "{name}.jsonl", "--summary", inputs / "{name}.json"]
    run(program, "process", inputs, "-q", "--preset", preset, "--live", "on", *outputs)
    seen = [{json.loads(line)["frame"] for line in path.read_text().splitlines()} for path in inputs.glob("*.jsonl")]
    missing = [frame for frames in seen for frame in range(800) if frame not in frames]
    longest = max(json.loads(path.read_text())["seconds"] for path in inputs.glob("*.json"))
    last = f", the last being frame {max(missing)}" if missing else ""
    print(f"{len(seen)} live streams of 26.7 s, {preset}: done in {longest:.1f} s, {len(missing)} frames dropped{last}")


def most_gpu_memory(program, clip, *options):
    most = 0
    with subprocess.Popen([program, "process", clip, "-q", "--decoders", "1", "--live", "on", "--end", "2", *options]) as process:
        while process.poll() is None:
            most = max(most, int(run("nvidia-smi", "-i", 0, "--query-gpu=memory.used", "--format=csv,noheader,nounits")))
    return most


def live(program, video, folder):
    clip = make_clip(folder, video, 60, 1200)
    summary = run(program, "process", clip, "-q", "--live", "on", "-p", "gaussian,equalize,hog=model=opencv", "--summary", "-")
    print("\nLive at 30 fps, from a decoded frame to its result, ms:", json.loads(summary)["latency_ms"])
    context = most_gpu_memory(program, make_clip(folder, video, 60, 60, "64:48"), "-p", "stats", "--decoder", "software")
    print(f"\n| GPU memory beyond the context's {context} MiB | Standard job | people |\n|---|---|---|")
    for size in ("1920:1080", "3840:2160", "7680:4320"):
        clip = make_clip(folder, video, 60, 400 if size == "1920:1080" else 60, size)
        used = [most_gpu_memory(program, clip, *chain) - context for chain in (["-p", STANDARD_JOB], [])]
        print(f"| {size.replace(':', 'x')} | {used[0]} | {used[1]} |")


def event_latency(program, video, folder, preset):
    """From the clock time that a decoded frame gets to when its event has been read from a pipe."""
    command = [program, "process", make_clip(folder, video, 60, 2400), "-q", "--live", "on", "--preset", preset]
    line = [f"--set=count.{name}" for name in ("x1=1250", "x2=1250", "y2=1080")]
    with subprocess.Popen([*command, *line, "--events", "-", "-y", "--summary", folder / "s.json"], stdout=subprocess.PIPE) as process:
        arrivals = [(time.time(), json.loads(event)) for event in process.stdout]
    delays = sorted(1000 * (now - datetime.fromisoformat(event["clock"]).timestamp()) for now, event in arrivals)
    median, p99 = delays[len(delays) // 2], delays[math.ceil(0.99 * len(delays)) - 1]
    print(f"{preset}: {len(delays)} events, median {median:.2f} ms, 99th percentile {p99:.2f} ms")
    print("  all frames, up to their results:", json.loads((folder / "s.json").read_text())["latency_ms"])


def events(program, video, folder):
    for preset in ("count", "traffic"):
        event_latency(program, video, folder, preset)


def cpu(bench, video, folder):
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        print("\n" + run(*bench, "--backend", "cpu", "--threads", threads))


def main(build, video, *names):
    program, bench = Path(build, "framelane"), [Path(build, "tests/bench/bench"), "--video", video]
    on_gpu = [files, out, short, stills, start, gpu, many, streams, live, events]
    by_name = {part.__name__: part for part in [*on_gpu, cpu, deface]}
    with tempfile.TemporaryDirectory() as folder:
        for part in [by_name[name] for name in names] or [*(on_gpu if shutil.which("nvidia-smi") else []), cpu]:
            part(bench if part in (gpu, cpu) else program, video, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
