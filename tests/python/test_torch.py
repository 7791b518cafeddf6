"""PyTorch on the host, and DLPack's other ways of lending."""

import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
import torch
from support import MOTION, decoded, eroded, make_clip, motion_masks, moving_square, noise, same

import framelane as fl


class ByCapsule:
    """Hides every way but `__dlpack__`."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class BeforeVersions(ByCapsule):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("lend", [torch.from_numpy, ByCapsule, BeforeVersions])
def test_memory_is_borrowed_and_given_back(lend):
    picture, canvas = noise(20, 30, 3), np.zeros((20, 30, 3), np.uint8)
    erode = fl.Pipeline("erode 3")
    erode(lend(picture[2:12, 3:23]), out=lend(canvas[5:15, 1:21]))
    same(canvas[5:15, 1:21], eroded(picture[2:12, 3:23]))
    alive = weakref.ref(picture), weakref.ref(canvas)
    del picture, canvas
    assert [reference() for reference in alive] == [None, None]


def test_a_read_only_loan_is_not_written():
    out = noise(4, 4)
    out.flags.writeable = False
    with pytest.raises(fl.UsageError, match="read-only"):
        fl.Pipeline("")(noise(4, 4), out=ByCapsule(out))


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_a_batch_of_tensors(memory_format):
    frames = moving_square()
    tensors = torch.from_numpy(frames).permute(0, 3, 1, 2).contiguous(memory_format=memory_format)
    same(fl.Pipeline(MOTION).batch(tensors, layout="chw"), motion_masks(frames))


def test_a_tensor_takes_a_frames_memory(clip):
    frame = next(fl.read(clip, "tensor"))
    tensor = torch.from_dlpack(frame)
    assert (tensor.shape, tensor.dtype) == ((3, 64, 96), torch.float32)
    assert tensor.data_ptr() == frame.value.ctypes.data


class Frames(torch.utils.data.Dataset):
    def __init__(self, path):
        self.path = path
        self.invert = fl.Pipeline("invert")

    def __len__(self):
        return 8

    def __getitem__(self, index):
        return self.invert(fl.read(self.path, "", indices=[3 * index]).stack()[0])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_forked_data_loader_workers(clip):
    frames = Frames(clip)
    frames.invert(noise(2000, 2000))  # Starts oneTBB's threads.
    loader = torch.utils.data.DataLoader(frames, batch_size=2, num_workers=2, multiprocessing_context="fork")
    same(torch.cat(list(loader)), 255 - decoded(clip, (96, 96))[:24:3])


def test_the_example_learns(clip, tmp_path):
    example = Path(__file__).parents[2] / "examples" / "video_into_pytorch.py"
    other = make_clip(tmp_path / "other.mkv", 12, "160x90", "mandelbrot")
    lines = subprocess.check_output([sys.executable, example, clip, other], text=True).splitlines()
    losses = [float(line.split()[-1]) for line in lines]
    assert losses[-1] < losses[0] / 4
