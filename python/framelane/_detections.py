"""Detections as plain dicts."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypedDict

from framelane._errors import UsageError
from framelane._options import text_of

Detections: TypeAlias = Iterable[Mapping[str, Any]]
Row: TypeAlias = tuple[float, float, float, float, float, str, int | None, bool]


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


def rows_of(detections: Detections, frames_own: Iterable[object]) -> list[Row]:
    own = set(map(id, frames_own))
    rows: list[Row] = []
    for each in [detections] if isinstance(detections, Mapping) else detections:
        if not _is_understood(each):
            raise UsageError(
                f"a detection is a dict with x, y, width and height, and if you like score and label; got {each!r}"
            )
        box = float(each["x"]), float(each["y"]), float(each["width"]), float(each["height"])
        track = None if each.get("track") is None else int(each["track"])
        rows.append((*box, float(each.get("score", 1)), text_of(each.get("label", "person")), track, id(each) in own))
    return rows
