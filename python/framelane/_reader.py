"""Reading an input through a chain."""

from __future__ import annotations

import operator
import threading
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Generic, TypeVar, cast, overload

from framelane._errors import UsageError
from framelane._frames import Batch, Frame
from framelane._load import native
from framelane._options import Arguments, Name, arguments_of, text_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from framelane._keywords import ReaderOptions

Item = TypeVar("Item", Frame, Batch)


class Reader(Generic[Item]):
    """An open input, as `open` returns it. It is closed when a loop over it ends or is left, or by `with`."""

    def __init__(self, arguments: Arguments, batch: int | None) -> None:
        self._native = native.Reader(arguments)
        self._batch = batch
        self._waiting: list[native.Frame] = []
        self._has_ended = False
        # This also runs when the interpreter exits, while our threads can still be joined.
        self._close: weakref.finalize[[], Reader[Item]] = weakref.finalize(self, self._native.close)

    @property
    def rate(self) -> float:
        """Frames a second, on average."""
        return self._native.rate

    @property
    def duration(self) -> float | None:
        """Of the whole input in seconds, if it states one."""
        return self._native.duration

    def close(self) -> None:
        """Frees the decoders, and completes any outputs. Frames and images that you have kept stay valid."""
        self._waiting = []
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Item]:
        try:
            while (item := self._take()) is not None:
                yield item
        finally:
            self.close()

    def __next__(self) -> Item:
        if (item := self._take()) is None:
            raise StopIteration
        return item

    def _take(self) -> Item | None:
        if not self._close.alive and not self._has_ended:
            if threading.current_thread().daemon and not threading.main_thread().is_alive():
                raise SystemExit  # The interpreter's exit has closed it, and this ends the thread in silence.
            raise UsageError("the input was closed, as it is when a loop is left; next() leaves it open")
        item = self._take_frame() if self._batch is None else self._take_batch(self._batch)
        if item is None:
            self._has_ended = True
            self.close()
        return cast("Item | None", item)

    def _take_frame(self) -> Frame | None:
        frame = self._native.next()
        return None if frame is None else Frame(frame)

    def _take_batch(self, count: int) -> Batch | None:
        frames = self._waiting
        while len(frames) < count and (frame := self._native.next()) is not None:
            if frames and frame.shape != frames[0].shape:
                self._waiting = [frame]
                return Batch(frames)
            frames.append(frame)
        self._waiting = []
        return Batch(frames) if frames else None


@overload
def open(input: Name, pipeline: str = "", *, batch: None = None, **options: Unpack[ReaderOptions]) -> Reader[Frame]: ...
@overload
def open(input: Name, pipeline: str = "", *, batch: int, **options: Unpack[ReaderOptions]) -> Reader[Batch]: ...
def open(
    input: Name, pipeline: str = "", *, batch: int | None = None, **options: Unpack[ReaderOptions]
) -> Reader[Frame] | Reader[Batch]:
    """Opens a file, camera or stream, to iterate over its frames in order.

    Args:
        input: As for `framelane process`: a video, a still, `frames/%06d.jpg`, `camera:0`, a URL or `-`.
        pipeline: Stages, such as `"clahe,hog=threshold=0.5"`. Without it or `preset`, frames come as they are.
        batch: Gives a `Batch` of that many frames at a time. One is shorter at the end, or where the size changes.
        options: Those of `framelane process`, with `_` for `-`, such as `preset="people"`, `start=10`,
            `backend="cpu"` or `set={"hog.threshold": 0.5}`. A flag takes `True`, and a repeated option a list.
            `output=` gets the chain's picture, without what you draw on it; use a `Writer` for that.

    Raises:
        UsageError: The chain or an option is wrong.
        Error: The input does not open. Iterating raises it too, if reading breaks off.
    """
    if isinstance(input, int):
        raise TypeError(f"an input is a name; for a camera, open 'camera:{input}'")
    if batch is not None and operator.index(batch) < 1:
        raise UsageError(f"batch must be at least 1, got {batch}")
    return Reader(arguments_of("Reader", options, input=text_of(input), pipeline=pipeline), batch)
