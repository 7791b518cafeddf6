"""What the module asks of CUDA, as a stand-in for the driver sees it. No kernel runs, so no result is looked at."""

import ctypes
import multiprocessing
import os

import numpy as np
import pytest
from support import noise, same

import framelane as fl

if "FRAMELANE_CUDA_STAND_IN" not in os.environ:
    pytest.skip("FRAMELANE_CUDA_STAND_IN does not name it; it needs a process of its own", allow_module_level=True)

driver = ctypes.CDLL(os.environ["FRAMELANE_CUDA_STAND_IN"])
driver.take_calls.restype = ctypes.c_char_p
SIDE, OTHER = 4096, 8192


def calls():
    return driver.take_calls().decode().split(";")[:-1]


def on_gpu(size="64x48"):
    return next(fl.read("test:", "", format="gray", size=size, device="cuda")).value


class Foreign:
    """Another library's array. With a stream it tells it, as CuPy does."""

    def __init__(self, stream=None, size="64x48"):
        self.array = on_gpu(size)
        self.__cuda_array_interface__ = {"stream": stream}

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream, **options):
        self.asked_for = stream
        return self.array.__dlpack__(stream=stream, **options)


def address(array):
    """From a capsule for the stream that made it, which changes nothing."""
    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype, pointer.argtypes = ctypes.POINTER(ctypes.c_void_p), [ctypes.py_object, ctypes.c_char_p]
    capsule = array.__dlpack__(stream=SIDE)
    return pointer(capsule, b"dltensor")[0]


def warm(array):
    invert = fl.Pipeline("invert")
    invert(array)
    calls()
    return invert


def test_work_goes_on_the_owners_stream_and_the_host_does_not_wait():
    array, other = Foreign(SIDE), Foreign(OTHER)
    invert = warm(array)
    result = invert(array)
    assert (array.asked_for, calls()) == (SIDE, [f"launch {SIDE}", f"record {SIDE}"])
    assert repr(result) == "<DeviceArray 48x64 uint8 on cuda:0>"
    invert(other)
    assert calls() == [f"hold {OTHER}", f"launch {OTHER}", f"record {OTHER}"]
    invert(result)
    assert calls() == ["hold 0", "hold 0", "launch 0", "record 0"]


def test_the_call_waits_if_the_owners_stream_is_unknown():
    array = Foreign()
    invert = warm(array)
    invert(array)
    assert (array.asked_for, calls()) == (1, ["launch 0", "record 0", "wait"])


def test_out_on_another_stream_is_waited_for_on_both_sides():
    array, out = Foreign(SIDE), Foreign(OTHER)
    invert = warm(array)
    assert invert(array, out=out) is out
    assert calls() == [f"record {OTHER}", "wait", f"launch {SIDE}", f"record {SIDE}", "wait"]


@pytest.mark.parametrize(("stream", "expected"), [(SIDE, []), (OTHER, [f"hold {OTHER}"]), (None, ["hold 0"]), (-1, [])])
def test_a_consumers_stream_waits_for_the_result(stream, expected):
    array = Foreign(SIDE)
    invert = warm(array)
    result = invert(array)
    calls()
    assert '"dltensor_versioned"' in repr(result.__dlpack__(stream=stream, max_version=(1, 0)))
    assert calls() == expected


def test_memory_is_reused_by_its_own_stream_once_nobody_holds_it():
    array = Foreign(SIDE, "66x48")
    invert = warm(array)
    result = invert(array)
    first, capsule = address(result), result.__dlpack__(stream=SIDE)
    del result
    assert address(invert(array)) != first
    del capsule
    assert address(invert(array)) == first


def test_memory_that_another_stream_used_is_reused_only_after_a_wait_for_the_gpu():
    array = Foreign(SIDE, "68x48")
    invert = warm(array)
    unsettled, seen, waits = set(), set(), 0
    for _ in range(200):
        result = invert(array)
        if "wait for all" in calls():
            unsettled.clear()
            waits += 1
        assert address(result) not in unsettled
        unsettled.add(address(result))
        seen.add(address(result))
        result.__dlpack__(stream=OTHER)
        del result
    assert len(seen) < 80
    assert waits < 10


def test_a_stack_grows_and_comes_to_the_host(tmp_path):
    os.mkfifo(pipe := tmp_path / "frames.raw")
    writer = os.open(pipe, os.O_RDWR)
    os.write(writer, noise(5, 6, 8).tobytes())
    reader = fl.read(pipe, "tensor", format="gray", size="8x6", device="cuda")
    os.close(writer)
    stack = reader.stack()
    assert (stack.shape, stack.dtype) == ((5, 1, 6, 8), np.float32)
    pixels = np.arange(5 * 6 * 8, dtype=np.float32).reshape(stack.shape)
    ctypes.memmove(stack.__cuda_array_interface__["data"][0], pixels.ctypes.data, pixels.nbytes)
    same(stack, pixels)
    same(np.from_dlpack(stack, device="cpu"), pixels)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_cuda_after_a_fork_says_to_use_spawn():
    on_gpu()
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(fl.Error, match="spawn"):
        pool.apply(on_gpu)


def test_a_very_large_result_is_given_back_at_once():
    frames = fl.read("test:", "resize 16000x12000 | convert rgb24", size="8x6", frames=2, device="cuda").stack()
    before = driver.count_frees()
    del frames
    assert driver.count_frees() > before
