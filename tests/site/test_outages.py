"""A site on a real RTSP server and a real broker."""

import base64
import contextlib
import json
import resource
import signal

import harness
from conftest import COUNT, HIDE, json_lines, need, pictures_of, shows_the_square
from harness import eventually, free_port


def key_of(event):
    return event["input"], event["type"], event["clock"]


def test_no_event_is_lost_through_an_outage_a_full_disk_and_a_kill(serve, tmp_path, busy):
    need("FRAMELANE_REQUIRE_RTSP", "mediamtx")
    need("FRAMELANE_REQUIRE_MQTT", "mosquitto", "mosquitto_sub")
    rtsp, mqtt = free_port(), free_port()
    with contextlib.ExitStack() as stack:
        stack.enter_context(harness.rtsp_server(tmp_path, rtsp))
        stack.enter_context(harness.broker(tmp_path, mqtt))
        heard = stack.enter_context(harness.Subscriber(tmp_path, mqtt))
        door, _ = (stack.enter_context(harness.camera(tmp_path, busy, rtsp, name)) for name in ("door", "gate"))
        site = serve(f"""[defaults]
events = ["events.jsonl", "mqtt://127.0.0.1:{mqtt}/site"]
totals = "totals.csv"
clips = "clips/{{name}}/{{time}}.mp4"
snapshots = "clips/{{name}}/{{time}}.jpg"
clip_before = 1
clip_after = 0.5
[camera.door]
input = "rtsp://127.0.0.1:{rtsp}/door"
pipeline = "{COUNT}"
[camera."Back gate"]
input = "rtsp://127.0.0.1:{rtsp}/gate"
pipeline = "{HIDE}"
""")

        def await_crossings(*names):
            for name in names:

                def count(name=name):
                    return sum(f'"crossing","input":"{name}"' in text for text in heard.messages("site/events"))

                before = count()
                eventually(lambda count=count, before=before: count() > before)

        await_crossings("door", "Back gate")
        door.stop()
        site.await_state("offline", "door")
        await_crossings("Back gate")
        assert heard.messages("site/door/status")[-1] == "offline"
        stack.enter_context(harness.camera(tmp_path, busy, rtsp, "door"))
        await_crossings("door")

        # To the program, a limit on the size of files is a full disk.
        unlimited = resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
        await_crossings("door", "Back gate")
        assert site.patch("door", {"count.dead_band": 4}).status == 507
        assert site.stage("door", "count")["dead_band"] == 0
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, unlimited)
        await_crossings("door", "door", "door")

        site.stop(signal.SIGKILL)
        site = serve()
        await_crossings("door", "Back gate")
        assert site.stop() == 0
        written = json_lines((tmp_path / "events.jsonl").read_text())
        eventually(lambda: written[-1]["clock"] in heard.log())
        stored = serve().get("/api/events?limit=1000")
        published = {key_of(json.loads(text)) for text in heard.messages("site/events")}

    keys = list(map(key_of, written))
    assert len(keys) == len(set(keys))
    assert {key for key in published if key[2] <= keys[-1][2]} <= set(keys) <= set(map(key_of, stored))
    crossings = sum(event["type"] == "crossing" for event in written)
    assert sum(int(row.split(",")[3]) for row in (tmp_path / "totals.csv").read_text().splitlines()[1:]) >= crossings
    assert all(len(pictures_of(clip)) > 0 for clip in {event["clip"] for event in written if "clip" in event})
    first = next(event for event in written if event["input"] == "door" and "clip" in event)
    assert shows_the_square(pictures_of(first["clip"]))

    assert shows_the_square(pictures_of(data=base64.b64decode(heard.messages("site/door/snapshot")[0])))
    assert not shows_the_square(pictures_of(data=base64.b64decode(heard.messages("site/Back_gate/snapshot")[0])))
    devices = [json.loads(heard.messages(topic)[0])["device"] for topic in heard.topics() if topic.endswith("/config")]
    assert {(device["identifiers"], device["name"]) for device in devices} == {
        ("framelane_site_door", "door"),
        ("framelane_site_Back_gate", "Back gate"),
    }
