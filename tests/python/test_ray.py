"""A cluster of two nodes. Ray looks for other hosts, so it gets a network of its own that has only the loopback."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import decoded, make_clip, same

import framelane as fl

STEPS = "gray | diff | threshold 25 | @mask | blobs | @found"
OUTPUTS = ["@mask=mask.raw", "@found=lists/blobs.jsonl"]
# The processes are apart too, so that none outlives the test.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
IS_APART = "FRAMELANE_HAS_OWN_NETWORK" in os.environ

if not IS_APART and subprocess.run([*UNSHARE, "true"]).returncode != 0:
    pytest.skip("this user cannot make a network namespace", allow_module_level=True)


@pytest.fixture(scope="module")
def cluster():
    import ray
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
    nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    nodes.add_node(**node)
    ray.init(address=nodes.address)
    import framelane.ray

    yield framelane.ray
    ray.shutdown()
    nodes.shutdown()


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def worker_partway_through(pipe):
    """Waits for a process that has the pipe open and has written some frames, and returns its id."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                files = {link.resolve().name: link.stat() for link in (process / "fd").iterdir()}
                has_pipe = any(os.path.samestat(status, os.fstat(pipe.fileno())) for status in files.values())
                if has_pipe and "mask.raw" in files and files["mask.raw"].st_size > 0:
                    return int(process.name)
        time.sleep(0.05)
    raise TimeoutError("no worker has begun")


class Apart:
    def test_the_outputs_are_those_of_single_runs_with_a_worker_killed_halfway(self, cluster, tmp_path):
        videos, results, alone = tmp_path / "videos", tmp_path / "results", tmp_path / "alone"
        videos.mkdir()
        names = ["a.mp4", "a.mkv", "Clip 01 (50%d).MOV", "{name}.avi", "slow.h264"]
        for i, name in enumerate(names):
            make_clip(tmp_path / f"made{Path(name).suffix}", 40 + 20 * i, f"{96 + 16 * i}x64").rename(videos / name)
            fl.run(videos / name, STEPS, outputs=[output.replace("=", f"={tmp_path}/one/") for output in OUTPUTS])
            os.renames(tmp_path / "one", alone / name)
        (videos / "bad.mp4").write_text("not a video")
        inputs = sorted(videos.iterdir())

        # The first attempt at one file reads a pipe that stays open, and so is certainly unfinished when it is killed.
        slow = videos / "slow.h264"
        whole = slow.read_bytes()
        slow.unlink()
        os.mkfifo(slow)
        with ThreadPoolExecutor() as threads:
            rows = threads.submit(cluster.run(inputs, STEPS, results, OUTPUTS, threads=1).take_all)
            with open(slow, "wb", buffering=0) as pipe:
                slow.unlink()
                slow.write_bytes(whole)
                pipe.write(whole * 20)
                os.kill(worker_partway_through(pipe), signal.SIGKILL)
            statuses = {Path(row["path"]).name: (row["status"], row["error"]) for row in rows.result()}

        status, error = statuses.pop("bad.mp4")
        assert status == "failed"
        assert "bad.mp4" in error
        assert statuses == dict.fromkeys(names, ("done", None))
        assert files_in(results) == files_in(alone)

        make_clip(videos / "bad.mp4")
        again = {
            Path(row["path"]).name: row["status"] for row in cluster.run(videos, STEPS, results, OUTPUTS).take_all()
        }
        assert again == dict.fromkeys(names, "skipped") | {"bad.mp4": "done"}
        assert sorted(os.listdir(results)) == sorted(os.listdir(videos))

    def test_frames_are_rows_and_so_is_a_bad_file(self, cluster, clip, tmp_path):
        cut = make_clip(tmp_path / "cut.avi", 20, "64x48", options=["-c:v", "mjpeg", "-pix_fmt", "yuvj420p"])
        os.truncate(cut, cut.stat().st_size * 3 // 4)
        rows = cluster.read([clip, tmp_path / "absent.mp4", cut], "", every=2).take_all()
        for path, shape in ((clip, (96, 96)), (cut, (72, 64))):
            frames = [row["value"] for row in rows if row["path"] == str(path) and not row["error"]]
            same(frames[:5], decoded(path, shape)[:10:2])
        assert {Path(row["path"]).name for row in rows if row["error"]} == {"absent.mp4", "cut.avi"}

        [row] = cluster.read([clip], STEPS, outputs=["mask", "found"], indices=[3, 4]).take_all()[1:]
        expected = list(fl.read(clip, STEPS, outputs=["mask", "found"], indices=[3, 4]))[1].value
        same(row["mask"], expected["mask"])
        assert [tuple(blob.values()) for blob in row["found"]] == expected["found"].tolist()

    def test_mistakes_are_refused_before_any_work(self, cluster, tmp_path):
        with pytest.raises(fl.UsageError, match="did you mean"):
            cluster.read(["a.mp4"], "treshold 5")
        with pytest.raises(fl.UsageError, match=r"2 inputs are named a\.mp4"):
            cluster.run(["x/a.mp4", "y/a.mp4"], "", tmp_path, ["out.mp4"])
        with pytest.raises(fl.UsageError, match="within each file's own folder"):
            cluster.run(["a.mp4"], "", tmp_path, ["@in=../out.mp4"])
        with pytest.raises(fl.UsageError, match="no input files"):
            cluster.run(tmp_path, "", tmp_path, ["out.mp4"])


if IS_APART:
    TestApart = type("TestApart", (Apart,), {})
else:

    def test_in_a_network_of_its_own(tmp_path_factory):
        settings = {"FRAMELANE_HAS_OWN_NETWORK": "1", "RAY_USAGE_STATS_ENABLED": "0"}
        script = 'ip link set lo up && "$@"'
        command = [*UNSHARE, "sh", "-c", script, "sh", sys.executable, "-m", "pytest", __file__]
        assert subprocess.run(command, env=os.environ | settings).returncode == 0
