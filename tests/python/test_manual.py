"""The manual's commands run, its links lead somewhere, and what it says of OpenCV and of the folders is true."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from support import make_clip, noise

import framelane as fl

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CAMERAS = ("/dev/video", "aravis:", "rtsp://")


def blocks(language):
    for page in PAGES:
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S):
            yield page.name, block


def commands():
    """Each as its words, up to a pipe. A line that is indented carries on the one before."""
    for page, block in blocks("sh"):
        for line in re.split(r"\n(?! )", block.replace("\\\n", "")):
            words = shlex.split(line, comments=True)
            # doctor looks for cameras on the network, so its own tests run it in a namespace.
            if words[:1] == ["framelane"] and words[1] != "doctor":
                yield pytest.param(words[1 : [*words, "|"].index("|")], id=f"{page}: {' '.join(words[1:3])}")


def with_stand_ins(words):
    """The test scene for a camera, nothing for a window or a server, and a few frames for an endless input."""
    words = list(words)
    for i, word in enumerate(words):
        if i == 1 and word.startswith(CAMERAS):
            words[i] = "test:"
        elif words[i - 1] == "-o":
            words[i] = re.sub(r"(window|http://.*|rtsp://.*)$", "null", word)
        elif words[i - 1] == "--device":
            words[i] = "auto" if words[0] == "run" else word
    while "--control" in words:
        del words[words.index("--control") : words.index("--control") + 2]
    return words + ["--frames", "3"] * ("test:" in words and "--frames" not in words)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    make_clip(folder / "clip.mp4", frames=330)
    for name in ("clip.mov", "drive.mp4", "hall.avi", "road.mp4"):
        make_clip(folder / name, frames=3)
    for name in ("photo.jpg", "holiday/a.jpg", "shots/day1/a.png", "frames/00000.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / name), noise(64, 96, 3))
    for name in ("sensor.raw", "test.RAW"):
        (noise(1080, 1920, dtype=np.uint16) >> 6).tofile(folder / name)
    return folder


def lay_out(inputs, text, folder):
    for path in inputs.iterdir():
        if path.name in text:
            (folder / path.name).symlink_to(path)


@pytest.mark.parametrize("words", list(commands()))
def test_a_command_runs(words, inputs, tmp_path):
    lay_out(inputs, " ".join(words[1:2]), tmp_path)
    program = Path(os.environ["FRAMELANE_BUILD"]) / "framelane"
    outcome = subprocess.run([program, *with_stand_ins(words)], cwd=tmp_path, capture_output=True, timeout=200)
    assert outcome.returncode == 0, outcome.stderr.decode()


# Ray's own tests run its block, on a cluster of their own.
@pytest.mark.parametrize("code", [pytest.param(code, id=page) for page, code in blocks("python") if ".ray" not in code])
def test_python_runs(code, inputs, tmp_path, monkeypatch):
    lay_out(inputs, code, tmp_path)
    monkeypatch.chdir(tmp_path)
    given = {"fl": fl, "np": np, "torch": torch, "bgr": noise(64, 96, 3), "tensor": torch.from_numpy(noise(64, 96, 3))}
    names = dict(given)
    exec(code.replace('"cuda"', '"cpu"'), names)
    assert any(isinstance(names[name], np.ndarray | torch.Tensor) for name in names.keys() - given.keys())


def table_rows(page, pattern):
    rows = re.findall(pattern, (ROOT / "docs" / page).read_text(), re.M)
    assert len(rows) > 10
    return rows


@pytest.mark.parametrize(("call", "step", "most"), table_rows("moving.md", r"^\| `(.*?)` \| `(.*?)` \| (\d) \|"))
def test_a_step_is_as_close_to_opencv_as_is_said(call, step, most):
    pictures = {"rgb": noise(64, 96, 3), "grey": cv2.blur(noise(64, 96), (3, 3))}
    expected = eval(call, vars(cv2) | pictures)
    result = fl.Pipeline(step)(pictures["rgb" if "rgb" in call else "grey"])
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert np.abs(result.astype(int) - expected).max() <= int(most)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_a_folder_includes_only_those_above_it():
    rows = table_rows("architecture.md", r"^\| (`(?:include|src|apps)/.*?) \|")
    ranks = {ROOT / folder: rank for rank, row in enumerate(rows) for folder in re.findall("`(.*?)`", row)}

    def rank_of(path):
        return next(ranks[folder] for folder in path.parents if folder in ranks)

    for folder in ("include", "src", "apps", "python"):
        for path in (ROOT / folder).rglob("*.[ch]pp"):
            for name in re.findall(r'^#include "(\w+/.*\.hpp)"', path.read_text(), re.M):
                is_public = name.startswith("framelane/")
                assert is_public or folder == "src", f"{path} includes {name}"
                assert is_public or rank_of(ROOT / "src" / name) <= rank_of(path), f"{path} includes {name}"
