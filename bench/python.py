"""Times the Python module beside cv2, and on a GPU beside the C++ call. docs/python.md has the method."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

import framelane as fl

Picture = NDArray[np.uint8]
Step = Callable[[Picture], Any]
COMMAND = os.environ.get("FRAMELANE", "framelane")


def opencv_camera(width: int, height: int) -> Step:
    rgb, large = np.empty((height, width, 3), np.uint8), np.empty((2 * height, 2 * width, 3), np.uint8)
    yuv = np.empty((3 * height, 2 * width), np.uint8)

    def step(mosaic: Picture) -> Any:
        cv2.cvtColor(mosaic, cv2.COLOR_BayerBG2RGB, rgb)
        cv2.resize(rgb, (2 * width, 2 * height), large)
        return cv2.cvtColor(large, cv2.COLOR_RGB2YUV_I420, yuv)

    return step


def opencv_sobel(width: int, height: int) -> Step:
    across, down = np.empty((2, height, width), np.int16)
    edges, more = np.empty((2, height, width), np.uint8)

    def step(grey: Picture) -> Any:
        cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 1, 0, across), edges)
        cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 0, 1, down), more)
        return cv2.add(edges, more, edges)

    return step


def opencv_motion(width: int, height: int) -> Step:
    *greys, mask, spare = np.zeros((4, height, width), np.uint8)
    box = np.ones((5, 5), np.uint8)

    def step(rgb: Picture) -> Any:
        greys.reverse()
        cv2.absdiff(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY, greys[0]), greys[1], mask)
        cv2.threshold(mask, 25, 255, cv2.THRESH_BINARY, mask)
        return cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, box, spare), cv2.MORPH_CLOSE, box, mask)

    return step


@dataclass(frozen=True)
class Chain:
    name: str
    format: str
    text: str
    opencv: Callable[[int, int], Step]
    tolerance: float
    """Of the mean difference from cv2's first plane. Its demosaicking is another, and its grey rounds otherwise."""

    def pipeline(self, width: int, height: int, threads: int = 0) -> fl.Pipeline:
        return fl.Pipeline(self.text.format(double=f"{2 * width}x{2 * height}"), threads=threads)

    def scene(self, width: int, height: int) -> list[Picture]:
        frames = fl.read("test:", "", format=self.format, size="1920x1080", frames=8, every=5)
        return [frame.value[-height:, -width:].copy() for frame in frames]


CHAINS = [
    Chain("camera", "bayer_rggb8", "debayer | resize {double} | convert nv12 matrix=601", opencv_camera, 3),
    Chain("Sobel", "gray", "sobel", opencv_sobel, 0),
    Chain("motion", "rgb24", "gray | diff | threshold 25 | open 5 | close 5", opencv_motion, 1),
]


def medians(ways: Sequence[Callable[[], object]], turns: int, calls: int) -> list[float]:
    """Seconds a call. The ways take turns, so that a busy machine slows them alike. The first turn is not counted."""
    times: list[list[float]] = [[] for _ in ways]
    for _ in range(1 + turns):
        for way, own in zip(ways, times, strict=True):
            for _ in range(calls):
                began = time.perf_counter()
                way()
                own.append(time.perf_counter() - began)
    return [statistics.median(own[calls:]) for own in times]


def time_chain(chain: Chain, width: int, height: int, threads: int) -> None:
    cv2.setNumThreads(threads)
    pipeline, peer = chain.pipeline(width, height, threads), chain.opencv(width, height)
    scene = chain.scene(width, height)
    for picture in scene:
        result, expected = pipeline(picture, format=chain.format), peer(picture)
    luma = slice(2 * height)
    if (difference := cv2.absdiff(result[luma], expected[luma]).mean()) > chain.tolerance:
        raise SystemExit(f"the {chain.name} chain differs from cv2's by {difference:.2f} on average")

    frames = itertools.cycle(scene)
    ways = [lambda: pipeline(next(frames), format=chain.format), lambda: peer(next(frames))]
    ours, theirs = medians(ways, turns=20, calls=len(scene) if width > 64 else 200)
    print(
        f"| {chain.name} | {width}x{height} | {threads} | {ours * 1e6:,.1f} | {theirs * 1e6:,.1f}",
        f"| {theirs / ours:.1f}x |",
    )


def time_chains() -> None:
    print("\n| Chain | Input | Threads | framelane, us | cv2, us | Ratio |\n|---|---|---|---|---|---|")
    for (width, height), chain in itertools.product([(1920, 1080), (64, 64)], CHAINS):
        for threads in sorted({1, len(os.sched_getaffinity(0))}):
            time_chain(chain, width, height, threads)


def time_call(chain: Chain) -> None:
    pipeline = chain.pipeline(1920, 1080)
    picture = chain.scene(1920, 1080)[0]
    tensor, stream = torch.from_numpy(picture).cuda(), torch.cuda.current_stream()
    if not np.array_equal(
        pipeline(tensor, format=chain.format), chain.pipeline(1920, 1080)(picture, format=chain.format)
    ):
        raise SystemExit(f"the {chain.name} chain differs between the GPU and the CPU")

    [ours] = medians([lambda: (pipeline(tensor, format=chain.format), stream.synchronize())], turns=10, calls=200)
    scene = ["test:", pipeline.text, "--format", chain.format, "--size", "1920x1080"]
    theirs = json.loads(subprocess.check_output([COMMAND, "bench", *scene, "--device", "cuda", "--json"]))["call_us"]
    print(f"| {chain.name} | {ours * 1e6:.1f} | {theirs:.1f} | {ours * 1e6 - theirs:+.1f} |")


def time_calls() -> None:
    print("\n| Call and wait, 1080p | Python, us | C++, us | Difference |\n|---|---|---|---|")
    for chain in CHAINS:
        time_call(chain)


def make_video(path: Path, size: str, frames: int) -> Path:
    fl.run("test:", "h264", outputs=[path], size=size, frames=frames, device="cpu")
    return path


def read_with_framelane(path: Path, device: str) -> list[torch.Tensor]:
    return [torch.from_dlpack(frame)[0, 0].clone() for frame in fl.read(path, "convert bgr24", device=device)]


def read_with_opencv(path: Path, device: str) -> list[torch.Tensor]:
    capture, corners = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        corners.append(torch.from_numpy(frame).to(device)[0, 0].clone())
    return corners


def time_videos(name: str, paths: Sequence[Path], device: str) -> None:
    """Each frame's first pixel is kept, which shows that it arrived and was the right one."""
    pixels: dict[object, torch.Tensor] = {}

    def read_all(read: Callable[[Path, str], list[torch.Tensor]]) -> None:
        pixels[read] = torch.stack([pixel for path in paths for pixel in read(path, device)]).cpu().float()

    ours, theirs = medians(
        [lambda: read_all(read_with_framelane), lambda: read_all(read_with_opencv)], turns=3, calls=1
    )
    first, second = pixels.values()
    if first.shape != second.shape or (first - second).abs().mean() > 8:
        raise SystemExit(f"the frames of {name} differ from cv2's")
    print(f"| {name} | {device} | {len(first) / ours:,.0f} | {len(first) / theirs:,.0f} | {theirs / ours:.1f}x |")


def time_reading(video: Path | None, clips: int) -> None:
    print("\n| Into PyTorch | Device | framelane, fps | cv2, fps | Ratio |\n|---|---|---|---|---|")
    cv2.setNumThreads(-1)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        time_videos("One long video", [video or make_video(folder / "long.mp4", "1920x1080", 600)], device)
        sizes = ["320x240", "456x256", "640x360", "854x480", "1280x720"]
        short = [make_video(folder / f"{size}.mp4", size, 30) for size in sizes]
        time_videos(f"{clips} clips of 30 frames", list(itertools.islice(itertools.cycle(short), clips)), device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["chains", "calls", "reading"], help="calls need a GPU")
    parser.add_argument("--video", type=Path, help="the long one; otherwise 600 frames of the test scene at 1080p")
    parser.add_argument("--clips", type=int, default=500, help="how many short ones are read")
    arguments = parser.parse_args()
    print(f"framelane {fl.__version__}, OpenCV {cv2.__version__}, PyTorch {torch.__version__}")
    if arguments.only in (None, "chains"):
        time_chains()
    if arguments.only == "calls" or (arguments.only is None and torch.cuda.is_available()):
        time_calls()
    if arguments.only in (None, "reading"):
        time_reading(arguments.video, arguments.clips)


if __name__ == "__main__":
    main()
