"""Measures `framelane serve`. It needs mediamtx, and `trouble` and `memory` need mosquitto too.

    sites.py trouble CLIP...   Eight cameras through outages, saves, a full disk and a kill. It mounts a disk, so run it as root.
    sites.py memory CLIP       Memory and open files over 500,000 frames.
    sites.py events            A page out of a million events.
    sites.py load CLIP [N]     64 cameras on a GPU, with recordings, clips, a page's requests and changes.

Clips are H.264 without B-frames. FRAMELANE_PROGRAM names the program.
"""

import concurrent.futures
import contextlib
import json
import os
import re
import signal
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "site"))
import harness
from harness import Server, eventually, free_port

MOVING = "gray,resize=width=160,motion,median,dilate=radius=2,blobs,source,track=prompt=true"
CHAINS = [
    'preset = "traffic"\nset = { "detect.size" = 256 }',
    'preset = "count-moving"',
    f'pipeline = "{MOVING},count,zone=limit=2"\noutput = "video/{{name}}/{{time}}.mp4"\nsegment = "10s"\ncodec = "copy"',
    f'pipeline = "{MOVING},count,redact"',
    f'pipeline = "{MOVING},zone=loiter=2"\nresults = "{{name}}.jsonl"',
    'pipeline = "gray,resize=width=160,motion,blobs,track,count"',
    'pipeline = "stats,scenecut"',
    f'pipeline = "{MOVING},count"\nreport = "{{name}}.html"',
]


def site_text(rtsp, mqtt, folder, keep):
    text = f"""database = "{folder}/site.sqlite"
[defaults]
events = ["{folder}/events.jsonl", "mqtt://127.0.0.1:{mqtt}/site"]
totals = "{folder}/totals.csv"
clips = "{folder}/clips/{{name}}/{{time}}.mp4"
snapshots = "{folder}/clips/{{name}}/{{time}}.jpg"
clip_before = 2
clip_after = 1
{keep}
"""
    for number, chain in enumerate(CHAINS):
        own = chain.replace('"video/', f'"{folder}/video/')
        text += f'[camera.c{number}]\ninput = "rtsp://127.0.0.1:{rtsp}/c{number}"\n{own}\n'
    return text


@contextlib.contextmanager
def page_requests(site):
    """As the page's wall asks: four pictures at a time, each at most every 20 ms, and the lists every second."""
    ended, pictures = threading.Event(), []

    def watch(share):
        while not ended.is_set():
            names = list(site.cameras())[share::4]
            site.get("/api/events?limit=24")
            until = time.monotonic() + 1
            while time.monotonic() < until:
                for name in names:
                    began = time.monotonic()
                    pictures.append(site.ask(f"/api/cameras/{name}/frame.jpg?width=320").status)
                    time.sleep(max(began + max(0.02, 0.1 / len(names)) - time.monotonic(), 0))

    threads = [threading.Thread(target=watch, args=(share,)) for share in range(4)]
    for thread in threads:
        thread.start()
    try:
        yield pictures
    finally:
        ended.set()
        for thread in threads:
            thread.join()


def trouble(folder, stack, *clips):
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200M", "tmpfs", disk], check=True)
    stack.callback(subprocess.run, ["umount", disk], check=True)
    rtsp, mqtt = free_port(), free_port()
    stack.enter_context(harness.rtsp_server(folder, rtsp))
    broker = stack.enter_context(harness.broker(folder, mqtt))
    heard = stack.enter_context(harness.Subscriber(folder, mqtt))

    def start_camera(number):
        return stack.enter_context(
            harness.camera(folder, Path(clips[number % len(clips)]).resolve(), rtsp, f"c{number}")
        )

    cameras = [start_camera(number) for number in range(len(CHAINS))]
    (folder / "site.toml").write_text(site_text(rtsp, mqtt, "disk", 'keep = "1d"'))
    site = stack.enter_context(Server(folder))
    site.await_state("online")
    time.sleep(5)

    @contextlib.contextmanager
    def step(name, *concerned):
        before = site.cameras()
        yield
        site.await_state("online")
        time.sleep(6)
        after = {key: each for key, each in site.cameras().items() if key in before and key not in concerned}
        frames, dropped = (
            sum(each[field] - before[key][field] for key, each in after.items()) for field in ("frames", "dropped")
        )
        restarted = [key for key, each in after.items() if each["frames"] < before[key]["frames"]]
        print(
            f"{name}: {len(after)} other cameras dropped {dropped} of {frames} frames; restarted: {restarted}",
            flush=True,
        )

    with step("Nothing"):
        pass
    with step("A camera is killed", "c1"):
        cameras[1].stop(signal.SIGKILL)
        site.await_state("offline", "c1")
        start_camera(1)
    with step("A camera hangs", "c2"):
        cameras[2].process.send_signal(signal.SIGSTOP)
        site.await_state("offline", "c2")
        cameras[2].stop(signal.SIGKILL)
        start_camera(2)
    with step("A save retunes one", "c0"):
        site.save(site.text().replace('"detect.size" = 256', '"detect.size" = 224'))
    with step("A save restarts one, and adds one", "c5"):
        added = f'[camera.c8]\ninput = "rtsp://127.0.0.1:{rtsp}/c6"\npipeline = "stats"\n'
        site.save(site.text().replace("[camera.c5]", '[camera.c5]\nclips = ""') + added)
    with step("A bad save"):
        good = site.text()
        site.save(good + "nonsense")
        site.save(good.replace(added, ""))
    with step("The broker hangs"):
        broker.process.send_signal(signal.SIGSTOP)
        time.sleep(8)
        broker.process.send_signal(signal.SIGCONT)
    with step("The disk is full"):
        subprocess.run(f"cat /dev/zero >{disk}/filler", shell=True, capture_output=True, check=False)
        time.sleep(12)
        (disk / "filler").unlink()
    time.sleep(3)
    print(site.log())
    site.stop(signal.SIGKILL)
    site = stack.enter_context(Server(folder))
    site.await_state("online")
    time.sleep(8)
    print(f"After a kill and a restart, it stops with status {site.stop()}")
    time.sleep(1)

    written = (disk / "events.jsonl").read_text().splitlines()
    with contextlib.closing(sqlite3.connect(disk / "site.sqlite")) as database:
        stored = [row[0] for row in database.execute("SELECT json FROM events")]
    sinks = {"file": written, "database": stored, "broker": heard.messages("site/events")}
    everything = set().union(*sinks.values())
    for name, events in sinks.items():
        print(
            f"The {name} lacks {len(everything - set(events))} of {len(everything)} events, and has {len(events) - len(set(events))} twice"
        )
    named = {json.loads(event).get("clip") for event in everything} - {None}
    broken = [clip for clip in named if subprocess.run(["ffprobe", clip], capture_output=True, check=False).returncode]
    print(f"{len(broken)} of {len(named)} named clips do not open")


def memory(folder, stack, clip):
    rtsp, mqtt = free_port(), free_port()
    quick = folder / "quick.mp4"
    words = ["-vf", "scale=96:64,setpts=N/200/TB", "-r", "200", "-g", "50", "-bf", "0", "-an"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", clip, *words, quick], check=True)
    stack.enter_context(harness.rtsp_server(folder, rtsp))
    stack.enter_context(harness.broker(folder, mqtt))
    stack.enter_context(harness.camera(folder, quick, rtsp, "c"))
    shaky = stack.enter_context(harness.camera(folder, quick, rtsp, "shaky"))
    text = site_text(rtsp, mqtt, ".", 'keep = "20s"').replace(CHAINS[0], f'pipeline = "{MOVING},count"')
    text = text.replace("width=160", "width=96").replace('preset = "count-moving"', 'pipeline = "stats"')
    for number in range(len(CHAINS)):
        text = text.replace(f'/c{number}"', '/shaky"' if number == 0 else '/c"')
    (folder / "site.toml").write_text(text)
    site = stack.enter_context(Server(folder))
    site.await_state("online")
    process, total, last = Path(f"/proc/{site.process.pid}"), 0, {}
    stack.enter_context(page_requests(site))
    for mark in range(50_000, 500_001, 50_000):
        shaky.stop()
        shaky = stack.enter_context(harness.camera(folder, quick, rtsp, "shaky"))
        site.save(re.sub(r"(\[camera.c3]\n)(timeout = .*\n)?", rf"\1timeout = {mark // 10_000 + 1}\n", site.text()))
        while total < mark:
            time.sleep(0.5)
            site.patch("c2", {"count.dead_band": total % 5})
            for name, camera in site.cameras().items():
                total += camera["frames"] - last.get(name, 0) * (camera["frames"] >= last.get(name, 0))
                last[name] = camera["frames"]
        status = dict(line.split(":") for line in (process / "status").read_text().splitlines())
        print(
            f"{total} frames: {int(status['VmRSS'].split()[0]) // 1024} MB, {len(os.listdir(process / 'fd'))} open files,"
            f" {status['Threads'].strip()} threads",
            flush=True,
        )


def events(folder, stack):
    (folder / "site.toml").write_text(f"[camera.c0]\ninput = '{harness.ROOT}/assets/sample.mp4'\npreset = 'count'")
    site = stack.enter_context(Server(folder))
    sample = eventually(lambda: site.get("/api/events"))[0]
    now = int(time.time())
    rows = (
        (f"c{i % 64}", "loitering" if i % 5003 == 0 else "crossing", (now - i) * 10**6, json.dumps(sample))
        for i in range(10**6, 0, -1)
    )
    with contextlib.closing(sqlite3.connect(folder / "site.sqlite", 60)) as database, database:
        database.executemany(
            "INSERT INTO events (camera, type, clock, json, stage, track, redacted) VALUES (?, ?, ?, ?, 'count', 1, 0)",
            rows,
        )
    for query in (
        "",
        "camera=c7",
        "type=loitering",
        "camera=c7&type=loitering",
        "camera=none",
        "type=covered",
        f"since={now - 900_000}",
        f"camera=c7&since={now - 900_000}",
        "before=5000",
        "camera=c7&type=crossing&before=50000",
        "limit=1000",
    ):
        times = []
        for _ in range(9):
            began = time.perf_counter()
            count = len(site.get(f"/api/events?{query}"))
            times.append(1000 * (time.perf_counter() - began))
        print(f"?{query}: {count} events in {statistics.median(times):.1f} ms, at worst {max(times):.1f}")


def time_change(site, camera, counts):
    """Returns the milliseconds until the results show it, and until it is answered, which includes saving it."""
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        asked = time.perf_counter()
        answered = thread.submit(
            lambda: site.patch(camera, {"count.enabled": counts}).status == 200 and time.perf_counter()
        )
        while ("count" in site.get(f"/api/cameras/{camera}")["results"]) != counts:
            time.sleep(0.002)
        return 1000 * (time.perf_counter() - asked), 1000 * (answered.result() - asked)


def load(folder, stack, clip, count="64", seconds="40"):
    rtsp, sources = free_port(), 8
    stack.enter_context(harness.rtsp_server(folder, rtsp))
    for number in range(sources):
        stack.enter_context(harness.camera(folder, Path(clip).resolve(), rtsp, f"s{number}"))
        time.sleep(0.25)
    text = """[defaults]
preset = "traffic"
output = "video/{name}/{time}.mp4"
segment = "20s"
codec = "copy"
clips = "clips/{name}/{time}.mp4"
snapshots = "clips/{name}/{time}.jpg"
keep_size = "20G"
"""
    text += "".join(f'[camera.c{i}]\ninput = "rtsp://127.0.0.1:{rtsp}/s{i % sources}"\n' for i in range(int(count)))
    (folder / "site.toml").write_text(text)
    site = stack.enter_context(Server(folder))
    began, all_online, last_drop, dropped, times = time.monotonic(), None, 0, {}, []
    with page_requests(site) as pictures:
        while (now := time.monotonic() - began) < float(seconds):
            cameras = site.cameras()
            for name, camera in cameras.items():
                if camera["dropped"] > dropped.get(name, 0):
                    dropped[name], last_drop = camera["dropped"], now
                    print(f"at {now:.1f} s, after {camera['frames']} frames, {name} has dropped {camera['dropped']}")
            if all_online is None and all(camera["state"] == "online" for camera in cameras.values()):
                all_online = now
            if now > 10:
                times.append(time_change(site, f"c{len(times) // 2 % int(count)}", len(times) % 2 == 1))
            time.sleep(0.2)
    online = sum(camera["state"] == "online" for camera in cameras.values())
    rates = [camera["fps"] for camera in cameras.values()]
    print(f"All were online after {all_online} s, and {online} are at the end, at {min(rates)} to {max(rates)} fps")
    print(
        f"{sum(dropped.values())} of {sum(camera['frames'] for camera in cameras.values())} frames dropped, the last at {last_drop:.1f} s"
    )
    for what, own in zip(("in the results", "answered"), zip(*times, strict=True), strict=True):
        print(
            f"{len(own)} changes {what} after {statistics.median(own):.0f} ms in the median, and {max(own):.0f} at worst"
        )
    print(f"{pictures.count(200)} pictures for the page; status {site.stop()}")
    print({kind: len(list(folder.glob(kind))) for kind in ("video/*/*.mp4", "clips/*/*.mp4", "clips/*/*.jpg")})
    print(*[line for line in site.log().splitlines() if "between key frames" not in line][:20], sep="\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trouble, memory, events, load)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as processes:
        parts[sys.argv[1]](Path(scratch), processes, *sys.argv[2:])
