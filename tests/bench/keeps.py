"""Whether a keep stays with its person: keeps.py FRAMELANE joins|lasting [OPTION...] CLIP...

`joins` puts two of the clips together at random, keeps everybody in the first, and counts the joins after which
somebody is still kept. Without a preset, the boxes are a fixed grid that `track` would follow through anything.
`lasting` keeps each track of a clip in its middle, and gives the share of their boxes that stay visible. A clip's
`gt.txt`, if there is one beside it, leaves out the tracks that do not stay on one person.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

RATE = 25
SHOT = 2.4  # Seconds of each clip.
BARS = ["scale=202:360,pad=640:360:219", "scale=480:360,pad=640:360:80", "scale=640:268,pad=640:360:0:46"]
# The kind's name, FFmpeg's transition, and whether there are black bars.
KINDS = [("cut", None, False), ("dissolve", "fade", False), ("fade", "fadeblack", False)]
KINDS += [("cut between bars", None, True), ("dissolve between bars", "fade", True)]


def run(*words):
    done = subprocess.run(list(map(str, words)), check=False, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def detections(video, chain, keeps=None):
    edits = []
    if keeps is not None:
        Path("keeps.toml").write_text("".join(f"[[keep]]\nframe = {frame}\nat = {centre(box)}\n" for frame, box in keeps))
        edits = ["--edits", "keeps.toml"]
    lines = run(options.program, "process", video, *chain, *edits, "--results", "-").splitlines()
    return [json.loads(line)["detections"] for line in lines]


def centre(box):
    return [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]


def chain_for(video):
    """The detector runs once, and the preset's later stages then read its boxes."""
    preset = ["--preset", options.preset]
    run(options.program, "process", video, *preset, "--set", "track.enabled=false", "-y", "--results", "found.jsonl")
    stages = json.loads(run(options.program, "process", video, *preset, "--frames", 1, "--summary", "-"))["preset"]["stage"]
    track = next(stage for stage in stages if stage["name"] == "track")
    return ["-p", f"import=file=found.jsonl,track=start_score={track['start_score']}:confirm={track['confirm']}"]


def grid_chain():
    rows = (f"{frame},-1,{x},{y},60,80,1\n" for frame in range(1, 121) for x in (230, 350) for y in (60, 220))
    Path("grid.txt").write_text("".join(rows))
    return ["-p", "import=file=grid.txt,track=confirm=2"]


def make_join(chance, clips, transition, has_bars, seconds):
    inputs = []
    for clip in clips:
        length = float(run("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", clip))
        inputs += ["-ss", chance.uniform(0, max(length - SHOT - 0.2, 0)), "-t", SHOT + 0.2, "-i", clip]
    shape = chance.choice(BARS) if has_bars else "scale=640:360"
    shot = f"{shape},setsar=1,setpts=PTS-STARTPTS,fps={RATE},tpad=stop_mode=clone:stop=9,trim=end={SHOT},format=yuv420p"
    join = f"xfade={transition}:{seconds}:{SHOT - seconds}" if transition else "concat"
    graph = f"[0:v]{shot}[a];[1:v]{shot}[b];[a][b]{join}"
    run("ffmpeg", "-y", *inputs, "-filter_complex", graph, "-an", "-preset", "veryfast", "-pix_fmt", "yuv420p", "join.mp4")


def measure_joins():
    chance = random.Random(options.seed)
    tried, survived, late = Counter(), Counter(), Counter()
    while tried.total() < options.count:
        kind, transition, has_bars = KINDS[tried.total() % len(KINDS)]
        clips = chance.sample(options.clips, 2)
        seconds = chance.choice([0.2, 0.5, 1, 1.5]) if transition else 0
        make_join(chance, clips, transition, has_bars, seconds)
        chain = chain_for("join.mp4") if options.preset else grid_chain()
        start, end = round((SHOT - seconds) * RATE), round(SHOT * RATE)
        frames = detections("join.mp4", chain)
        frames = detections("join.mp4", chain, [(start - 20, box) for box in frames[start - 20]])
        kept = [number for number, boxes in enumerate(frames) if any(box.get("kept") for box in boxes)]
        if not kept:
            continue
        tried[kind] += 1
        survived[kind] += kept[-1] >= end
        late[kind] += kept[-1] >= (start + end) / 2
        if kept[-1] >= (start + end) / 2:
            print(f"{kind} of {seconds} s, {clips[0].name} to {clips[1].name}, frames {start} to {end}: kept to {kept[-1]}")
    for kind, count in tried.items():
        print(f"{kind}: of {count}, a keep passes the middle in {late[kind]} and the end in {survived[kind]}")


def overlap(box, label):
    x, y, width, height = label
    across = max(min(box["x"] + box["width"], x + width) - max(box["x"], x), 0)
    down = max(min(box["y"] + box["height"], y + height) - max(box["y"], y), 0)
    return across * down / (box["width"] * box["height"] + width * height - across * down)


def stays_on_one(track, labels):
    people = Counter()
    for frame, box in track:
        shared, person = max(((overlap(box, label), person) for person, label in labels[frame]), default=(0, None))
        people.update([person] * (shared > 0.5))
    return bool(people) and max(people.values()) >= 0.97 * people.total()


def measure_lasting():
    total = Counter()
    for clip in options.clips:
        chain = chain_for(clip)
        tracks = defaultdict(list)
        for frame, boxes in enumerate(detections(clip, chain)):
            for box in boxes:
                if box["label"] == options.label:
                    tracks[box["track"]].append((frame, box))
        if options.label == "person" and clip.with_name("gt.txt").exists():
            labels = defaultdict(list)
            for row in clip.with_name("gt.txt").read_text().splitlines():
                frame, person, *box = map(float, row.split(",")[:6])
                labels[frame - 1].append((person, box))
            tracks = {number: track for number, track in tracks.items() if stays_on_one(track, labels)}
        frames = detections(clip, chain, [track[len(track) // 2] for track in tracks.values()])
        kept = Counter(box["track"] for boxes in frames for box in boxes if box.get("kept") and box["track"] in tracks)
        # A keep whose place could mean two people is left out.
        own = Counter(kept=kept.total(), all=sum(len(tracks[number]) for number in kept), tracks=len(kept))
        total += own
        print(f"{clip.parent.name}/{clip.name}: {own['kept']} of {own['all']} boxes of {own['tracks']} tracks stay visible")
    print(f"{total['kept'] / total['all']:.1%} of {total['all']} boxes of {total['tracks']} tracks stay visible")


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("program", type=lambda name: Path(name).resolve())
parser.add_argument("measure", choices=["joins", "lasting"])
parser.add_argument("clips", type=lambda name: Path(name).resolve(), nargs="+")
parser.add_argument("--preset", help="whose detector gives the boxes; `lasting` needs one")
parser.add_argument("--label", default="person", help="of the tracks that `lasting` keeps")
parser.add_argument("--count", type=int, default=40)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_intermixed_args()
with tempfile.TemporaryDirectory() as work:
    os.chdir(work)
    os.environ["XDG_CACHE_HOME"] = work
    measure_joins() if options.measure == "joins" else measure_lasting()
