"""The options of `framelane process` as keywords. The command's own parser reads them."""

import difflib
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal, TypeAlias, TypedDict

Name: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Name | Sequence[Name]
Time: TypeAlias = float | str
Value: TypeAlias = bool | float | Name | Sequence[float] | Sequence[str]

_OUTPUTS = ("output", "results", "events", "totals", "report", "summary")


class ChainOptions(TypedDict, total=False):
    set: Mapping[str, Value] | Sequence[str] | str
    allow_code: bool
    offline: bool
    backend: Literal["auto", "cuda", "cpu"]
    inference: Literal["auto", "builtin", "onnxruntime"]
    device: int | None
    threads: int | None


class WriterOptions(TypedDict, total=False):
    results: Names
    events: Names
    totals: Name
    report: Name
    every: Time
    overlay: bool
    no_overlay: bool
    no_audio: bool
    codec: Literal["h264", "hevc", "vp9", "av1", "ffv1"]
    quality: Literal["low", "medium", "high", "best", "lossless"]
    bitrate: int | str
    encoders: int | None
    segment: Time
    output_format: str
    ca_file: Name
    timeout: float
    overwrite: bool


class ReaderOptions(ChainOptions, WriterOptions, total=False):
    preset: Name | None
    watch: bool
    edits: Name | None
    no_edits: bool
    start: Time | None
    end: Time | None
    frames: int | None
    live: bool | Literal["auto", "on", "off"]
    clock: datetime | str | None
    camera_size: tuple[int, int] | str
    camera_rate: float
    input_format: str
    input_rate: float
    input_option: Mapping[str, Value] | Sequence[str] | str
    sequence: bool
    strict_tls: bool
    no_strict_tls: bool
    decoder: Literal["auto", "nvdec", "software"]
    decoders: int | None
    decode_memory: int | None
    output: Names
    summary: Name


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, list | tuple | set | frozenset):
        # A space parts the members, so a class of two words is written with `_`.
        return " ".join(each.replace(" ", "_") if isinstance(each, str) else text_of(each) for each in value)
    if value is None:
        raise TypeError("None is no value here")
    if hasattr(value, "tolist"):
        return text_of(value.tolist())
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def _words_of(name: str, value: object) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool) and name != "live":
        yield from [flag] * value
    elif isinstance(value, Mapping):
        yield from (f"{flag}={key}={text_of(each)}" for key, each in value.items())
    elif isinstance(value, list | tuple) and name == "camera_size":
        yield f"{flag}={'x'.join(map(text_of, value))}"
    elif isinstance(value, list | tuple):
        yield from (word for each in value for word in _words_of(name, each))
    elif value is not None and (text := text_of(value)):
        # Some files are made late, when the program may have changed its folder.
        is_file = name in _OUTPUTS and text != "-" and "://" not in text
        yield f"{flag}={os.path.join(os.getcwd(), text) if is_file else text}"


def command_line(
    kind: type, keywords: Mapping[str, object], input_name: object = "-", **arguments: object
) -> list[bytes]:
    """Only `keywords` come unchecked from the caller, and have to be those of `kind`."""
    known = list(kind.__annotations__)
    for name in keywords:
        if name not in known:
            hint = "".join(f"; did you mean '{near}'?" for near in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"unexpected keyword argument '{name}'{hint}")
    words = [word for name, value in {**keywords, **arguments}.items() for word in _words_of(name, value)]
    words += ["--", text_of(input_name)]
    if any("\0" in word for word in words):
        raise ValueError("embedded null byte")
    return [os.fsencode(word) for word in words]
