"""Takes cases of the sweep through C++, the Python module and the command. docs/performance.md has the method."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import framelane as fl

COMMAND = os.environ.get("FRAMELANE", "framelane")
SWEEP = os.environ.get("FRAMELANE_BENCH", "framelane_bench")
PAST_ANY_CACHE = 128 << 20
SECONDS_A_WAY = 0.15


@dataclass(frozen=True)
class Case:
    size: str
    format: str
    pipeline: str

    def command(self, verb: str, source: Path, *options: str) -> str:
        described = ["--size", self.size, "--format", self.format, "--device", "cpu", "--threads", "1"]
        words = [COMMAND, verb, str(source), self.pipeline, *described, *options]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def in_python(case: Case, frames: list[np.ndarray], calls: int) -> tuple[float, bytes]:
    """The median of a call that returns a new array, and the last one's bytes."""
    pipeline = fl.Pipeline(case.pipeline, threads=1)
    copies = [frame.copy() for frame in frames * (PAST_ANY_CACHE // 4 // frames[0].nbytes + 1)]
    times = []
    for frame in itertools.islice(itertools.cycle(copies), calls):
        began = time.perf_counter()
        result = pipeline(frame, format=case.format)
        times.append(1e6 * (time.perf_counter() - began))
    return statistics.median(times), result.tobytes()


def measure(case: Case, folder: Path) -> tuple[float, float, float, float]:
    """Microseconds a frame: in C++, in Python, in the command's passes, and in the whole command."""
    source, results, report = folder / "in.raw", folder / "out.raw", folder / "report.json"
    frames = [np.array(frame) for frame in fl.read("test:", "", format=case.format, size=case.size, frames=2)]
    source.write_bytes(b"".join(frame.tobytes() for frame in frames))
    in_cpp = json.loads(case.command("bench", source, "--json"))["frame_us"]
    calls = 2 * max(4, round(1e6 * SECONDS_A_WAY / in_cpp / 2))
    python_us, last = in_python(case, frames, calls)
    case.command("run", source, "-o", str(results), "--overwrite")
    if not results.read_bytes().endswith(last):
        raise SystemExit(f"Python and the command differ for {case}")
    case.command("run", source, "--loop", "--frames", str(calls), "-o", "null", "--report", str(report), "--overwrite")
    run = json.loads(report.read_text())
    passes = sum(stage["mean_us"] for stage in run["stages"] if stage["name"].startswith("pass"))
    return in_cpp, python_us, passes, run["elapsed_us"] / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", default=["|"], help="as the sweep's; the default is its random chains")
    listing = subprocess.check_output([SWEEP, "--sweep", "--list", *parser.parse_args().filters], text=True)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for line in listing.splitlines():
            # Those two read files that only the sweep has.
            if "load" not in line and "undistort" not in line:
                in_cpp, *others = measure(Case(*line.split(" ", 2)), Path(folder))
                rows.append(([time / in_cpp for time in others], in_cpp, line))
    print("Microseconds a frame in C++ on one thread, and the others as multiples of that.")
    print(f"{'C++':>9} {'Python':>7} {'passes':>7} {'command':>7}  case")
    for ratios, in_cpp, line in sorted(rows, key=lambda row: -max(row[0])):
        print(f"{in_cpp:9.1f}", *(f"{ratio:7.2f}" for ratio in ratios), "", line)
    columns = zip(*(row[0] for row in rows), strict=True)
    print(f"{'median':>9}", *(f"{statistics.median(column):7.2f}" for column in columns))


if __name__ == "__main__":
    main()
