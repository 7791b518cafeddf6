import os
from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from framelane._values import Frame

__version__: str

class _Lender(Protocol):
    def __dlpack_device__(self) -> Any: ...

_Array: TypeAlias = _Lender | memoryview
_Path: TypeAlias = str | os.PathLike[str]

class Error(Exception): ...
class UsageError(Error): ...

class DeviceArray:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def device(self) -> str: ...
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

# The text decides whether a result is an array, a DeviceArray, bytes or a dict, so its type is Any.
class Pipeline:
    def __init__(
        self, text: str, *, device: str = "auto", threads: int = 0, outputs: Sequence[str] | None = None
    ) -> None: ...
    def __call__(
        self,
        picture: _Array,
        *,
        format: str | None = None,
        layout: Literal["hwc", "chw"] = "hwc",
        matrix: Literal[601, 709, 2020] | None = None,
        range: Literal["full", "limited"] | None = None,
        out: _Array | dict[str, Any] | None = None,
    ) -> Any: ...
    def batch(
        self,
        pictures: _Array | list[Any] | tuple[_Array, ...],
        *,
        format: str | None = None,
        layout: Literal["hwc", "chw"] = "hwc",
        matrix: Literal[601, 709, 2020] | None = None,
        range: Literal["full", "limited"] | None = None,
        out: _Array | dict[str, Any] | None = None,
    ) -> Any: ...
    def set(self, setting: str, value: object) -> None: ...
    def reset(self) -> None: ...
    @property
    def text(self) -> str: ...

# The rest serves the Python half of the package.
class FrameType:
    @property
    def format(self) -> str: ...

class Input:
    def __init__(
        self,
        path: _Path,
        format: str | None,
        size: str | None,
        stride: int,
        fps: str | None,
        live: bool,
        controls: Sequence[str],
    ) -> None: ...

class Selection:
    def __init__(self, start: str, frames: int | None, every: int, loop: bool) -> None: ...

class Reader:
    def __init__(
        self,
        input: Input,
        pipeline: str,
        selection: Selection,
        indices: Sequence[int] | None,
        device: str,
        threads: int,
        outputs: Sequence[str] | None,
    ) -> None: ...
    def info(self) -> dict[str, Any]: ...
    def next(self) -> Frame | None: ...
    def stack(self) -> Any: ...
    def notes(self) -> list[str]: ...
    def close(self) -> None: ...

class Job:
    def __init__(
        self,
        input: Input,
        pipeline: str,
        outputs: Sequence[_Path],
        selection: Selection,
        device: str,
        threads: int,
        overwrite: bool,
        segment: str | None,
        when: str | None,
        before: str,
        after: str,
    ) -> None: ...
    def run(self) -> str: ...
