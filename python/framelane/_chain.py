"""A chain that is fed by hand."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from framelane._detections import Detections, rows_of
from framelane._errors import UsageError
from framelane._frames import Frame, tensor_of
from framelane._load import native
from framelane._options import Arguments, Name, Value, arguments_of, text_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from framelane._keywords import ChainOptions


class Chain:
    """Stages for your own arrays or frames, which remember from one call to the next.

    A copy, or a chain in another process such as a `DataLoader`'s worker, has the same parameters and starts afresh.

    Args:
        pipeline: Stages, such as `"gaussian=sigma=3"` or `"track,count"`.
        rate: Frames a second, which gives arrays their times.
        options: `backend`, `inference`, `device`, `threads`, `set`, `prepend`, `append`, `allow_code` and
            `offline`, as for `open`.
    """

    def __init__(self, pipeline: str, *, rate: float = 30, **options: Unpack[ChainOptions]) -> None:
        self._begin(arguments_of("Chain", options, pipeline=pipeline), rate)

    @classmethod
    def from_preset(cls, preset: Name, *, rate: float = 30, **options: Unpack[ChainOptions]) -> Self:
        """The chain of a built-in preset or a preset file."""
        chain = cls.__new__(cls)
        chain._begin(arguments_of("Chain", options, preset=preset), rate)
        return chain

    def set(self, name: str, value: Value) -> None:
        """Sets a parameter such as `"gaussian.sigma"`, from the next frame that comes out. Stages keep their memory."""
        assignment = os.fsencode(f"{name}={text_of(value)}")
        with self._turn() as chain:
            chain.set(assignment)
            # Dictionaries keep their order, and a later setting may depend on an earlier one.
            self._assignments[name] = assignment

    def __call__(self, image: Any, detections: Detections | None = None, *, time: float | None = None) -> Frame:
        """Runs the stages on one picture, and returns its frame at once.

        No stage can look ahead, so `track` reports somebody only once it is sure of them, and `redact` hides them only
        from their first detection on. For files, `map` does better.

        Args:
            image: A `Frame`, whose number, time, sound and detections carry over. Or any DLPack array of uint8, on the host or a
                GPU: height x width x 3 (RGB), x 4 (RGBA) or x 1, or height x width. It is not changed.
            detections: Your own, as dicts with `x`, `y`, `width` and `height` in that picture's pixels. `score` is 1
                and `label` is "person" unless you give them, and `track` is an id of your own. They replace a frame's, but
                may include those very dicts, which are then moved to where its picture shows them.
            time: In seconds, for arrays that do not come at the chain's rate.
        """
        with self._turn() as chain:
            self._clear(chain)
            self._push(chain, image, detections, time, is_awaited=True)
            (frame,) = iter(lambda: chain.pop(True), None)
        return Frame(frame)

    def map(self, items: Iterable[Any]) -> Iterator[Frame]:
        """Yields a frame for each item in turn, some items late, so that stages look ahead as in the command.

        Each item is a picture as for a call, or a tuple of one and its detections.
        """
        with self._turn() as chain:
            self._clear(chain)
            self._is_mapping = True
        try:
            for item in items:
                image, detections = item if isinstance(item, tuple | list) else (item, None)
                with self._turn() as chain:
                    self._push(chain, image, detections, None, is_awaited=False)
                yield from self._pop(is_due=False)
            yield from self._pop(is_due=True)
            with self._turn() as chain:
                chain.diagnose_end()
        finally:
            self._is_mapping = False

    def __getstate__(self) -> tuple[Arguments, float, dict[str, bytes]]:
        return self._arguments, self._rate, dict(self._assignments)

    def __setstate__(self, state: tuple[Arguments, float, dict[str, bytes]]) -> None:
        self._arguments, self._rate, self._assignments = state
        self._process = 0

    def _begin(self, arguments: Arguments, rate: float) -> None:
        self.__setstate__((arguments, float(rate), {}))
        self._start_here()

    def _start_here(self) -> None:
        settings = [("set", assignment) for assignment in self._assignments.values()]
        self._native = native.Chain(self._arguments + settings, self._rate)
        self._lock = threading.Lock()
        self._is_mapping = False
        self._process = os.getpid()
        # Calls have no last frame, so this is when a stage can say that it has never hidden anything.
        weakref.finalize(self, self._native.diagnose_end)

    @contextmanager
    def _turn(self) -> Iterator[native.Chain]:
        if self._process != os.getpid():
            self._start_here()
        with self._lock:
            yield self._native

    def _clear(self, chain: native.Chain) -> None:
        """Drops the frames of a map that was left, or of a call that was interrupted."""
        if self._is_mapping:
            raise UsageError("the chain still holds frames for an unfinished map(); use another Chain meanwhile")
        while chain.pop(True) is not None:
            pass

    def _pop(self, is_due: bool) -> Iterator[Frame]:
        while True:
            with self._turn() as chain:
                frame = chain.pop(is_due)
            if frame is None:
                return
            yield Frame(frame)

    @staticmethod
    def _push(
        chain: native.Chain, image: Any, detections: Detections | None, time: float | None, is_awaited: bool
    ) -> None:
        has_detector = detections is not None
        if not isinstance(image, Frame):
            rows = rows_of(() if detections is None else detections, ())
            return chain.push(None, tensor_of(image, chain.stream_on), time, rows, has_detector, is_awaited)
        rows = rows_of(image.detections if detections is None else detections, image.detections)
        needs_image = image._stack.is_shared or image._native.gpu != chain.gpu
        tensor = tensor_of(image.image, chain.stream_on) if needs_image else None
        return chain.push(image._native, tensor, time, rows, has_detector, is_awaited)
