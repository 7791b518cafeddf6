"""Reading, probing and running files, cameras and streams."""

import json
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, SupportsIndex, TypedDict, Unpack

from framelane import _core
from framelane._values import Frame

Path = str | os.PathLike[str]


class InputOptions(TypedDict, total=False):
    """The command's options of the same names."""

    start: int | str
    """A frame's index, or a time such as `"12.5s"`."""
    frames: int | None
    every: int
    loop: bool
    live: bool
    format: str | None
    size: str | tuple[int, int] | None
    """`"1920x1080"` or `(1920, 1080)`."""
    stride: int
    fps: float | str | None
    controls: Mapping[str, object]
    """A camera's settings, in order. None presses a button."""


def _describe(
    path: Path,
    *,
    start: int | str = 0,
    frames: int | None = None,
    every: int = 1,
    loop: bool = False,
    live: bool = False,
    format: str | None = None,
    size: str | tuple[int, int] | None = None,
    stride: int = 0,
    fps: float | str | None = None,
    controls: Mapping[str, object] | None = None,
    **unknown: object,
) -> tuple[_core.Input, _core.Selection]:
    if unknown:
        raise TypeError(f"there is no option {next(iter(unknown))!r}")
    if size is not None and not isinstance(size, str):
        size = "x".join(map(str, size))
    settings = [name if value is None else f"{name}={value}" for name, value in (controls or {}).items()]
    source = _core.Input(path, format, size, stride, None if fps is None else str(fps), live, settings)
    return source, _core.Selection(str(start), frames, every, loop)


@dataclass(frozen=True)
class Info:
    """What an input holds. The size and format are those of the first frame, upright."""

    kind: str
    """Such as `h264`."""
    width: int
    height: int
    format: str
    frames: int | None
    """The container's estimate. A camera or a pipe has none."""
    fps: float
    aspect: float
    """A pixel's width over its height."""
    has_audio: bool
    is_live: bool


class Reader:
    """The frames that `read` gives. It closes at their end, and when it is no longer referred to."""

    def __init__(self, reader: _core.Reader) -> None:
        self._reader = reader
        self.info = Info(**reader.info())
        """Of the input, before the pipeline. Its `frames` and `fps` are those of the selection."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        frame = self._reader.next()
        if frame is None:
            raise StopIteration
        return frame

    def stack(self) -> Any:
        """All the frames that are left, as `Pipeline.batch` would give them."""
        return self._reader.stack()

    @property
    def notes(self) -> list[str]:
        """What the command would have told the user so far, such as why a video is decoded in software."""
        return self._reader.notes()

    def close(self) -> None:
        """Ends the frames, also for another thread that is waiting for one."""
        self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read(
    path: Path,
    pipeline: str = "convert rgb24",
    *,
    indices: Iterable[SupportsIndex] | None = None,
    outputs: Sequence[str] | None = None,
    device: str = "auto",
    threads: int = 0,
    **options: Unpack[InputOptions],
) -> Reader:
    """The frames of any input that the command takes, through a pipeline. A live input gives its newest frame.

    `indices` picks frames of a file, in rising order. With `device="cuda"` the results stay on the GPU.
    """
    source, selection = _describe(path, **options)
    chosen = None if indices is None else [operator.index(index) for index in indices]
    return Reader(_core.Reader(source, pipeline, selection, chosen, device, threads, outputs))


def probe(path: Path, **options: Unpack[InputOptions]) -> Info:
    """What an input holds, for which its first frame is decoded."""
    with read(path, "", **options) as reader:
        return reader.info


def run(
    path: Path,
    pipeline: str = "",
    *,
    outputs: Sequence[Path] = (),
    overwrite: bool = False,
    segment: str | None = None,
    when: str | None = None,
    before: str = "0s",
    after: str = "0s",
    device: str = "auto",
    threads: int = 0,
    **options: Unpack[InputOptions],
) -> dict[str, Any]:
    """Does what `framelane run` does, and returns what its `--report` would write. An output is `[@NAME=]PATH`."""
    source, selection = _describe(path, **options)
    if isinstance(outputs, str | os.PathLike):
        raise TypeError("outputs must be a list")
    job = _core.Job(source, pipeline, outputs, selection, device, threads, overwrite, segment, when, before, after)
    report: dict[str, Any] = json.loads(job.run())
    return report
