import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from support import decoded, ffmpeg, make_clip, noise, same

import framelane as fl

YUV = (96, 96)


def test_frames_that_are_kept_stay_as_they_were(clip):
    frames = list(fl.read(clip, ""))
    same([np.asarray(frame) for frame in frames], decoded(clip, YUV))
    assert [(frame.index, frame.time) for frame in frames] == [(i, i / 25) for i in range(30)]
    assert frames[0].format == "yuv420p"


def test_gives_rgb_unless_told(tmp_path):
    rgb = noise(5, 7, 3)
    cv2.imwrite(str(tmp_path / "still.png"), rgb[..., ::-1])
    same(fl.read(tmp_path / "still.png").stack(), rgb[None])
    assert next(fl.read(make_clip(tmp_path / "clip.mkv", 1))).value.shape == (64, 96, 3)


@pytest.mark.parametrize(
    ("options", "indices"),
    [
        ({}, range(30)),
        ({"start": 4, "every": 11}, [4, 15, 26]),
        ({"start": "0.4s", "frames": 2}, [10, 11]),
        ({"indices": np.array([0, 8, 8, 29])}, [0, 8, 8, 29]),
        ({"start": 28, "frames": 4, "loop": True}, [28, 29, 0, 1]),
    ],
)
def test_stack_of_a_selection(clip, options, indices):
    same(fl.read(clip, "", **options).stack(), decoded(clip, YUV)[list(indices)])


def test_stack_of_a_stream_that_does_not_say_its_length(tmp_path):
    stream = make_clip(tmp_path / "clip.h264", 11)
    with fl.read(stream, "") as reader:
        assert reader.info.frames is None
        next(reader)
        same(reader.stack(), decoded(stream, YUV)[1:])


def test_named_results_files_and_lists(clip):
    steps = "jpeg | @file; @in | gray | threshold 128 | @mask | blobs | @found"
    stacks = fl.read(clip, steps, outputs=["file", "mask", "found"], frames=3).stack()
    assert [file[:2] for file in stacks["file"]] == [b"\xff\xd8"] * 3
    assert [blobs["area"].sum() for blobs in stacks["found"]] == [np.count_nonzero(mask) for mask in stacks["mask"]]
    frame = next(fl.read(clip, steps, outputs=["file"]))
    assert frame.value == {"file": stacks["file"][0]}
    with pytest.raises(fl.UsageError, match="no array"):
        np.asarray(frame)


def test_a_pipeline_knows_a_frames_format_and_colours(tmp_path):
    tagged = make_clip(tmp_path / "709.mp4", 2, options=["-colorspace", "bt709"])
    frames = pickle.loads(pickle.dumps(list(fl.read(tagged, ""))))
    same(fl.Pipeline("convert rgb24").batch(frames), fl.read(tagged).stack())


def test_a_frame_shows_itself_in_a_notebook(clip):
    frame = next(fl.read(clip))
    assert cv2.PSNR(cv2.imdecode(np.frombuffer(frame._repr_jpeg_(), np.uint8), cv2.IMREAD_COLOR_RGB), frame.value) > 35
    assert next(fl.read(clip, "tensor"))._repr_jpeg_() is None


def test_raw_frames_under_a_name_that_is_not_utf8(tmp_path):
    frames = noise(3, 4, 8)
    path = tmp_path / os.fsdecode(b"\xe9t\xe9.raw")
    with pytest.raises(fl.Error, match="No such file"):
        fl.read(path, "", format="gray", size=(6, 4))
    frames.tofile(path)
    same(fl.read(path, "", format="gray", size=(6, 4), stride=8).stack(), frames[..., :6])


def test_threads_share_a_reader(clip):
    reader = fl.read(clip, "")
    with ThreadPoolExecutor(4) as threads:
        frames = [frame for part in threads.map(list, [reader] * 4) for frame in part]
    same([frame.value for frame in sorted(frames, key=lambda frame: frame.index)], decoded(clip, YUV))


def test_close_ends_the_wait_of_another_thread():
    reader = fl.read("test:", live=True, fps=0.001, size="64x48")
    assert next(reader).index == 0
    with ThreadPoolExecutor() as threads:
        rest = threads.submit(list, reader)
        with pytest.raises(TimeoutError):
            rest.result(0.1)
        reader.close()
        assert rest.result(60) == []


def test_damage_is_raised_after_the_readable_frames(tmp_path):
    whole = make_clip(tmp_path / "whole.avi", 20, options=["-c:v", "mjpeg", "-pix_fmt", "yuvj420p"]).read_bytes()
    (tmp_path / "cut.avi").write_bytes(whole[: len(whole) * 3 // 4])
    frames = []
    with pytest.raises(fl.Error, match=r"cut\.avi is damaged or cut short"):
        frames.extend(fl.read(tmp_path / "cut.avi"))
    assert len(frames) == len(decoded(tmp_path / "cut.avi", YUV))


def test_mistakes(clip):
    with pytest.raises(fl.Error, match="frame 30 is past the end"):
        fl.read(clip, indices=[0, 30]).stack()
    with pytest.raises(fl.UsageError, match="needs frames="):
        fl.read(clip, loop=True).stack()
    with pytest.raises(fl.UsageError, match="--start"):
        fl.read(clip, start=-1)
    with pytest.raises(fl.UsageError, match="rgb24 is HxWx3"):
        fl.Pipeline("").batch(next(fl.read(clip)))
    with pytest.raises(TypeError, match="no option 'step'"):
        fl.read(clip, step=2)
    with pytest.raises(fl.Error, match="cannot use cuda:99"):
        fl.read(clip, device="cuda:99")
    with pytest.raises(fl.UsageError, match="needs a host") as caught:
        fl.probe("rtsp://user:secret@/stream")
    assert "secret" not in str(caught.value)


def test_readers_that_are_dropped_leave_no_file_open(clip):
    before = os.listdir("/proc/self/fd")
    for _ in range(20):
        next(fl.read(clip))
    assert os.listdir("/proc/self/fd") == before


def test_probe(tmp_path):
    path = tmp_path / "sound.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x48:r=50,setsar=2", "-f", "lavfi", "-i", "sine", "-t", 0.2, path)
    assert fl.probe(path) == fl.Info("h264", 64, 48, "yuv420p", 10, 50, aspect=2, has_audio=True, is_live=False)


def test_run_writes_files_and_keeps_old_ones(clip, tmp_path):
    outputs = [tmp_path / "blobs.jsonl", f"@in={tmp_path}/copy.raw"]
    steps = "gray | threshold 128 | blobs"
    assert fl.run(clip, steps, outputs=outputs, every=2)["frames_out"] == 15
    same(np.fromfile(tmp_path / "copy.raw", np.uint8).reshape(-1, *YUV), decoded(clip, YUV)[::2])
    lines = [json.loads(line) for line in outputs[0].read_text().splitlines()]
    assert [(line["frame"], line["time"], len(line["blobs"])) for line in lines] == [
        (frame.index, frame.time, len(frame.value)) for frame in fl.read(clip, steps, every=2)
    ]
    with pytest.raises(fl.Error, match="exists"):
        fl.run(clip, steps, outputs=outputs)
    assert fl.run(clip, steps, outputs=outputs, overwrite=True)["frames_out"] == 30


def test_run_cuts_segments_and_keeps_spells(clip, tmp_path):
    fl.run(clip, outputs=[tmp_path / "parts" / "%02d.mp4"], segment="0.4s")
    assert [len(decoded(part, YUV)) for part in (tmp_path / "parts").iterdir()] == [10, 10, 10]

    frames = np.zeros((10, 8, 8), np.uint8)
    frames[5] = 255
    frames.tofile(tmp_path / "flash.raw")
    raw = {"format": "gray", "size": "8x8", "fps": 1}
    fl.run(tmp_path / "flash.raw", "blobs | @lit", outputs=[f"@in={tmp_path}/%d.mkv"], when="lit", after="2s", **raw)
    spell = fl.read(tmp_path / "5.mkv", "gray").stack()
    assert list(spell[:, 0, 0] > 128) == [True, False, False]
