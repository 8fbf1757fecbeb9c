"""Frames, batches, and their images."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from framelane._detections import Detection, Row, rows_of
from framelane._errors import UsageError
from framelane._load import native

_HOST = 1  # DLPack's numbers for kinds of device.
_GPUS = (2, 13)


class _Stack:
    """The images of one frame or batch. They are made together, when the first is asked for."""

    def __init__(self, frames: list[native.Frame]) -> None:
        self.frames = frames
        self.is_shared = False  # Whether a caller has had the chance to change the pixels.
        self._images: native.Images | None = None
        self._lock = threading.Lock()

    def image(self, index: int | None) -> "Image":
        with self._lock:
            if self._images is None:
                self._images = native.Images(self.frames)
        if self.frames[0].gpu is not None:
            return GpuImage(self, self._images, index)
        self.is_shared = True
        return np.asarray(self._images.view(index))


class GpuImage:
    """Pixels in a GPU's memory, for `torch.from_dlpack` and its like. They are ready for any stream.

    `np.array(image)` copies them to the host. So does `np.asarray(image)`, whose copy is read-only, because a change
    to it would not reach the frame.
    """

    dtype = np.dtype(np.uint8)

    def __init__(self, stack: _Stack, images: native.Images, index: int | None) -> None:
        self._stack = stack
        self._images = images
        self._index = index

    @property
    def shape(self) -> tuple[int, ...]:
        """Height, width and channels, after the count if it is a batch's."""
        each = self._stack.frames[0].shape
        return (len(self._stack.frames), *each) if self._index is None else each

    def __dlpack_device__(self) -> tuple[int, int]:
        return _GPUS[0], self._stack.frames[0].gpu or 0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and dl_device[0] == _HOST and copy is not False:
            return self.__array__(copy=copy).__dlpack__(max_version=max_version)
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("the image is shared only where it is; copy it after that, or to the host")
        self._stack.is_shared = True
        return self._images.view(self._index).__dlpack__(max_version=max_version)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the image is on the GPU, so NumPy can only have a copy")
        host = np.empty(self.shape, np.uint8)
        self._images.download(self._index, host, self._stack.is_shared)
        host.flags.writeable = bool(copy)
        return np.asarray(host, dtype)

    def __repr__(self) -> str:
        return f"<framelane.GpuImage {'x'.join(map(str, self.shape))} on GPU {self.__dlpack_device__()[1]}>"


Image: TypeAlias = NDArray[np.uint8] | GpuImage


class Frame:
    """A frame that has been through a chain. It stays valid for as long as it is kept."""

    __slots__ = ("_index", "_native", "_results", "_stack")

    def __init__(self, frame: native.Frame, stack: _Stack | None = None, index: int = 0) -> None:
        self._native = frame
        self._stack = stack or _Stack([frame])
        self._index = index
        self._results: dict[str, Any] | None = None

    @property
    def number(self) -> int:
        """Counted from 0, at the first frame of the whole input."""
        return self._native.number

    @property
    def time(self) -> float:
        """Seconds after that first frame, as in `results`."""
        return float(self.results["time"])

    @property
    def results(self) -> dict[str, Any]:
        """The frame's line of JSON Lines."""
        if self._results is None:
            self._results = json.loads(self._native.json())
        return self._results

    @property
    def detections(self) -> list[Detection]:
        """The same list as `results["detections"]`. What you change in it, a `Chain` or `Writer` sees too."""
        detections: list[Detection] = self.results["detections"]
        return detections

    @detections.setter
    def detections(self, detections: Iterable[Detection]) -> None:
        self.results["detections"] = list(detections)

    @property
    def events(self) -> list[dict[str, Any]]:
        """What happened at lines and in zones at this frame, as `--events` writes it."""
        return [json.loads(event) for event in self._native.events()]

    def _changed_rows(self) -> list[Row] | None:
        if self._results is None:
            return None
        rows = rows_of(self.detections, ())
        return None if rows == rows_of(json.loads(self._native.json())["detections"], ()) else rows

    @property
    def image(self) -> Image:
        """The picture after the chain, as height x width x 3 (RGB) or x 1 of uint8, without any boxes drawn.

        It is a NumPy array on the CPU backend, and a `GpuImage` on a GPU. It is made when it is first asked for. What
        you change in it, a `Chain` or `Writer` that gets the frame sees too.
        """
        return self._stack.image(self._index)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a frame cannot leave its process; pass on its results and np.array(frame.image)")

    def __repr__(self) -> str:
        return f"<framelane.Frame {self.number} at {self.time:g} s with {len(self.detections)} detections>"


class Batch(Sequence[Frame]):
    """Frames of one size that follow each other."""

    def __init__(self, frames: list[native.Frame]) -> None:
        self._stack = _Stack(frames)
        self._frames = [Frame(frame, self._stack, index) for index, frame in enumerate(frames)]

    @property
    def image(self) -> Image:
        """All the frames' images as one array of count x height x width x channels, which they are views of."""
        return self._stack.image(None)

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[Frame]:
        return iter(self._frames)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> list[Frame]: ...
    def __getitem__(self, index: int | slice) -> Frame | list[Frame]:
        return self._frames[index]

    def __repr__(self) -> str:
        return f"<framelane.Batch of frames {self[0].number} to {self[-1].number}>"


def gpu_of(array: Any) -> int | None:
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"expected a frame, or an array such as NumPy's or PyTorch's, got {type(array).__name__}")
    kind, number = array.__dlpack_device__()
    return int(number) if kind in _GPUS else None


def tensor_of(array: Any, stream_on: Callable[[int], int]) -> tuple[object, bool]:
    """What the native module reads, and whether streams that nobody knows of may still be writing it."""
    gpu = gpu_of(array)
    if isinstance(array, GpuImage):
        return array._images.view(array._index), array._stack.is_shared
    if isinstance(array, np.ndarray) and array.dtype != np.uint8:
        raise UsageError(f"an image must be of uint8, with levels from 0 to 255, got {array.dtype}")
    return (array if gpu is None else array.__dlpack__(stream=stream_on(gpu))), False
