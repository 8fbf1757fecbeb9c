"""Writing frames to the command's outputs."""

from __future__ import annotations

import sys
import threading
import weakref
from typing import TYPE_CHECKING, Any

from framelane._chain import Chain
from framelane._frames import Frame, gpu_of, tensor_of
from framelane._load import native
from framelane._options import Names, arguments_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from framelane._keywords import WriterOptions


def _close_unasked(writer: native.Writer) -> None:
    has_crashed = hasattr(sys, "last_value")
    writer.close(not has_crashed)


class Writer:
    """Writes frames to files, streams and brokers, as `framelane process` does. Use it in a `with` block.

    Each frame brings its own stretch of the input's sound. If the block is left by an exception, the files are made
    whole, but keep the `.incomplete` file beside them.

    Args:
        output: One or a list of videos, stills such as `frames/%06d.png`, or addresses to stream to.
        rate: Frames a second, for arrays. Frames have their own times.
        options: The command's for outputs, such as `results="boxes.csv"`, `events=`, `quality=`, `no_overlay=True`
            or `overwrite=True`.
    """

    def __init__(self, output: Names = (), *, rate: float = 30, **options: Unpack[WriterOptions]) -> None:
        self._native = native.Writer(arguments_of("Writer", options, output=output))
        self._rate = rate
        self._arrays: Chain | None = None
        self._lock = threading.Lock()
        weakref.finalize(self, _close_unasked, self._native)

    def write(self, frame: Any, image: Any = None) -> None:
        """Writes a `Frame`, or an array as a `Chain` takes it. With `image`, that array replaces the frame's picture."""
        with self._lock:
            if not isinstance(frame, Frame):
                if self._arrays is None:
                    gpu = gpu_of(frame)
                    self._arrays = Chain("", rate=self._rate, backend="cpu" if gpu is None else "cuda", device=gpu)
                frame = self._arrays(frame)
            if image is None and frame._stack.is_shared:
                image = frame.image
            tensor = None if image is None else tensor_of(image, frame._native.stream_on)
            self._native.write(frame._native, tensor, frame._changed_rows())

    def close(self) -> None:
        """Writes what is left, and completes the files."""
        with self._lock:
            self._native.close(True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        with self._lock:
            self._native.close(kind is None)
