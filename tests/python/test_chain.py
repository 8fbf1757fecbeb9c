import json
import pickle

import framelane
import numpy as np
import pytest
from conftest import PROGRAM, SAMPLE, command_results, run

NOISE = np.random.default_rng(1).integers(1, 256, (60, 83, 3), np.uint8)
BOX = {"x": 10, "y": 20, "width": 30, "height": 25}


def picture_of(frame):
    return np.asarray(frame.image)


@pytest.mark.parametrize(
    "array",
    [
        NOISE,
        NOISE[..., ::-1],
        NOISE[::-1, 5:40:2],
        NOISE.transpose(2, 0, 1).copy().transpose(1, 2, 0),
        np.broadcast_to(NOISE[0, 0], (5, 7, 3)),
        np.dstack([NOISE, NOISE[..., 0]]),
        NOISE[..., 1],
        NOISE[..., :1],
        NOISE[:1, :1],
    ],
    ids=["plain", "bgr", "mirrored", "planes", "read-only", "rgba", "gray", "one channel", "one pixel"],
)
def test_any_layout_gives_the_same_pixels(array, backend):
    assert np.array_equal(picture_of(framelane.Chain("", backend=backend)(array)), np.atleast_3d(array)[..., :3])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (NOISE / 255, "uint8"),
        (NOISE.transpose(2, 0, 1), "got 3 x 60 x 83"),
        (NOISE[None], "got 1 x 60 x 83 x 3"),
        (NOISE[:0], "got 0 x 83 x 3"),
        (np.broadcast_to(np.uint8(0), (2, 40000)), "beyond the limit"),
    ],
)
def test_what_is_no_picture_is_refused(array, message):
    with pytest.raises(framelane.Error, match=message):
        framelane.Chain("gray")(array)


def test_the_array_may_change_after_the_call(backend):
    array = NOISE.copy()
    frame = framelane.Chain("", backend=backend)(array)
    array[:] = 0
    assert np.array_equal(picture_of(frame), NOISE)


def test_a_parameter_changes_between_frames_and_a_wrong_one_changes_nothing(backend):
    chain = framelane.Chain("gaussian=sigma=3", backend=backend)
    before = picture_of(chain(NOISE))
    chain.set("gaussian.sigma", 1)
    with pytest.raises(framelane.UsageError, match="sigma must be between"):
        chain.set("gaussian.sigma", -2)
    expected = picture_of(framelane.Chain("gaussian=sigma=1", backend=backend)(NOISE))
    assert np.array_equal(picture_of(chain(NOISE)), expected) and not np.array_equal(before, expected)
    assert np.array_equal(picture_of(pickle.loads(pickle.dumps(chain))(NOISE)), expected)


def test_stages_remember_as_in_the_command(backend):
    chain = framelane.Chain.from_preset("motion", backend=backend)
    ours = [chain(frame).results for frame in framelane.open(SAMPLE, frames=30, backend=backend)]
    assert ours == command_results(SAMPLE, "--preset", "motion", "--frames", 30, "--backend", backend)


def test_arrays_get_numbers_and_times():
    chain = framelane.Chain("gray", rate=10)
    frames = [chain(NOISE), chain(NOISE), chain(NOISE, time=7.5)]
    assert [(frame.number, frame.time) for frame in frames] == [(0, 0), (1, 0.1), (2, 7.5)]


def test_map_with_own_detections_gives_what_import_gives(backend, tmp_path):
    found = list(framelane.open(SAMPLE, "motion,blobs", frames=40, backend=backend))
    (tmp_path / "boxes.jsonl").write_text("".join(json.dumps(frame.results) + "\n" for frame in found))
    stages = "track,count,redact"
    pairs = zip(framelane.open(SAMPLE, backend=backend), (frame.detections for frame in found), strict=False)
    ours = list(framelane.Chain(stages, backend=backend).map(pairs))
    words = [SAMPLE, "-p", f"import=file={tmp_path}/boxes.jsonl,{stages}", "--frames", 40, "--backend", backend]
    assert [frame.results for frame in ours] == command_results(*words)
    assert ours[-1].results["track"]["tracks"] > 0
    run(PROGRAM, "process", *words, "--no-overlay", "-o", tmp_path / "out.mkv", "--codec", "ffv1")
    for frame, written in zip(ours, framelane.open(tmp_path / "out.mkv"), strict=True):
        assert np.array_equal(picture_of(frame), picture_of(written))


def test_calls_track_count_and_hide_at_once(backend):
    chain = framelane.Chain("track,count=x1=100:y1=0:x2=100:y2=120,redact=mode=fill", backend=backend)
    scene = np.tile(NOISE, (2, 3, 1))
    for step in range(30):
        frame = chain(scene, [BOX | {"x": 20 + 5 * step, "label": "cat"}])
        assert not picture_of(frame)[20:45, 20 + 5 * step : 50 + 5 * step].any()
        assert picture_of(frame)[100:].all()
    assert [(each["track"], each["label"]) for each in frame.detections] == [(1, "cat")]
    assert sorted(value for value in frame.results["count"].values() if isinstance(value, int))[-2:] == [0, 1]


def test_detections_stay_hidden_when_a_new_value_fails(caplog):
    chain = framelane.Chain("redact=mode=fill,crop")
    chain(NOISE, [])
    chain.set("crop.x", 500)
    assert not picture_of(chain(NOISE, [BOX]))[20:45, 10:40].any()
    assert "keeping the last good chain" in caplog.text


def test_a_chain_goes_on_after_a_frame_that_fails():
    chain = framelane.Chain("crop=x=70")
    with pytest.raises(framelane.Error, match="crop"):
        chain(NOISE[:, :20])
    assert chain(NOISE).image.shape == (60, 13, 3)


@pytest.mark.parametrize("detection", [(10, 20, 40, 45), {"x": 1, "y": 1}, BOX | {"x": np.nan}, BOX | {"width": -3}])
def test_what_is_no_detection_is_refused(detection):
    with pytest.raises(framelane.UsageError, match="detection"):
        framelane.Chain("redact")(NOISE, [detection])


@pytest.mark.parametrize("detection", [BOX | {"confidence": 0.2}, {"x": 0.2, "y": 0.3, "width": 0.4, "height": 0.5}])
def test_what_would_be_misread_is_refused(detection):
    with pytest.raises(framelane.UsageError, match="detection"):
        framelane.Chain("redact")(NOISE, [detection])


@pytest.mark.parametrize("chosen", [lambda frame: None, lambda frame: [each for each in frame.detections if each["score"]]])
def test_a_frames_own_detections_are_hidden_where_its_picture_shows_them(chosen, caplog):
    stages = "flip,crop=x=6,resize=scale=2"
    frame = framelane.Chain(stages)(NOISE, [BOX])
    expected = framelane.Chain(f"{stages},redact=mode=fill")(NOISE, [BOX])
    assert np.array_equal(picture_of(framelane.Chain("redact=mode=fill")(frame, chosen(frame))), picture_of(expected))
    assert not picture_of(expected).all() and not caplog.text


def test_classes_may_be_any_collection_and_a_chain_that_hid_nothing_says_so(caplog):
    chain = framelane.Chain("redact=mode=fill:hold=0", set={"redact.classes": {"license plate"}})
    assert not picture_of(chain(NOISE, [BOX | {"label": "license plate"}])).all()
    with pytest.raises(TypeError):
        chain.set("redact.classes", None)
    framelane.Chain("redact=classes=face")(NOISE, [BOX])
    assert "nothing was hidden" in caplog.text


def test_an_interrupted_call_leaves_no_frame_behind(monkeypatch):
    chain, push = framelane.Chain("gray"), framelane.Chain._push

    def push_and_interrupt(*arguments, **keywords):
        push(*arguments, **keywords)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(chain, "_push", push_and_interrupt)
        chain(NOISE)
    assert [frame.number for frame in chain.map([NOISE])] == [1]


def test_redacting_without_any_detector_fails():
    framelane.Chain("redact")(NOISE, [])
    with pytest.raises(framelane.UsageError, match="cannot hide anything"):
        framelane.Chain("redact")(NOISE)


def test_an_unfinished_map_is_neither_mixed_with_calls_nor_left_behind():
    chain = framelane.Chain("track")
    frames = chain.map([NOISE] * 100)
    next(frames)
    with pytest.raises(framelane.UsageError, match="unfinished map"):
        chain(NOISE)
    frames.close()
    assert chain(NOISE[:9]).image.shape == (9, 83, 3)


def test_a_change_to_a_frames_image_goes_on_with_it(backend):
    frame = next(framelane.open(SAMPLE, backend="cpu"))
    frame.image[:] = 7
    assert (picture_of(framelane.Chain("flip", backend=backend)(frame)) == 7).all()
