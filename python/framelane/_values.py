"""The results that are more than an array or bytes. The compiled module makes them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

import framelane

if TYPE_CHECKING:
    from framelane._core import FrameType

_FIELDS = {
    "blobs": [("x", "i4"), ("y", "i4"), ("width", "i4"), ("height", "i4"), ("area", "i4"), ("cx", "f8"), ("cy", "f8")],
    "corners": [("x", "f4"), ("y", "f4"), ("score", "f4")],
    "tracks": [("id", "i8"), ("x", "f4"), ("y", "f4"), ("age", "i4")],
}
# As C++ lays them out, and without the padding, whose bytes are undefined.
_RECORDS = {kind: (np.dtype(fields, align=True), np.dtype(fields)) for kind, fields in _FIELDS.items()}


class Motion(NamedTuple):
    """Maps the previous frame to this one: a turn and a zoom about the centre, and then a shift."""

    dx: float
    dy: float
    angle: float
    """Clockwise degrees."""
    scale: float
    inliers: int


class Tracks(np.ndarray[tuple[int], np.dtype[np.void]]):
    """Records of `id`, `x`, `y` and `age`, the oldest first."""

    motion: Motion | None
    """None on the first frame, and where too few tracks agree."""

    def __array_finalize__(self, source: object) -> None:
        self.motion = getattr(source, "motion", None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_motion, (np.asarray(self), self.motion)


def _with_motion(records: NDArray[Any], motion: Motion | None) -> Tracks:
    tracks = records.view(Tracks)
    tracks.motion = motion
    return tracks


def make_list(kind: str, data: bytes, motion: tuple[float, float, float, float, int] | None = None) -> NDArray[Any]:
    padded, packed = _RECORDS[kind]
    records = np.frombuffer(data, padded).astype(packed)
    return _with_motion(records, Motion(*motion) if motion else None) if kind == "tracks" else records


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A reader's result for one frame. `np.asarray`, `torch.from_dlpack` and a pipeline take it as it is."""

    value: Any = field(repr=False)
    """What a call of the pipeline would give: an array, bytes, or a dict of them."""
    index: int
    time: float
    """Seconds, from the input's own timestamps."""
    _type: FrameType | None = field(repr=False)

    @property
    def format(self) -> str | None:
        """Such as `rgb24`. None unless the value is one picture."""
        return self._type.format if self._type else None

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        # NumPy 1 neither passes nor takes `copy`.
        return np.asarray(self._array(), dtype) if copy is None else np.asarray(self._array(), dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self._array().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        device: tuple[int, int] = self._array().__dlpack_device__()
        return device

    def _array(self) -> Any:
        if isinstance(self.value, bytes | dict):
            raise framelane.UsageError(f"the frame is no array: its value is of type {type(self.value).__name__}")
        return self.value

    def _repr_jpeg_(self) -> bytes | None:
        if isinstance(self.value, bytes):
            return self.value
        return show(self).jpeg if self._type and self.value.dtype.kind == "u" else None


@dataclass(frozen=True)
class Shown:
    """A picture as a notebook shows it."""

    jpeg: bytes = field(repr=False)

    def _repr_jpeg_(self) -> bytes:
        return self.jpeg


def show(picture: Any, *, format: str | None = None, layout: Literal["hwc", "chw"] = "hwc") -> Shown:
    """What a notebook shows as a picture, of anything that a pipeline takes."""
    return Shown(framelane.Pipeline("jpeg quality=95 sampling=444")(picture, format=format, layout=layout))
