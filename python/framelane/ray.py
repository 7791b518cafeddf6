"""Many files on many machines, with Ray Data. Every node must see the files under the same paths."""

import hashlib
import os
import shutil
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import ray.data

import framelane as fl

Row = dict[str, Any]
Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def read(
    inputs: Inputs, pipeline: str = "convert rgb24", *, remote: dict[str, Any] | None = None, **options: Any
) -> ray.data.Dataset:
    """A row of `path`, `index`, `time`, `value` and `error` for each frame of a folder's files, or of a list of them.

    Named outputs are columns in place of `value`. A file that fails ends with a row of only its path and the error.
    `options` are those of `framelane.read`, and `remote` is for `Dataset.flat_map`, such as `{"num_gpus": 0.25}`.
    """
    fl.Pipeline(pipeline)  # A mistake in it is no file's fault.
    return _one_task_each(_list(inputs)).flat_map(_read_file, fn_args=(pipeline, options), **(remote or {}))


def run(
    inputs: Inputs,
    pipeline: str,
    folder: str | os.PathLike[str],
    outputs: Sequence[str],
    *,
    remote: dict[str, Any] | None = None,
    **options: Any,
) -> ray.data.Dataset:
    """Runs each file into `folder/NAME/`, where NAME is the file's, and gives rows of `path`, `status` and `error`.

    The outputs are `[@NAME=]PATH` within that folder, which appears only when all of them are complete. The status is
    `done`, `failed`, or `skipped` if it was there already. `options` are those of `framelane.run`, and `remote` is for
    `Dataset.map`. As with any dataset, nothing happens until the rows are asked for.
    """
    fl.Pipeline(pipeline)
    if isinstance(outputs, str):
        raise TypeError("outputs must be a list")
    for _, path in map(_split, outputs):
        if os.path.isabs(path) or ".." in Path(path).parts:
            raise fl.UsageError(f"the output {path} must lie within each file's own folder")
    paths = _list(inputs)
    [(name, count)] = Counter(path.name for path in paths).most_common(1)
    if count > 1:
        raise fl.UsageError(f"{count} inputs are named {name}, and would share one folder")
    arguments = (pipeline, Path(folder).absolute(), outputs, options)
    return _one_task_each(paths).map(_run_file, fn_args=arguments, **(remote or {}))


def _list(inputs: Inputs) -> list[Path]:
    if isinstance(inputs, str | os.PathLike):
        inputs = sorted(path for path in Path(inputs).iterdir() if path.is_file() and not path.name.startswith("."))
    paths = [os.fspath(path) for path in inputs]
    if any("://" in path for path in paths):
        raise fl.UsageError("the inputs must be files, and one is an address")
    if not paths:
        raise fl.UsageError("there are no input files")
    return [Path(path).absolute() for path in paths]


def _one_task_each(paths: list[Path]) -> ray.data.Dataset:
    return ray.data.from_items([{"path": str(path)} for path in paths], override_num_blocks=len(paths))


def _split(output: str) -> tuple[str, str]:
    """Into `@NAME=`, or nothing, and the path."""
    cut = output.find("=") + 1 if output.startswith("@") else 0
    return output[:cut], output[cut:]


def _read_file(row: Row, pipeline: str, options: dict[str, Any]) -> Iterator[Row]:
    try:
        for frame in fl.read(row["path"], pipeline, **options):
            values = frame.value if isinstance(frame.value, dict) else {"value": frame.value}
            columns = {name: _for_arrow(value) for name, value in values.items()}
            yield columns | row | {"index": frame.index, "time": frame.time, "error": None}
    except fl.Error as error:
        yield dict.fromkeys([*(options.get("outputs") or ["value"]), "index", "time"]) | row | {"error": str(error)}


def _for_arrow(value: Any) -> Any:
    if isinstance(value, bytes):
        return value
    names = value.dtype.names
    return [dict(zip(names, record, strict=True)) for record in value.tolist()] if names else np.asarray(value)


def _run_file(row: Row, pipeline: str, folder: Path, outputs: Sequence[str], options: dict[str, Any]) -> Row:
    finished = folder / Path(row["path"]).name
    if finished.is_dir():
        return row | {"status": "skipped", "error": None}
    # Each attempt has a folder of its own, since a worker that Ray has given up on may still be writing.
    # The file's name is not in it, because an output's path would take a `{name}` there for a mark.
    attempts = f".partial-{hashlib.sha256(os.fsencode(finished.name)).hexdigest()[:16]}"
    for abandoned in folder.glob(f"{attempts}-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    partial = folder / f"{attempts}-{uuid.uuid4().hex}"
    escaped = str(partial).replace("%", "%%")
    try:
        partial.mkdir(parents=True)
        fl.run(
            row["path"], pipeline, outputs=[f"{name}{escaped}/{path}" for name, path in map(_split, outputs)], **options
        )
        partial.rename(finished)
    except (fl.Error, OSError) as error:
        return row | {"status": "failed", "error": str(error)}
    return row | {"status": "done", "error": None}
