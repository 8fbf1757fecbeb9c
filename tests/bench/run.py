"""Run every benchmark and print Markdown tables: run.py BUILD_FOLDER VIDEO [gpu] [files] [many] [live] [events] [neural] [cpu]

VIDEO is PETS 2009 S2.L1, OpenCV's vtest.avi. Without a part named, all run that this machine can, but for `events` and `neural`,
which need 'framelane fetch'.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

STANDARD_JOB = "hog=model=opencv:min_height=96:scale=1.05:threshold=0:padding=0"


def run(*words):
    return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE, text=True).stdout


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


def files(program, video, folder):
    print("\n| 20,000 frames | Decoders | Ours, s | Floor, s | ffmpeg, s | Times faster |\n|---|---|---|---|---|---|")
    for interval in (60, 250):
        clip = make_clip(folder, video, interval, 20000)
        peer = seconds("ffmpeg", "-v", "error", "-hwaccel", "cuda", "-hwaccel_output_format", "cuda", "-i", clip, "-f", "null", "-")
        floor = seconds(program, "process", clip, "-q", "-p", "source")
        for name, chain in (("standard job", ["-p", STANDARD_JOB]), ("people", ["--set", "hog.min_height=96"])):
            ours = seconds(program, "process", clip, *chain, "-qy", "--results", folder / "r.jsonl", "--summary", folder / "s.json")
            decoders = json.loads((folder / "s.json").read_text())["decoders"]
            print(f"| {name}, key frames every {interval} | {decoders} | {ours:.2f} | {floor:.2f} | {peer:.2f} | {peer / ours:.2f} |")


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

    live_streams(program, video, folder, "people")


def live_streams(program, video, folder, preset):
    streams = copies(make_clip(folder, video, 60, 800), folder / f"streams-{preset}", 32)
    outputs = ["--results", streams / "{name}.jsonl", "--summary", streams / "{name}.json"]
    run(program, "process", streams, "-q", "--preset", preset, "--live", "on", *outputs)
    seen = [{json.loads(line)["frame"] for line in path.read_text().splitlines()} for path in streams.glob("*.jsonl")]
    missing = [frame for frames in seen for frame in range(800) if frame not in frames]
    longest = max(json.loads(path.read_text())["seconds"] for path in streams.glob("*.json"))
    last = f", the last being frame {max(missing)}" if missing else ""
    print(f"{len(seen)} live streams of 26.7 s, {preset}: done in {longest:.1f} s, {len(missing)} frames dropped{last}")


def neural(program, video, folder):
    clip = make_clip(folder, video, 60, 20000)
    job = [program, "process", clip, "-qy", "--preset", "objects", "--results", folder / "r.jsonl"]
    print(f"\nobjects, one frame from start to exit: {seconds(*job, '--frames', 1):.2f} s")
    peer = seconds("ffmpeg", "-v", "error", "-hwaccel", "cuda", "-hwaccel_output_format", "cuda", "-i", clip, "-f", "null", "-")
    ours = seconds(*job)
    print(f"objects, 20,000 frames: {ours:.2f} s; ffmpeg {peer:.2f} s; {peer / ours:.2f} times faster")
    live_streams(program, video, folder, "objects")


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


def main(build, video, *parts):
    program, bench = Path(build, "framelane"), [Path(build, "tests/bench/bench"), "--video", video]
    parts = parts or (("gpu", "files", "many", "live", "cpu") if shutil.which("nvidia-smi") else ("cpu",))
    with tempfile.TemporaryDirectory() as folder:
        if "gpu" in parts:
            print(run(*bench))
        if "files" in parts:
            files(program, video, Path(folder))
        if "many" in parts:
            many(program, video, Path(folder))
        if "live" in parts:
            live(program, video, Path(folder))
        if "events" in parts:
            for preset in ("count", "traffic"):
                event_latency(program, video, Path(folder), preset)
        if "neural" in parts:
            neural(program, video, Path(folder))
    if "cpu" in parts:
        for threads in sorted({1, len(os.sched_getaffinity(0))}):
            print("\n" + run(*bench, "--backend", "cpu", "--threads", threads))


if __name__ == "__main__":
    main(*sys.argv[1:])
