"""What the server lets nobody do."""

import contextlib
import csv
import http.client
import json
import socket
import ssl
import subprocess
from urllib.parse import quote

import pytest
from conftest import COUNT, HIDE, pictures_of, shows_the_square
from harness import PROGRAM, TOKEN, eventually, free_port

EVIDENCE = "clips = 'clips/{name}/{time}.mp4'\nsnapshots = 'clips/{name}/{time}.jpg'\nclip_before = 1\nclip_after = 0.5"
SITE = f"""[defaults]
input = "BUSY"
{EVIDENCE}
[camera.open]
pipeline = "{COUNT},hog=enabled=false,kernel=enabled=false"
[camera.hidden]
pipeline = "{HIDE.replace("count", "count,zone,zone@filter=keep=inside")}"
"""
ROUTES = [
    "/api/site",
    "/api/cameras",
    "/api/cameras/open",
    "/api/cameras/open/frame.jpg",
    "/api/cameras/open/live.mjpg",
    "/api/events",
    "/api/events/1/clip",
    "/api/events/1/snapshot",
    "/metrics",
    "/nothing",
]
CHANGE = json.dumps({"set": {"count.dead_band": 7}})


@pytest.fixture
def site(serve):
    server = serve(SITE)
    server.await_state("online")
    return server


def test_it_listens_on_loopback_by_default():
    assert "(default: 127.0.0.1:8750)" in " ".join(
        subprocess.check_output([PROGRAM, "serve", "--help"], text=True).split()
    )


def test_everything_but_the_bare_page_needs_the_token(site):
    text = site.text()
    for wrong in (None, "Bearer ", "Bearer wrong", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}"):
        headers = {"Authorization": wrong, "Cookie": f"token={TOKEN}"}
        assert {site.ask(f"{route}?token={TOKEN}", headers=headers).status for route in ROUTES} == {401}
        assert site.ask("/api/cameras/open", "PATCH", CHANGE, headers).status == 401
    assert site.text() == text
    page = site.ask("/", headers={"Authorization": None})
    assert page.status == 200
    assert b"<script" in page.body


def test_a_token_is_made_once_and_kept_private(serve, tmp_path):
    first = serve(SITE, token=None)
    file = tmp_path / "state/framelane/token"
    token = file.read_text().strip()
    assert (len(token), file.stat().st_mode & 0o777) == (40, 0o600)
    assert str(file) in first.log()
    assert token not in first.log()
    assert first.ask("/api/cameras").status == 401
    first.stop()
    assert serve(token=None).ask("/api/cameras", headers={"Authorization": f"Bearer {token}"}).status == 200


def test_guessing_is_cut_short_but_repeating_an_old_token_is_not(site):
    def status(token):
        return site.ask("/api/site", headers={"Authorization": f"Bearer {token}"}).status

    assert {status("old") for _ in range(150)} == {401}
    assert status(TOKEN) == 200
    assert 429 in {status(f"guess{number}") for number in range(100)}
    assert status(TOKEN) == 429


def test_another_sites_page_gets_nothing(site):
    for origin in ("http://elsewhere.test", "null", f"http://127.0.0.1:{site.port + 1}", f"{site.url}.elsewhere.test"):
        for method, body in (("GET", None), ("OPTIONS", None), ("PATCH", CHANGE)):
            answer = site.ask("/api/cameras/open", method, body, {"Origin": origin})
            assert answer.status == 403
            assert not any(name.lower().startswith("access-control") for name in answer.headers)
    assert site.ask("/api/cameras/open", "PATCH", CHANGE, {"Origin": site.url}).status == 200
    assert "frame-ancestors 'none'" in site.ask("/").headers["Content-Security-Policy"]


def test_tls_is_served_with_the_given_certificate(serve, tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    site = serve(SITE, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", site.port, context=trust)) as connection:
        connection.request("GET", "/api/cameras", headers={"Authorization": f"Bearer {TOKEN}"})
        assert len(json.load(connection.getresponse())) == 2
    with pytest.raises((OSError, http.client.HTTPException)):
        site.ask("/api/cameras")


def test_nobody_can_name_a_file_a_model_code_or_an_address(site):
    text = site.text()
    for key, value in (("hog.model", "site.toml"), ("hog.model", "opencv"), ("kernel.file", "mine.cu")):
        assert "names a file" in site.patch("open", {key: value}).json()["error"]
    for patch in ({"input": "other.mp4"}, {"set": {}, "pipeline": "import=file=a"}, {"set": {"input": "a"}}, [], "["):
        assert site.ask("/api/cameras/open", "PATCH", json.dumps(patch)).status == 400
    for path in (
        "/../site.toml",
        "/%2e%2e/presets/people.toml",
        "/api/events/..%2Fsite.toml/clip",
        "/api/events/1/input",
    ):
        assert site.ask(path).status in (400, 404)
    assert site.text() == text


def test_a_redacting_chain_takes_only_lines_and_measuring_zones(site):
    refused = []
    for stage in site.get("/api/cameras/hidden")["controls"]:
        values = site.stage("hidden", stage["id"])
        for name in ["enabled", *(parameter["name"] for parameter in stage["parameters"])]:
            key = f"{stage['id']}.{name}"
            may_change = stage["id"] in ("count", "zone") and name != "keep"
            answer = site.patch("hidden", {key: values[name]})
            assert answer.status == (200 if may_change else 400), key
            refused += [key] * (not may_change)
    assert {"redact.enabled", "threshold.level", "filter.polygon", "filter.enabled", "zone.keep"} <= set(refused)
    assert site.patch("hidden", {"zone.polygon": [0, 0, 9, 0, 9, 9], "count.x1": 5, "count.y2": 90}).status == 200
    assert site.patch("hidden", {"count.x1": 9, "zone.keep": "inside"}).status == 400


def square_is_seen(site, camera):
    """Looks at two seconds of pictures, in at least one of which it passes."""
    pictures, frame = [], -1
    for _ in range(20):
        answer = site.ask(f"/api/cameras/{camera}/frame.jpg?after={frame}")
        pictures.append(answer.body)
        frame = answer.headers["Framelane-Frame"]
    return shows_the_square(pictures_of(data=b"".join(pictures)))


def test_no_picture_is_from_before_redact(site):
    assert square_is_seen(site, "open")
    assert not square_is_seen(site, "hidden")
    earlier = eventually(lambda: site.get("/api/events?camera=open&type=crossing"))[-1]
    assert shows_the_square(pictures_of(data=site.ask(earlier["snapshot_url"]).body))

    site.save(site.text().replace(",hog=enabled=false", ",redact=mode=fill"))
    assert {site.ask(earlier[link]).status for link in ("snapshot_url", "clip_url")} == {403}
    site.await_state("online")
    assert not square_is_seen(site, "open")
    shown = eventually(lambda: [each for each in site.get("/api/events?camera=open") if "clip_url" in each])
    assert earlier["id"] not in [each["id"] for each in shown]
    eventually(lambda: len(site.ask(shown[-1]["clip_url"]).body) > 5000)
    site.stop()
    assert not any(shows_the_square(pictures_of(each[kind])) for each in shown for kind in ("clip", "snapshot"))


def test_a_value_is_never_expanded(serve):
    site = serve(SITE, env={"SECRET": "hunter2"})
    for value in ("${SECRET}", "$${SECRET}", "'${SECRET}", 'a" } #${SECRET}'):
        assert site.patch("open", {"count.classes": value}).status == 200, value
        stated = site.stage("open", "count")["classes"]
        site.stop()
        site = serve(env={"SECRET": "hunter2"})
        assert site.stage("open", "count")["classes"] == stated
        assert "${SECRET}" in stated
    assert site.patch("open", {"count.classes": 'a"\ninput = "b'}).status == 400


def test_no_answer_holds_a_secret(serve):
    address = f"me:${{SECRET}}@127.0.0.1:{free_port()}/hunter3?key=hunter4"
    site = serve(
        f"""[defaults]
pipeline = "{COUNT}"
events = "http://{address}"
[camera.away]
input = "rtsp://{address}"
[camera.failing]
input = "rtsp://{address}"
input_format = "nonsense"
""",
        env={"SECRET": "hunter2"},
    )
    site.await_state("failed", "failing")
    eventually(lambda: site.get("/api/events?type=offline"))
    site.save(site.text() + "hunter5 = hunter6")
    answers = [
        site.ask(path).body for path in ("/api/site", "/api/cameras", "/api/cameras/failing", "/api/events", "/metrics")
    ]
    assert b"hunter" not in b"".join([*answers, site.patch("away", {"count.x1": 1}).body])
    assert "hunter2" not in site.log()


def test_sizes_and_rates_have_limits(site):
    assert site.ask("/api/cameras/open", "PATCH", " " * 65536 + CHANGE).status == 413
    assert site.ask("/api/cameras/open", "PATCH", "[" * 60000).status == 400
    assert site.ask("/api/cameras/open/frame.jpg?width=1e9").status == 400
    with contextlib.ExitStack() as streams:
        statuses = [streams.enter_context(site.send("/api/cameras/open/live.mjpg")).status for _ in range(65)]
    assert statuses == [200] * 64 + [429]

    def gets_a_stream():
        with site.send("/api/cameras/open/live.mjpg") as stream:
            return stream.status == 200

    eventually(gets_a_stream)
    eventually(lambda: 429 in {site.patch("open", {}).status for _ in range(101)})


def test_stuck_clients_hold_nothing_up_and_are_dropped(site):
    half_requests = (b"", b"GET /api/cam", b"PATCH /api/cameras/open HTTP/1.1\r\nContent-Length: 99\r\n\r\n{")
    with contextlib.ExitStack() as stack:
        stuck = [stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 60)) for _ in range(300)]
        for number, client in enumerate(stuck):
            client.sendall(half_requests[number % 3])
        stack.enter_context(site.send("/api/cameras/open/live.mjpg"))
        assert site.ask("/api/cameras/open", "PATCH", CHANGE).status == 200
        assert square_is_seen(site, "open")
        assert {client.recv(1) for client in stuck} == {b""}
        assert site.stop() == 0


def test_one_address_cannot_take_all_connections(site):
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 60)) for _ in range(520)]
        assert clients[-1].recv(1) == b""
        other = stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 60, ("127.0.0.2", 0)))
        other.sendall(b"GET / HTTP/1.0\r\n\r\n")
        assert b" 200 " in other.recv(20)


def test_a_name_stays_text(serve, tmp_path):
    name = "=1+1 <b>\"'; --%d #+ {time} ü"
    site = serve(f"[camera.{json.dumps(name)}]\ninput = 'BUSY'\npipeline = '{COUNT}'\nevents = 'e.csv'\n{EVIDENCE}")
    event = eventually(lambda: site.get(f"/api/events?camera={quote(name)}"))[0]
    assert event["camera"] == name
    assert site.ask(event["snapshot_url"]).status == 200
    assert site.patch(quote(name), {"count.dead_band": 3}).json()["name"] == name
    assert 'framelane_camera_online{camera="' + name.replace('"', '\\"') + '"} 1' in site.ask("/metrics").body.decode()
    site.stop()
    assert next(csv.DictReader((tmp_path / "e.csv").read_text().splitlines()))["input"] == "'" + name
    assert len(list((tmp_path / "clips").iterdir())) == 1
