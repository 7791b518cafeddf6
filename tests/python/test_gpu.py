"""Every test here needs a GPU, and PyTorch for it. A few need CuPy too."""

import gc
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import MOTION, decoded, eroded, make_clip, motion_masks, moving_square, noise, python, same

import framelane as fl

try:
    fl.Pipeline("invert", device="cuda")(noise(8, 8))
except fl.Error as reason:
    pytest.skip(str(reason), allow_module_level=True)

import torch
from test_torch import BeforeVersions, ByCapsule


def stall():
    """Keeps the current stream busy for about a tenth of a second."""
    torch.cuda._sleep(200_000_000)


def uploaded(array):
    return torch.from_numpy(array).cuda()


def warm(steps, tensor):
    """A pipeline that will neither compile nor allocate, which would wait and so hide a lack of order."""
    pipeline = fl.Pipeline(steps)
    results = [pipeline(tensor) for _ in range(4)]
    torch.from_dlpack(results[0]).clone()
    torch.cuda.synchronize()
    return pipeline


def test_gpu_in_gpu_out():
    frames = moving_square()
    motion = fl.Pipeline(MOTION)
    results = [motion(tensor) for tensor in uploaded(frames)]
    assert (results[0].shape, results[0].dtype, results[0].device) == ((48, 80), np.uint8, "cuda:0")
    same(torch.stack([torch.from_dlpack(result) for result in results]).cpu(), motion_masks(frames))
    assert torch.from_dlpack(results[1]).data_ptr() == results[1].__cuda_array_interface__["data"][0]
    same(results[1], motion_masks(frames)[1])
    same(np.from_dlpack(results[1], device="cpu"), motion_masks(frames)[1])


def test_numpy_in_numpy_out():
    picture = noise(50, 60)
    result = fl.Pipeline("erode 3", device="cuda")(picture)
    assert type(result) is np.ndarray
    same(result, eroded(picture))


def test_batches_windows_and_gaps():
    frames = moving_square()
    planes = uploaded(frames).permute(0, 3, 1, 2)
    for tensors in (planes, planes.contiguous(), list(planes)):
        same(fl.Pipeline(MOTION).batch(tensors, layout="chw"), motion_masks(frames))
    picture = noise(40, 50, 3)
    for part in (np.s_[3:30, 5:28], np.s_[::2, ::3], np.s_[..., 1]):
        same(fl.Pipeline("erode 3")(uploaded(picture)[part]), eroded(picture[part]))


def test_files_and_lists():
    picture = noise(40, 50)
    find = fl.Pipeline("threshold 200 | blobs")
    same(find(uploaded(picture)), find(picture))
    encode = fl.Pipeline("jpeg quality=75")
    assert encode(uploaded(picture)) == fl.Pipeline(encode.text, device="cuda")(picture)


@pytest.mark.parametrize("lend", [lambda tensor: tensor, ByCapsule, BeforeVersions])
def test_a_tensor_still_being_written_on_a_side_stream_and_then_again(lend):
    picture = noise(480, 640)
    source, tensor, out = uploaded(picture), uploaded(0 * picture), uploaded(0 * picture)
    erode = warm("erode 3", tensor)
    with torch.cuda.stream(torch.cuda.Stream()):
        stall()
        tensor.copy_(source)
        result = torch.from_dlpack(erode(lend(tensor)))
        erode(lend(tensor), out=lend(out))
        tensor.zero_()
        same(result.cpu(), eroded(picture))
        same(out.cpu(), eroded(picture))


def test_a_consumer_on_another_stream_waits_for_the_result():
    picture = noise(480, 640, seed=1)
    erode, tensor = warm("erode 3", uploaded(0 * picture)), uploaded(picture)
    stall()
    result = erode(tensor)
    with torch.cuda.stream(torch.cuda.Stream()):
        same(torch.from_dlpack(result).cpu(), eroded(picture))


def test_history_keeps_its_order_from_stream_to_stream():
    frames = moving_square()
    tensors = uploaded(frames)
    motion = warm(MOTION, tensors[0])
    results = []
    for i, tensor in enumerate(tensors):
        with torch.cuda.stream(torch.cuda.Stream()):
            if i == 1:
                stall()
            results.append(motion(tensor))
    same([np.asarray(result) for result in results], motion_masks(frames))


def test_memory_that_a_consumers_stream_still_reads_is_not_reused():
    pictures = noise(80, 120, 160)
    tensors, copies = uploaded(pictures), uploaded(0 * pictures)
    invert = warm("invert", tensors[0])
    side = torch.cuda.Stream()
    addresses = set()
    for i, tensor in enumerate(tensors):
        result = invert(tensor)
        with torch.cuda.stream(side):
            if i % 20 == 0:
                stall()
            addresses.add(torch.from_dlpack(result).data_ptr())
            copies[i].copy_(torch.from_dlpack(result))
        del result
    side.synchronize()
    same(copies.cpu(), 255 - pictures)
    assert len(addresses) < len(pictures)


def test_memory_is_reused_at_once_on_one_stream_but_not_while_it_is_held():
    tensor = uploaded(noise(33, 77))
    invert = fl.Pipeline("invert")
    first = torch.from_dlpack(invert(tensor)).data_ptr()
    held = torch.from_dlpack(invert(tensor))
    assert held.data_ptr() == first
    assert torch.from_dlpack(invert(tensor)).data_ptr() != first


def test_one_pipelines_result_goes_into_another():
    picture = noise(50, 60)
    same(fl.Pipeline("erode 3")(fl.Pipeline("invert")(uploaded(picture))), eroded(255 - picture))


def test_threads_with_their_own_streams_share_a_pipeline():
    erode = fl.Pipeline("erode 21")
    on_host = fl.Pipeline(erode.text)

    def check(seed):
        picture = noise(200 + seed % 2, 300, seed=seed)
        with torch.cuda.stream(torch.cuda.Stream()):
            same(torch.from_dlpack(erode(uploaded(picture))).cpu(), on_host(picture))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(check, range(64)))


def test_cupy_on_a_stream_that_is_then_destroyed():
    cupy = pytest.importorskip("cupy")
    picture = noise(480, 640)
    source = cupy.asarray(picture)
    array = cupy.zeros_like(source)
    erode = warm("erode 3", array)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            stall()
        array[...] = source
        result = erode(array)
        same(cupy.from_dlpack(result).get(), eroded(picture))
    del stream
    gc.collect()
    same(cupy.asarray(result).get(), eroded(picture))
    same(erode(result), eroded(eroded(picture)))
    same(erode(array[::-1, ::2]), eroded(picture[::-1, ::2]))


@pytest.mark.parametrize(("name", "frames"), [("short.mp4", 10), ("long.h264", 300)])
def test_reading_gives_the_decoders_frames(name, frames, tmp_path):
    path = make_clip(tmp_path / name, frames, "320x240")
    expected = decoded(path, (360, 320))
    tensors = [torch.from_dlpack(frame) for frame in fl.read(path, "", device="cuda", threads=1)]
    assert tensors[0].is_cuda
    same(torch.stack(tensors).cpu(), expected)
    same(torch.from_dlpack(fl.read(path, "", device="cuda", threads=1).stack()).cpu(), expected)
    steps = "resize short=128 | crop 112x112 | tensor"
    same(fl.read(path, steps, indices=[0, 8], device="cuda").stack(), fl.read(path, steps, indices=[0, 8]).stack())


def use_cuda():
    return fl.Pipeline("invert", device="cuda")(noise(4, 4))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_cuda_after_a_fork_says_to_use_spawn():
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(fl.Error, match="spawn"):
        pool.apply(use_cuda)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        same(pool.apply(use_cuda), 255 - noise(4, 4))


def test_so_it_does_when_only_pytorch_has_started_cuda():
    script = """
        import os, warnings, numpy, torch, framelane as fl
        warnings.simplefilter("ignore")
        torch.zeros(1).cuda()
        if os.fork() == 0:
            try:
                fl.Pipeline("invert", device="cuda")(numpy.zeros((4, 4), "u1"))
            except fl.Error as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """
    assert "spawn" in python(script)
