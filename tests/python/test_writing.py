import base64
import json
import re

import framelane
import numpy as np
import pytest
from conftest import PROGRAM, SAMPLE, ffmpeg, run, run_script


def packets_of(path):
    return ffmpeg("-i", path, "-c", "copy", "-f", "framemd5", "-")


def write_all(frames, *arguments, **options):
    with framelane.Writer(*arguments, **options) as writer:
        for frame in frames:
            writer.write(frame)


@pytest.mark.parametrize(
    ("name", "options"), [("out.mp4", {}), ("out.mkv", {"start": 2, "end": 6}), ("out.mp4", {"decoders": 3})]
)
def test_a_video_and_its_sound_are_the_commands(name, options, with_sound, tmp_path, capfd):
    write_all(
        map(framelane.Chain("flip"), framelane.open(with_sound, "gaussian", **options)),
        tmp_path / name,
        quality="lossless",
    )
    assert capfd.readouterr().err == ""
    words = [f"--{key}={value}" for key, value in (options | {"decoders": 1}).items()]
    run(
        PROGRAM,
        "process",
        with_sound,
        "-p",
        "gaussian,flip",
        *words,
        "--quality=lossless",
        "-o",
        tmp_path / f"command-{name}",
    )
    assert "audio" in packets_of(tmp_path / name)
    assert packets_of(tmp_path / name) == packets_of(tmp_path / f"command-{name}")
    assert not list(tmp_path.glob("*.incomplete"))


def test_a_video_that_is_begun_late_has_its_own_stretch_of_sound(with_sound, tmp_path):
    write_all((frame for frame in framelane.open(with_sound) if 90 <= frame.number < 150), tmp_path / "part.mkv")
    probe = ["ffprobe", "-v", "error", "-select_streams", "a", "-show_entries", "packet=pts_time", "-of", "csv=p=0"]
    times = [float(line.strip(",")) for line in run(*probe, tmp_path / "part.mkv").stdout.split()]
    assert times[0] == pytest.approx(0, abs=0.05) and times[-1] == pytest.approx(2, abs=0.05)


def test_results_events_and_totals_are_the_commands(tmp_path):
    pipeline = "motion,blobs,track,count,zone"
    names = {"results": "boxes.csv", "events": "events.jsonl", "totals": "totals.csv"}
    write_all(framelane.open(SAMPLE, pipeline), **{key: tmp_path / "ours" / name for key, name in names.items()})
    run(PROGRAM, "process", SAMPLE, "-p", pipeline, *(f"--{key}={tmp_path / name}" for key, name in names.items()))
    for name in names.values():
        assert (tmp_path / "ours" / name).read_text() == (tmp_path / name).read_text()
        assert (tmp_path / name).read_text().count("\n") > 1


def test_open_writes_outputs_too(pattern, tmp_path):
    assert len(list(framelane.open(pattern, frames=5, output=tmp_path / "out.mp4", summary=tmp_path / "s.json"))) == 5
    assert len(list(framelane.open(tmp_path / "out.mp4"))) == 5 and (tmp_path / "s.json").exists()


def test_arrays_and_changed_images_are_written(pattern, backend, tmp_path):
    levels = [np.full((180, 322, 3), level, np.uint8) for level in (10, 20, 30)]
    write_all(levels, tmp_path / "arrays.mkv", codec="ffv1", rate=5)
    with framelane.Writer(tmp_path / "changed.mkv", codec="ffv1") as writer:
        for frame, level in zip(framelane.open(pattern, frames=3, backend=backend), levels, strict=True):
            if backend == "cpu" and frame.number > 0:
                frame.image[:] = level
                writer.write(frame)
            else:
                writer.write(frame, level)
    for name, times in ("arrays.mkv", [0, 0.2, 0.4]), ("changed.mkv", [0, 0.033, 0.067]):
        frames = list(framelane.open(tmp_path / name))
        assert np.array_equal([np.asarray(frame.image) for frame in frames], levels)
        assert [frame.time for frame in frames] == pytest.approx(times, abs=0.001)


def test_nothing_of_the_users_is_replaced(pattern, tmp_path):
    path = tmp_path / "in.mp4"
    path.write_bytes(pattern.read_bytes())
    with pytest.raises(framelane.Error, match="exists"):
        framelane.Writer(path)
    with pytest.raises(framelane.UsageError, match="is an input"):
        write_all(list(framelane.open(path, frames=2)), path, overwrite=True)
    assert path.read_bytes() == pattern.read_bytes()


def test_frames_out_of_order_are_refused_and_the_video_still_plays(pattern, tmp_path):
    frames = list(framelane.open(pattern, frames=5))
    with pytest.raises(framelane.UsageError, match="frame 1 comes after frame 4"):
        write_all([*frames, frames[1]], tmp_path / "out.mp4")
    assert len(list(framelane.open(tmp_path / "out.mp4"))) == 5
    assert (tmp_path / "out.mp4.incomplete").exists()
    with pytest.raises(framelane.UsageError, match="one input"):
        write_all([*frames, *framelane.open(pattern, start=1, frames=1)], tmp_path / "joined.mp4")


def test_a_report_shows_only_what_was_written(tmp_path, capfd):
    with framelane.Writer(report=tmp_path / "report.html") as writer:
        for frame in framelane.open(SAMPLE, frames=5):
            writer.write(frame, np.full((576, 768, 3), (200, 30, 90), np.uint8))
    assert capfd.readouterr().err == ""
    (tmp_path / "shown.jpg").write_bytes(base64.b64decode(re.search("image/jpeg;base64,([^\"')]+)", (tmp_path / "report.html").read_text())[1]))
    assert np.abs(np.asarray(next(framelane.open(tmp_path / "shown.jpg")).image) - np.array([200, 30, 90])).max() <= 2


def test_outputs_stay_in_the_folder_where_they_were_named(pattern, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with framelane.Writer("out.mp4", report="report.html") as writer:
        monkeypatch.chdir(pattern.parent)
        writer.write(next(framelane.open(pattern)))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.mp4", "report.html"]


def test_a_crashed_scripts_video_plays_but_is_marked(tmp_path):
    script = "import framelane, sys\nwriter = framelane.Writer(sys.argv[1])\nwriter.write(next(framelane.open(sample)))\n1 / 0"
    assert run_script(script, tmp_path / "out.mp4", check=False).returncode == 1
    assert len(list(framelane.open(tmp_path / "out.mp4"))) == 1 and (tmp_path / "out.mp4.incomplete").exists()


def test_a_full_disk_is_an_exception(pattern, tmp_path):
    (tmp_path / "full.mkv").symlink_to("/dev/full")
    with pytest.raises(framelane.Error, match="No space"):
        write_all(framelane.open(pattern), tmp_path / "full.mkv", overwrite=True)


def test_nothing_is_drawn_on_a_redacted_frame_even_after_a_further_chain(tmp_path):
    box = {"x": 100, "y": 100, "width": 80, "height": 200}
    hidden = framelane.Chain("redact=hold=0")(next(iter(framelane.open(SAMPLE))), detections=[box])
    frame = framelane.Chain("levels")(hidden, detections=[box])
    for name, options in {"default": {}, "off": {"no_overlay": True}, "on": {"overlay": True}}.items():
        with framelane.Writer(tmp_path / f"{name}.png", **options) as writer:
            writer.write(frame)
    default, off, on = ((tmp_path / f"{name}.png").read_bytes() for name in ("default", "off", "on"))
    assert default == off != on


def test_a_writer_obeys_the_mutes_of_its_frames(with_sound, tmp_path):
    clip = tmp_path / "clip.mp4"
    clip.symlink_to(with_sound)
    (tmp_path / "clip.mp4.edits.toml").write_text("[[mute]]\nstart = 1\nend = 2")

    def loudest(**options):
        write_all(map(framelane.Chain("flip"), framelane.open(clip, end=3, **options)), tmp_path / "out.mkv", overwrite=True)
        ffmpeg("-y", "-i", tmp_path / "out.mkv", "-af", "atrim=1.1:1.9", "-f", "s16le", tmp_path / "sound")
        return np.fromfile(tmp_path / "sound", np.int16).max()

    assert loudest() < 10
    assert loudest(no_edits=True) > 1000


def test_boxes_are_drawn_unless_some_chain_has_redacted_the_frame(tmp_path):
    (tmp_path / "b.txt").write_text("1,1,50,50,200,300,1")

    def is_drawn(first, second):
        for name, options in {"a.png": {}, "b.png": {"no_overlay": True}}.items():
            frames = framelane.open(SAMPLE, f"import=file={tmp_path / 'b.txt'}{first}", frames=1)
            write_all(framelane.Chain(second).map(frames), tmp_path / name, overwrite=True, **options)
        return (tmp_path / "a.png").read_bytes() != (tmp_path / "b.png").read_bytes()

    assert is_drawn("", "flip")
    assert not is_drawn(",redact", "flip")
    assert not is_drawn("", "redact")


def test_a_later_chain_hides_what_an_earlier_one_did_not_report(tmp_path):
    clip = tmp_path / "clip.mp4"
    clip.symlink_to(SAMPLE)
    (tmp_path / "clip.mp4.edits.toml").write_text("[[mask]]\nbox = [400, 400, 40, 40]")
    (tmp_path / "weak.txt").write_text("".join(f"{frame},-1,100,100,40,40,0.1\n" for frame in (1, 2, 3)))
    frames = framelane.open(clip, f"import=file={tmp_path / 'weak.txt'},track=start_score=0.5,resize=scale=0.5", frames=3)
    for frame in framelane.Chain("redact=mode=fill").map(frames):
        picture = np.array(frame.image)
        assert (picture[50:70, 50:70].max(), picture[200:220, 200:220].max()) == (0, 0)
        assert picture.mean() > 50


BOX = {"x": 10, "y": 10, "width": 40, "height": 40, "score": 0.9, "label": "car"}


def test_own_fields_and_changes_reach_the_results(tmp_path, caplog):
    picture = np.zeros((120, 160, 3), np.uint8)
    own = {"plate": 'A"1', "points": np.array([[1.5, np.nan]]), "mask": np.zeros((120, 160))}
    chain = framelane.Chain("track=confirm=1", backend="cpu")
    with framelane.Writer(results=tmp_path / "r.jsonl") as writer:
        frame = chain(picture, [{**BOX, **own}])
        frame.detections[0]["label"] = "van"
        writer.write(frame)
        frame = chain(picture, [BOX])
        frame.detections = []
        writer.write(frame)
    first, second = (json.loads(line)["detections"] for line in (tmp_path / "r.jsonl").read_text().splitlines())
    assert first == [{**BOX, "label": "van", "track": 1, "plate": 'A"1', "points": [[1.5, None]]}]
    assert second == []
    assert "the field mask" in caplog.text


def test_frames_have_the_events_that_are_written(tmp_path):
    picture = np.zeros((120, 160, 3), np.uint8)
    chain = framelane.Chain("track=confirm=1,count", backend="cpu")
    events = []
    with framelane.Writer(events=tmp_path / "e.jsonl") as writer:
        for x in range(0, 120, 8):
            frame = chain(picture, [{**BOX, "x": x}])
            events += frame.events
            writer.write(frame)
    assert [event["type"] for event in events] == ["crossing"]
    assert events == [json.loads(line) for line in (tmp_path / "e.jsonl").read_text().splitlines()]
