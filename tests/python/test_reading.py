import itertools
import logging
import ssl
import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import framelane
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, SAMPLE, command_results, ffmpeg, run

PRESETS = sorted(path.stem for path in (ROOT / "assets/presets").glob("*.toml") if '"detect"' not in path.read_text())


def images_of(*arguments, **options):
    return np.stack([np.asarray(frame.image) for frame in framelane.open(*arguments, **options)])


@pytest.mark.parametrize("preset", PRESETS)
def test_results_are_the_commands(preset, backend):
    ours = [frame.results for frame in framelane.open(SAMPLE, preset=preset, backend=backend, frames=12)]
    assert len(ours) == 12
    assert ours == command_results(SAMPLE, "--preset", preset, "--backend", backend, "--frames", 12)


def test_options_mean_what_they_mean_to_the_command(backend):
    frames = list(framelane.open(SAMPLE, "clahe,hog", start=1.5, frames=4, set={"hog.threshold": 0.1}, backend=backend))
    lines = command_results(
        SAMPLE, "-p", "clahe,hog", "--start=1.5", "--frames=4", "--set=hog.threshold=0.1", "--backend", backend
    )
    assert [(frame.number, frame.time, frame.detections) for frame in frames] == [
        (line["frame"], line["time"], line["detections"]) for line in lines
    ]
    assert frames[0].number == 15 and frames[0].detections


@pytest.mark.parametrize(("pipeline", "channels"), [("source", 3), ("resize=width=101", 3), ("gray", 1)])
def test_images_are_the_commands(pipeline, channels, pattern, backend, tmp_path):
    ours = images_of(pattern, pipeline, frames=3, backend=backend)
    run(PROGRAM, "process", pattern, "-p", pipeline, "--frames", 3, "--backend", backend, "-o", tmp_path / "%d.png")
    ffmpeg(
        "-i", tmp_path / "%d.png", "-pix_fmt", "rgb24" if channels == 3 else "gray", "-f", "rawvideo", tmp_path / "raw"
    )
    assert ours.shape[3] == channels and ours.dtype == np.uint8
    assert ours.tobytes() == (tmp_path / "raw").read_bytes()


def test_an_image_on_the_host_is_one_plain_array(pattern):
    frame = next(framelane.open(pattern, backend="cpu"))
    assert type(frame.image) is np.ndarray and frame.image.flags.c_contiguous and frame.image.flags.writeable
    assert np.shares_memory(frame.image, np.from_dlpack(frame.image))


def test_frames_outlive_their_input_and_do_not_depend_on_the_decoders(pattern, backend):
    kept = list(framelane.open(pattern, backend=backend, decoders=3))
    assert [frame.number for frame in kept] == list(range(240))
    assert np.array_equal([np.asarray(frame.image) for frame in kept], images_of(pattern, backend=backend, decoders=1))


def test_batches_hold_the_same_frames(pattern, backend):
    batches = list(framelane.open(pattern, batch=8, frames=20, backend=backend))
    assert [batch.image.shape for batch in batches] == [(8, 180, 322, 3), (8, 180, 322, 3), (4, 180, 322, 3)]
    assert [frame.number for batch in batches for frame in batch] == list(range(20))
    plain = images_of(pattern, frames=20, backend=backend)
    assert np.array_equal(np.concatenate([np.asarray(batch.image) for batch in batches]), plain)
    assert np.array_equal(np.asarray(batches[1][3].image), plain[11])


def test_a_batch_ends_where_the_size_changes(tmp_path):
    for number, width in enumerate([32, 32, 48, 32]):
        ffmpeg("-f", "lavfi", "-i", f"testsrc2=size={width}x24", "-frames:v", 1, tmp_path / f"{number}.png")
    batches = framelane.open(tmp_path, sequence=True, batch=3)
    assert [batch.image.shape[:3] for batch in batches] == [(2, 24, 32), (1, 24, 48), (1, 24, 32)]
    with pytest.raises(framelane.UsageError, match="sequence=True"):
        framelane.open(tmp_path)


def test_a_slow_loop_gets_fresh_frames_of_a_live_input(pattern):
    numbers = []
    for frame in itertools.islice(framelane.open(pattern, live=True), 5):
        numbers.append(frame.number)
        time.sleep(0.3)
    assert numbers[-1] >= 20


@pytest.mark.parametrize(
    ("content", "keywords", "words"),
    [
        (None, {}, []),
        (b"", {}, []),
        (b"\0\0\0\x10ftypisom\0\0\0\0\0\1\0\0mdat" + bytes(3000), {}, []),
        (SAMPLE.read_bytes(), {"pipeline": "gausian"}, ["-p", "gausian"]),
        (SAMPLE.read_bytes(), {"pipeline": "gaussian=sigma=-1"}, ["-p", "gaussian=sigma=-1"]),
        (SAMPLE.read_bytes(), {"preset": "peeple"}, ["--preset", "peeple"]),
        (SAMPLE.read_bytes(), {"start": "soon"}, ["--start", "soon"]),
        (SAMPLE.read_bytes(), {"start": 9999}, ["--start", 9999]),
    ],
    ids=["absent", "empty", "no index", "stage", "value", "preset", "time", "late"],
)
def test_errors_have_the_commands_messages(content, keywords, words, tmp_path, capfd):
    path = tmp_path / "in.mp4"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(framelane.Error) as raised:
        list(framelane.open(path, **keywords))
    said = run(PROGRAM, "process", "-q", path, *words, check=False)
    assert said.stderr.splitlines()[-1] == f"error: {raised.value}"
    assert isinstance(raised.value, framelane.UsageError) == (said.returncode == 2)
    assert capfd.readouterr().err == ""


def test_a_mistyped_keyword_is_named():
    with pytest.raises(TypeError, match="'strat'; did you mean 'start'"):
        framelane.open(SAMPLE, strat=1)


def test_damage_is_logged_and_not_printed(pattern, tmp_path, caplog, capfd):
    content = bytearray(pattern.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 3000] = bytes(3000)
    (tmp_path / "damaged.mp4").write_bytes(content)
    assert len(list(framelane.open(tmp_path / "damaged.mp4"))) > 200
    assert any(
        record[:2] == ("framelane", logging.WARNING) and "damage" in record[2] for record in caplog.record_tuples
    )
    assert capfd.readouterr().err == ""


def test_a_name_is_never_taken_for_an_option(pattern, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = b"--help [a,b] \xe9.mp4".decode(errors="surrogateescape")
    (tmp_path / name).symlink_to(pattern)
    assert next(framelane.open(name)).number == 0
    with pytest.raises(framelane.Error, match="gone"):
        framelane.open("gone" + name)


def test_an_input_is_read_once(pattern):
    video = framelane.open(pattern)
    assert (video.rate, video.duration, next(video).number) == (30, 8, 0)
    for frame in video:
        assert frame.number == 1
        break
    with pytest.raises(framelane.UsageError, match="closed"):
        next(video)
    whole = framelane.open(pattern, frames=2)
    assert (len(list(whole)), len(list(whole))) == (2, 0)


def test_threads_may_share_an_input(pattern):
    video, numbers = framelane.open(pattern), []

    def take():
        while (frame := next(video, None)) is not None:
            numbers.append(frame.number)

    threads = [threading.Thread(target=take) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(numbers) == list(range(240))


def test_an_untrusted_certificate_is_announced_or_refused(pattern, tmp_path, caplog):
    key = tmp_path / "key.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", key, "-out", key], check=True, capture_output=True)
    ffmpeg("-i", pattern, "-frames:v", 5, tmp_path / "clip.mkv")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(key)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/clip.mkv"
        with pytest.raises(framelane.Error, match="cannot be trusted"):
            framelane.open(url)
        assert len(list(framelane.open(url, no_strict_tls=True))) == 5
        server.shutdown()
    assert "cannot be trusted" in caplog.text
