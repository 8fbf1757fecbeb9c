"""Clips, snapshots, copied recordings and their deletion, through `process`."""

import contextlib
import csv
import os
import shutil
import sqlite3
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import COUNT, HIDE, RATE, encode, ffmpeg, json_lines, pictures_of, process, scene, shows_the_square
from harness import ROOT

EVIDENCE = ("--clips", "clips/{time}.mp4", "--snapshots", "clips/{time}.jpg", "--clip-before", 3, "--clip-after", "2s")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """It has B-frames and sound. The last two passes are so close that their clips overlap."""
    path = tmp_path_factory.mktemp("clips") / "passes.mp4"
    return encode(path, scene(40, (8, 24, 28)), "-f", "lavfi", "-i", "sine=d=40", "-c:a", "aac")


def events_of(folder, clip, *words, chain=COUNT):
    return json_lines(process(folder, clip, "-p", chain, "--events", "-", *words).stdout)


def packets_of(file, stream="v"):
    lines = ffmpeg("-i", file, "-map", f"0:{stream}", "-c", "copy", "-f", "framecrc", "-").decode().splitlines()
    return [line.split(", ")[5] for line in lines if not line.startswith("#")]


def place_of(picture, pictures):
    return int(np.abs(pictures.astype(int) - picture).mean((1, 2)).argmin())


@pytest.mark.parametrize("words", [(), ("--overlay",), ("--codec", "h264")], ids=["copied", "overlay", "encoded"])
def test_a_clip_has_the_seconds_around_its_events(tmp_path, clip, words):
    events = events_of(tmp_path, clip, *EVIDENCE, *words)
    assert [round(event["time"]) for event in events] == [8, 24, 28]
    assert events[0]["clip"] != events[1]["clip"] == events[2]["clip"]
    assert len(list(tmp_path.glob("clips/*.mp4"))) == 2
    source = pictures_of(clip)
    for first, last in (events[:1] * 2, events[1:]):
        pictures = pictures_of(tmp_path / first["clip"])
        begin = place_of(pictures[0], source)
        assert first["time"] - 5.1 <= begin / RATE <= first["time"] - 3
        assert last["time"] + 2 <= (begin + len(pictures)) / RATE <= last["time"] + 2.6
        assert [place_of(each, source) for each in pictures[:-4:7]] == list(range(begin, begin + len(pictures) - 4, 7))
        assert last["clip_time"] == pytest.approx(last["time"] - begin / RATE, abs=0.25)
        assert len(packets_of(tmp_path / first["clip"], "a")) > 200


def test_a_clip_is_the_inputs_own_packets_unless_the_chain_changes_pixels(tmp_path, clip):
    own = set(packets_of(clip))
    assert set(packets_of(tmp_path / events_of(tmp_path, clip, *EVIDENCE)[0]["clip"])) <= own
    blurred = tmp_path / events_of(tmp_path, clip, *EVIDENCE, "-y", chain=COUNT + ",gaussian")[0]["clip"]
    assert not set(packets_of(blurred)) & own


def test_a_snapshot_shows_the_events_frame_with_its_box(tmp_path, clip):
    source = pictures_of(clip)
    for event in events_of(tmp_path, clip, *EVIDENCE, "--no-overlay"):
        assert place_of(pictures_of(tmp_path / event["snapshot"])[0], source) == event["frame"]
        box = event["box"]
        assert 80 < box["x"] + box["width"] / 2 < 100
        assert 24 <= box["height"] <= 36


def test_the_evidence_of_a_redaction_is_hidden(tmp_path, clip):
    shown = events_of(tmp_path, clip, *EVIDENCE)[0]
    assert all(shows_the_square(pictures_of(tmp_path / shown[kind])) for kind in ("clip", "snapshot"))
    shutil.rmtree(tmp_path / "clips")
    assert len(events_of(tmp_path, clip, *EVIDENCE, chain=HIDE)) == 3
    files = list(tmp_path.glob("clips/*"))
    assert len(files) == 5
    assert not any(shows_the_square(pictures_of(file)) for file in files)


@pytest.mark.parametrize("output", [("-o", "a.mp4"), ("--clips", "{time}.mp4")])
def test_a_redaction_refuses_to_copy(tmp_path, clip, output):
    refusal = process(tmp_path, clip, "-p", HIDE, *output, "--codec", "copy", status=2)
    assert "would record what the chain hides" in refusal.stderr
    assert not list(tmp_path.glob("*.mp4"))


@pytest.mark.parametrize("name", ["all.mp4", "all.mkv", "part{segment}.mp4"])
def test_a_copy_has_every_packet_once(tmp_path, clip, name):
    segments = ("--segment", "7s") if "{" in name else ()
    process(tmp_path, clip, "-p", COUNT, "-o", name, "--codec", "copy", *segments)
    files = sorted(tmp_path.glob("*.m*"))
    assert len(files) == (6 if segments else 1)
    assert [packet for file in files for packet in packets_of(file)] == packets_of(clip)
    assert np.array_equal(np.concatenate([pictures_of(file) for file in files]), pictures_of(clip))


def test_only_the_named_types_get_evidence(tmp_path, clip):
    events = events_of(tmp_path, clip, *EVIDENCE, "--clip-on", "enter", chain=COUNT + ",zone")
    assert {(event["type"], "clip" in event, "snapshot" in event) for event in events} == {
        ("enter", True, True),
        ("crossing", False, False),
        ("leave", False, False),
    }


def test_tables_name_the_evidence(tmp_path, clip):
    events = events_of(tmp_path, clip, *EVIDENCE, "--events", "e.csv", "--events", "e.sqlite")
    rows = csv.DictReader((tmp_path / "e.csv").read_text().splitlines())
    assert [(row["clip"], row["snapshot"]) for row in rows] == [(each["clip"], each["snapshot"]) for each in events]
    with contextlib.closing(sqlite3.connect(tmp_path / "e.sqlite")) as database:
        assert json_lines("\n".join(row[0] for row in database.execute("SELECT json FROM events"))) == events


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--clips", "clip.mp4"), "put {time} into"),
        (("--clips", "{time}.mp4", "--keep", "14"), "14d"),
        (("--clips", "{time}.mp4", "--keep-size", "500"), "500G"),
        (("--clips", "{time}.mp4", "--clip-on", "crosing"), "did you mean 'crossing'"),
        (("--events", "broker/site"), "such as mqtt://HOST/TOPIC"),
        (("-o", "a.mp4", "--keep", "1d"), "is for clips, snapshots"),
    ],
)
def test_a_mistake_is_named(tmp_path, clip, words, message):
    assert message in process(tmp_path, clip, *words, status=2).stderr


def record(folder, clip, clock, *words):
    process(
        folder,
        clip,
        "-p",
        "source",
        "-o",
        "rec/{time}.mp4",
        "--segment",
        "5s",
        "--codec",
        "copy",
        "--clock",
        clock,
        *words,
    )


def make_old(files):
    for file in files:
        os.utime(file, (time.time() - 3 * 86400,) * 2, follow_symlinks=False)


def test_keep_deletes_only_what_it_has_written(tmp_path, clip):
    record(tmp_path, clip, "2026-03-01T08:00", "--keep", "2d")
    old = sorted((tmp_path / "rec").iterdir())
    renamed = old[0].rename(old[0].with_name(old[0].name.replace("03-01", "02-01")))
    old[1].write_bytes(old[1].read_bytes()[::-1])
    replaced = old[2].read_bytes()
    old[2].unlink()
    old[2].write_bytes(replaced)
    copy = Path(shutil.copy2(old[3], old[3].with_name(old[3].name.replace("03-01", "01-01"))))
    link = tmp_path / "rec" / old[4].name.replace("03-01", "01-02")
    link.symlink_to(clip)
    make_old((tmp_path / "rec").iterdir())

    record(tmp_path, clip, "2026-03-05T08:00", "--keep", "2d")
    left = set((tmp_path / "rec").iterdir())
    assert {file for file in left if "03-05" not in file.name} == {renamed, old[1], old[2], copy, link}
    assert len(left) == 5 + 8


def test_keep_size_deletes_the_oldest(tmp_path, clip):
    record(tmp_path, clip, "2026-03-01T08:00", "--keep", "1d")
    sizes = {file.name: file.stat().st_size for file in sorted((tmp_path / "rec").iterdir())}
    shutil.rmtree(tmp_path / "rec")
    record(tmp_path, clip, "2026-03-01T08:00", "--keep-size", f"{sum(list(sizes.values())[-3:]) // 1000 + 2}k")
    assert sorted(file.name for file in (tmp_path / "rec").iterdir()) == list(sizes)[-3:]


def test_a_mark_of_version_1_is_still_ours(tmp_path, clip):
    stored = ROOT / "tests/released/0.3/owned"
    (tmp_path / "rec").mkdir()
    file = Path(shutil.copy(next(stored.glob("*.mp4")), tmp_path / "rec"))
    try:
        os.setxattr(file, "user.framelane.owned", (stored / "mark").read_bytes())
    except OSError:
        pytest.skip("this file system has no extended attributes")
    make_old([file])
    record(tmp_path, clip, "2026-03-05T08:00", "--keep", "2d")
    assert not file.exists()
