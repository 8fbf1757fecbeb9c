"""Detections as plain dicts."""

import functools
import json
import logging
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypedDict

from framelane._errors import UsageError
from framelane._options import text_of

Detections: TypeAlias = Iterable[Mapping[str, Any]]
Row: TypeAlias = tuple[float, float, float, float, float, str, int | None, bool, bool, str, bool]

_MOST_NUMBERS = 4096


class _Box(TypedDict):
    x: float
    y: float
    width: float
    height: float


class Detection(_Box, total=False):
    """A box from its top left corner. A frame's are in its input's pixels, and always have a score and a label."""

    score: float
    label: str
    track: int
    interpolated: bool
    kept: bool


def _is_understood(detection: object) -> bool:
    # A bare row of numbers could as well be two corners, and a wrong guess would leave people visible. So would a
    # score or a label under another name.
    if not isinstance(detection, Mapping) or not detection.keys() >= _Box.__annotations__.keys():
        return False
    return detection.keys() >= {"score", "label"} or detection.keys() <= Detection.__annotations__.keys()


def _plain(value: Any) -> Any:
    """Arrays and tensors as lists. A mask would take far longer to write than the frame does to process."""
    if not hasattr(value, "tolist") or math.prod(getattr(value, "shape", ())) > _MOST_NUMBERS:
        raise TypeError
    return value.tolist()


@functools.cache
def _warn_of_field(name: str) -> None:
    logging.getLogger("framelane").warning(
        "the field %s of a detection is left out, because it is no JSON or has over %d numbers", name, _MOST_NUMBERS
    )


def _own_fields(detection: Mapping[str, Any]) -> str:
    members = []
    for name in sorted(detection.keys() - Detection.__annotations__.keys(), key=str):
        try:
            text = json.dumps({name: detection[name]}, default=_plain)
        except (TypeError, ValueError):
            _warn_of_field(str(name))
            continue
        # JSON has no NaN, which is how many models mark a key point that they do not see.
        members.append(json.dumps(json.loads(text, parse_constant=lambda _: None), separators=(",", ":"))[1:-1])
    return ",".join(members)


def rows_of(detections: Detections, frames_own: Iterable[object]) -> list[Row]:
    own = set(map(id, frames_own))
    rows: list[Row] = []
    for each in [detections] if isinstance(detections, Mapping) else detections:
        if not _is_understood(each):
            raise UsageError(
                "a detection is a dict with x, y, width and height, and if you like score and label, "
                f"both of which have to stand beside any fields of your own; got {each!r}"
            )
        box = float(each["x"]), float(each["y"]), float(each["width"]), float(each["height"])
        track = None if each.get("track") is None else int(each["track"])
        score, label = float(each.get("score", 1)), text_of(each.get("label", "person"))
        marks = bool(each.get("interpolated")), bool(each.get("kept"))
        rows.append((*box, score, label, track, *marks, _own_fields(each), id(each) in own))
    return rows
