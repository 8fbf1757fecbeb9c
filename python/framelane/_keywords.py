"""The types of the keywords. Made by `framelane options --python`."""

from datetime import datetime
from typing import Literal, TypedDict

from framelane._options import Name, Names, Table


class ChainOptions(TypedDict, total=False):
    prepend: str | None
    append: str | None
    set: Table | None
    allow_code: bool | None
    offline: bool | None
    backend: Literal["auto", "cuda", "cpu"] | None
    inference: Literal["auto", "builtin", "onnxruntime"] | None
    device: int | str | None
    threads: int | str | None


class WriterOptions(TypedDict, total=False):
    timeout: float | None
    results: Names | None
    overwrite: bool | None
    events: Names | None
    totals: Name | None
    report: Name | None
    no_overlay: bool | None
    overlay: bool | None
    quality: Literal["low", "medium", "high", "best", "lossless"] | None
    codec: str | None
    pixel_format: Literal["source", "yuv420p", "yuv420p10", "yuv422p10", "yuv444p10", "rgb"] | None
    bitrate: int | str | None
    no_audio: bool | None
    encoders: int | str | None
    segment: float | str | None
    output_format: str | None
    ca_file: Name | None
    every: float | str | None


class ReaderOptions(TypedDict, total=False):
    preset: Name | None
    prepend: str | None
    append: str | None
    set: Table | None
    watch: bool | None
    allow_code: bool | None
    edits: Name | None
    no_edits: bool | None
    offline: bool | None
    start: float | str | None
    end: float | str | None
    frames: int | str | None
    live: bool | Literal["auto", "on", "off"] | None
    timeout: float | None
    input_rate: float | None
    clock: datetime | str | None
    camera_size: tuple[int, int] | str | None
    camera_rate: float | None
    input_format: str | None
    input_option: Table | None
    sequence: bool | None
    strict_tls: bool | None
    no_strict_tls: bool | None
    decoder: Literal["auto", "nvdec", "software"] | None
    decoders: int | str | None
    decode_memory: int | str | None
    output: Names | None
    results: Names | None
    summary: Name | None
    overwrite: bool | None
    events: Names | None
    totals: Name | None
    report: Name | None
    clips: Name | None
    snapshots: Name | None
    no_overlay: bool | None
    overlay: bool | None
    quality: Literal["low", "medium", "high", "best", "lossless"] | None
    codec: str | None
    pixel_format: Literal["source", "yuv420p", "yuv420p10", "yuv422p10", "yuv444p10", "rgb"] | None
    bitrate: int | str | None
    no_audio: bool | None
    encoders: int | str | None
    segment: float | str | None
    output_format: str | None
    keep: str | None
    keep_size: str | None
    ca_file: Name | None
    clip_before: float | str | None
    clip_after: float | str | None
    clip_on: list[str] | str | None
    every: float | str | None
    backend: Literal["auto", "cuda", "cpu"] | None
    inference: Literal["auto", "builtin", "onnxruntime"] | None
    device: int | str | None
    threads: int | str | None
