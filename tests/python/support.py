"""Pictures, videos and processes for the tests. The oracles are cv2, NumPy and the ffmpeg command."""

import subprocess
import sys
import textwrap

import cv2
import numpy as np

MOTION = "gray | diff | threshold 25 | open 5"


def noise(*shape, seed=0, dtype=np.uint8):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def moving_square(count=4):
    """Grey RGB frames, which every way of weighing the channels turns into the same grey."""
    frames = np.zeros((count, 48, 80, 3), np.uint8)
    for i, frame in enumerate(frames):
        frame[10:30, 10 * i : 10 * i + 20] = 60 + 10 * i
    return frames


def motion_masks(frames, level=25):
    grey = [frame[..., 0] for frame in frames]
    changes = [cv2.absdiff(now, before) for now, before in zip(grey, grey[:1] + grey, strict=False)]
    masks = [cv2.threshold(change, level, 255, cv2.THRESH_BINARY)[1] for change in changes]
    return np.stack([cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5))) for mask in masks])


def eroded(picture):
    return cv2.erode(np.ascontiguousarray(picture), np.ones((3, 3)))


def same(actual, expected):
    """Shape and type of number included."""
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, stdout=-1).stdout


def make_clip(path, frames=30, size="96x64", scene="testsrc2", options=()):
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        f"{scene}=s={size}:r=25",
        "-frames:v",
        frames,
        "-g",
        10,
        "-pix_fmt",
        "yuv420p",
        *options,
        path,
    )
    return path


def decoded(path, shape):
    """All frames, each of this shape, in the format that the decoder gives."""
    return np.frombuffer(ffmpeg("-i", path, "-f", "rawvideo", "-"), np.uint8).reshape(-1, *shape)


def python(script, *arguments, **options):
    """The output of a script that must succeed in a fresh interpreter, and say nothing else."""
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert (outcome.returncode, outcome.stderr) == (0, "")
    return outcome.stdout.strip()
