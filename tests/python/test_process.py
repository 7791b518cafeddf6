"""The GIL, signals, forks and exits, each in a process of its own."""

import os

import pytest
from support import decoded, python

START = """
import os, signal, sys, threading, time
import numpy as np
import framelane as fl
"""


def test_importing_and_computing_on_the_cpu_never_look_for_cuda(clip, tmp_path):
    script = START + "fl.Pipeline('sobel')(next(fl.read(sys.argv[1])))"
    # The loader logs each library that it looks for, found or not.
    logging = os.environ | {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "log")}
    python(script, clip, env=logging)
    log = "".join(path.read_text() for path in tmp_path.iterdir())
    assert "libavcodec" in log
    assert "libcuda" not in log
    assert "libnvrtc" not in log


def test_other_threads_run_during_a_call():
    # No thread is forced to give way, so the second runs before the result is there only if the call lets it.
    script = """
sys.setswitchinterval(1000)
pipeline, picture, results = fl.Pipeline("median 9"), np.ones((2000, 2000), np.uint16), []
out = np.zeros_like(picture)
pipeline(picture)
thread = threading.Thread(target=lambda: results.append(pipeline(picture, out=out)))
thread.start()
while not out[0, 0]:
    time.sleep(0)
print(len(results))
thread.join()
"""
    assert python(START + script) == "0"


ENDLESS = {
    "batch": "fl.Pipeline('median 9 | resize 1x1').batch([np.zeros((999, 999), 'u1')] * 10**6)",
    "opening": "os.mkfifo('never.mkv'); fl.read('never.mkv')",
    "waiting": "list(fl.read('test:', live=True, fps=0.001))",
    "stack": "fl.read('test:', 'resize 2x2', frames=10**9).stack()",
    "run": "fl.run('test:', loop=True, size='64x48', device='cpu', outputs=['take.mp4'])",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c(name, tmp_path):
    script = f"""
def interrupt():
    while {name == "run"} and not os.path.exists("take.mp4"):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.3, interrupt).start()
    {ENDLESS[name]}
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python(START + script, cwd=tmp_path) == "interrupted"
    if name == "run":
        assert len(decoded(tmp_path / "take.mp4", (72, 64))) > 0


def test_a_forked_child_computes_on_the_cpu_but_cannot_use_its_parents_reader(clip):
    script = """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
picture = np.random.default_rng(0).integers(0, 255, (1000, 1000), np.uint8)
pipelines = fl.Pipeline("sobel"), fl.Pipeline("threshold 250 | blobs")
clip = fl.read(sys.argv[1]).stack()
reader = fl.read(sys.argv[1])
for _ in range(20):
    expected = [pipeline(picture) for pipeline in pipelines]  # So that oneTBB's threads are awake.
    if os.fork() == 0:
        assert all((pipeline(picture) == result).all() for pipeline, result in zip(pipelines, expected))
        assert (fl.read(sys.argv[1]).stack() == clip).all()
        try:
            next(reader)
        except fl.UsageError as error:
            sys.exit(0 if "after a fork" in str(error) else 1)
        sys.exit(1)
    assert os.wait()[1] == 0
print(len(list(reader)))
"""
    assert python(START + script, clip) == "30"


def test_exit_with_daemon_threads_at_work(clip):
    script = """
def read(started):
    sobel = fl.Pipeline("sobel")
    for frame in fl.read(sys.argv[1], loop=True):
        sobel(frame)
        started.set()

for _ in range(3):
    threading.Thread(target=read, args=[started := threading.Event()], daemon=True).start()
    started.wait()
print("leaving")
"""
    assert python(START + script, clip) == "leaving"
