"""A site's file, its cameras and its API."""

import json
import re
import shutil
import signal
import subprocess

import numpy as np
import pytest
from conftest import COUNT, HEIGHT, RATE, WIDTH, encode, pictures_of, scene
from harness import PROGRAM, ROOT, Server, eventually, free_port

SITE = f"""# Our yard
version = 1

[defaults]
pipeline = "{COUNT}"
events = "events.jsonl"
results = "{{name}}.jsonl"

[camera.door]   # The front
input = "BUSY"
set = {{ "count.x1" = 80, "count.x2" = 80, "count.y2" = 96 }}   # Down the middle

[camera.gate]
input = "BUSY"
"""


def restarts(folder):
    """Results cannot be added to, so each start of a camera sets its earlier ones aside."""
    return sorted(file.name.split(".")[0] for file in folder.glob("*.*.jsonl") if not file.name.startswith("."))


@pytest.fixture
def site(serve):
    server = serve(SITE)
    server.await_state("online")
    return server


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_completes_the_outputs_and_gives_status_0(site, number):
    assert site.stop(number) == 0
    assert not list(site.folder.glob("*.incomplete"))
    assert "warning" not in site.log()


def test_a_save_changes_only_the_cameras_that_it_concerns(site, busy):
    site.save(site.text().replace('"count.y2" = 96', '"count.y2" = 90'))
    assert site.stage("door", "count")["y2"] == 90
    site.save(site.text() + f'\n[camera.shed]\ninput = "{busy}"\n')
    site.await_state("online", "shed")
    assert restarts(site.folder) == []
    site.save(site.text().replace("[camera.gate]", '[camera.gate]\nsnapshots = "{time}.jpg"'))
    site.await_state("online")
    eventually(lambda: restarts(site.folder) == ["gate"])
    site.save(re.sub(r"\[camera.door].*?\n\n", "", site.text(), flags=re.DOTALL))
    assert list(site.cameras()) == ["gate", "shed"]
    assert site.stop() == 0
    assert restarts(site.folder) == ["gate"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("presett = 'people'", "site.toml:15: unknown key 'presett'; did you mean 'preset'?"),
        ("set = {", "site.toml:15: "),
        ("set = { 'count.x1' = 5, 'count.x2' = 5 }", "gate: count: the line's two ends are the same point"),
        ("pipeline = 'hog=model=gone.json'", "gone.json"),
        ("results = 'door.jsonl'", "door and gate would both write"),
        ("results = 'site.toml/a.jsonl'", "Not a directory"),
        ("summary = 'site.toml'", "site.toml"),
        ("threads = 1", "other hardware"),
    ],
)
def test_a_bad_save_changes_nothing(site, mistake, message):
    good = site.text()
    site.save(good.replace('"count.y2" = 96', '"count.y2" = 90') + mistake + "\n")
    assert message in site.log()
    assert site.stage("door", "count")["y2"] == 96
    assert site.get("/api/site")["file_ok"] is False
    assert site.patch("door", {"count.y2": 80}).status == 409
    site.save(good)
    assert site.patch("door", {"count.y2": 80}).status == 200
    assert restarts(site.folder) == []


def test_a_saved_preset_applies(serve, tmp_path):
    preset = tmp_path / "mine.toml"
    preset.write_text("[[stage]]\nname = 'gaussian'\nsigma = 1\n")
    site = serve("[camera.door]\ninput = 'BUSY'\npreset = 'mine.toml'")
    preset.write_text("[[stage]]\nname = 'gaussian'\nsigma = 2.5\n")
    eventually(lambda: site.stage("door", "gaussian")["sigma"] == 2.5)


def test_a_camera_fails_and_comes_back_alone(serve, tmp_path, busy):
    site = serve(SITE + "[camera.shed]\ninput = 'late.mp4'")
    site.await_state("failed", "shed")
    site.await_state("online", "door", "gate")
    assert "late.mp4" in site.cameras()["shed"]["reason"]
    assert site.ask("/api/cameras/shed/frame.jpg").status == 503
    (tmp_path / "late.mp4").symlink_to(busy)
    site.await_state("online")
    assert restarts(tmp_path) == []


def test_a_change_applies_and_is_saved_among_the_comments(site, serve):
    before = site.text()
    answer = site.patch("door", {"count.x1": 60, "threshold.level": "180", "count.classes": ["object"]})
    assert answer.status == 200, answer.body
    assert site.patch("gate", {"dilate.enabled": False}).status == 200
    assert (
        site.text()
        == before.replace('x1" = 80', 'x1" = 60').replace(
            "96 }", '96, "threshold.level" = 180, "count.classes" = "object" }'
        )
        + 'set = { "dilate.enabled" = false }\n'
    )
    assert site.stop() == 0
    assert restarts(site.folder) == []
    again = serve()
    assert again.stage("door", "count")["x1"] == 60
    assert again.stage("gate", "dilate")["enabled"] is False


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"count.x1": 70, "count.x9": 1}, "unknown parameter 'x9'"),
        ({"count.x1": 70, "threshold.level": 900}, "level must be"),
        ({"count.x1": 70, "cont.x2": 1}, "did you mean 'count'"),
        ({"count.y2": 0}, "same point"),
        ({"count.x1": 5000, "count.x2": 5000}, "outside"),
        ({"count.x1": None}, "takes a number"),
        ({"x1": 1}, "STAGE.PARAM"),
    ],
)
def test_a_change_applies_whole_or_not_at_all(site, values, message):
    text, chain = site.text(), site.get("/api/cameras/door")["chain"]
    answer = site.patch("door", values)
    assert answer.status == 400
    assert message in answer.json()["error"]
    assert (site.text(), site.get("/api/cameras/door")["chain"]) == (text, chain)
    assert site.cameras()["door"]["state"] == "online"


def test_a_change_keeps_a_save_that_came_just_before(site):
    (site.folder / "site.toml").write_text(site.text() + "# A remark\n")
    assert site.patch("door", {"count.x1": 60}).status == 200
    assert site.text().endswith("# A remark\n")


def test_the_pictures_are_the_end_of_the_chain(site):
    assert site.patch("door", {"source.enabled": False, "count.enabled": False, "blobs.enabled": False}).status == 200
    picture = site.ask("/api/cameras/door/frame.jpg")
    assert picture.headers["Content-Type"] == "image/jpeg"
    assert np.median(pictures_of(data=picture.body)) < 10
    later = site.ask(f"/api/cameras/door/frame.jpg?after={picture.headers['Framelane-Frame']}")
    assert int(later.headers["Framelane-Frame"]) >= int(picture.headers["Framelane-Frame"])
    with site.send("/api/cameras/gate/live.mjpg") as stream:
        parts = stream.read(60_000).split(b"--frame\r\n")[1:-1]
    assert len(parts) >= 2
    assert all(np.median(pictures_of(data=part.split(b"\r\n\r\n", 1)[1])) > 50 for part in parts[:2])


def test_events_are_listed_newest_first_and_by_pages(site):
    events = eventually(lambda: len(found := site.get("/api/events")) >= 4 and found)
    assert [event["clock"] for event in events] == sorted((event["clock"] for event in events), reverse=True)
    assert {event["camera"] for event in events} == {"door", "gate"}
    assert site.get(f"/api/events?before={events[0]['id']}&limit=2") == events[1:3]
    assert {event["camera"] for event in site.get("/api/events?camera=gate&type=crossing")} == {"gate"}
    assert events[0] in site.get("/api/events?before=1000000")
    assert site.get("/api/events?type=enter") == []
    since = site.get(f"/api/events?since={events[1]['clock']}")
    assert events[1] in since
    assert events[-1] not in since
    assert [site.ask(f"/api/events?{query}").status for query in ("limit=1001", "since=noon", "type=x")] == [400] * 3


def test_events_keep_their_pictures_when_the_site_is_moved(tmp_path, busy):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/site.toml").write_text(
        f"[camera.door]\ninput = '{busy}'\npipeline = '{COUNT}'\nsnapshots = 's/{{time}}.jpg'"
    )
    with Server(tmp_path / "old") as site:
        event = eventually(lambda: site.get("/api/events"))[0]
        picture = site.ask(event["snapshot_url"]).body
    with Server((tmp_path / "old").rename(tmp_path / "new")) as site:
        assert event in site.get("/api/events")
        assert site.ask(event["snapshot_url"]).body == picture


def test_an_offline_camera_says_why(serve):
    site = serve(
        f"[camera.door]\ninput = 'rtsp://127.0.0.1:{free_port()}/live'\npipeline = 'source'\noutput = 'all.mp4'"
    )
    assert "Connection refused" in eventually(lambda: site.cameras()["door"].get("reason"))
    assert "all.mp4 grows for ever" in site.log()


def test_old_events_go_under_keep(serve, tmp_path):
    shutil.copy(ROOT / "tests/released/0.3/site.sqlite", tmp_path)
    site = serve(SITE)
    stored = [event for event in site.get("/api/events?camera=door") if event["clock"].startswith("2026-03-01")]
    assert [(event["type"], event["direction"], event["clip"]) for event in stored] == [
        ("crossing", "forward", "clips/2026-03-01T08-00-01+0000.mp4")
    ]
    site.save(site.text().replace("[defaults]", "[defaults]\nkeep = '14d'"))
    eventually(lambda: (events := site.get("/api/events")) and stored[0] not in events)


def test_keep_size_of_the_defaults_holds_for_all_cameras_together(serve, tmp_path):
    recording = "[defaults]\noutput = '{name}/{time}.mp4'\nsegment = '1s'\ncodec = 'copy'\nkeep_size = '40k'"
    site = serve(SITE.replace("[defaults]", recording))
    first = eventually(lambda: sorted(tmp_path.glob("door/*.mp4")))[0]
    eventually(lambda: not first.exists())
    (tmp_path / "site.toml").write_text(site.text().replace("40k", "41k"))
    assert site.patch("door", {"count.x1": 79}).status == 200
    assert site.stop() == 0
    assert restarts(tmp_path) == []
    assert 20_000 < sum(file.stat().st_size for file in tmp_path.glob("*/*.mp4")) < 72_000


def test_the_metrics_count_crossings(site):
    sample = r'^framelane_crossings_total{camera="door",stage="count",direction="forward"} [1-9]'
    text = eventually(lambda: re.search(sample, found := site.ask("/metrics").body.decode(), re.MULTILINE) and found)
    assert all(
        re.fullmatch(r"# (HELP|TYPE) framelane_\w+ .+|framelane_\w+({.*})? [\d.]+", line) for line in text.splitlines()
    )
    assert 'framelane_camera_online{camera="gate"} 1\n' in text


def test_a_frozen_or_covered_camera_is_an_event(serve, tmp_path):
    live = scene(40, ())
    frozen, covered = live.copy(), live.copy()
    frozen[RATE : 24 * RATE] = live[RATE]
    covered[2 * RATE : 10 * RATE] = np.random.default_rng(1).integers(14, 18, (8 * RATE, HEIGHT, WIDTH))
    text = "[defaults]\npipeline = 'source'\nsnapshots = '{name}{time}.jpg'\n"
    for name, frames in {"live": live, "frozen": frozen, "covered": covered}.items():
        text += f"[camera.{name}]\ninput = '{encode(tmp_path / f'{name}.mp4', frames).name}'\n"
    site = serve(text)
    eventually(lambda: site.cameras()["covered"]["covered"])
    eventually(lambda: site.get("/api/events?type=unfrozen"))
    events = site.get("/api/events")[::-1]
    assert [(event["camera"], event["type"]) for event in events] == [
        ("covered", "covered"),
        ("covered", "uncovered"),
        ("frozen", "frozen"),
        ("frozen", "unfrozen"),
    ]
    assert pictures_of(data=site.ask(events[0]["snapshot_url"]).body).max() < 40


def test_a_second_server_on_the_same_port_touches_nothing(site):
    command = [PROGRAM, "serve", "site.toml", "--listen", f"127.0.0.1:{site.port}"]
    second = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, timeout=60, check=False)
    assert (second.returncode, restarts(site.folder)) == (1, [])
    assert "Address already in use" in second.stderr


def test_the_manuals_site_is_valid(serve):
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs/site.md").read_text(), re.DOTALL)[1]
    local = re.sub(r"(rtsp://[^\"]*@|mqtt://)[\w.]+", rf"\g<1>127.0.0.1:{free_port()}", text)
    site = serve(local, "--offline", env={"DOOR_PASSWORD": "x", "YARD_PASSWORD": "y"})
    assert list(site.cameras()) == ["door", "yard"]
    assert "127.0.0.1" not in json.dumps(site.cameras())
