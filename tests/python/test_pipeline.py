import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from support import MOTION, eroded, motion_masks, moving_square, noise, same

import framelane as fl


def test_remembers_the_previous_frame_until_it_is_reset():
    frames = moving_square()
    motion = fl.Pipeline(MOTION)
    masks = [motion(frame) for frame in frames]
    assert type(masks[1]) is np.ndarray
    assert masks[1].any()
    same(masks, motion_masks(frames))
    motion.reset()
    assert not motion(frames[0]).any()


def test_set_keeps_the_history_and_a_bad_value_changes_nothing():
    frames = moving_square()
    motion = fl.Pipeline(MOTION)
    motion(frames[0])
    motion.set("threshold", 65)
    with pytest.raises(fl.UsageError, match="threshold"):
        motion.set("threshold", "much")
    assert motion.text == MOTION.replace("25", "65")
    same(motion(frames[1]), motion_masks(frames, 65)[1])


def test_set_can_change_the_results_size():
    resize = fl.Pipeline("resize 8x6")
    resize(noise(20, 20))
    resize.set("resize", "4x2")
    assert resize(noise(20, 20)).shape == (2, 4)


@pytest.mark.parametrize(
    ("format", "shape", "dtype"),
    [
        (None, (6, 8), np.uint8),
        (None, (1, 1), np.uint16),
        (None, (6, 8, 3), np.uint8),
        (None, (6, 8, 4), np.uint16),
        ("bgr0", (6, 8, 4), np.uint8),
        ("gbrp", (3, 6, 8), np.uint8),
        ("yuv444p", (3, 5, 7), np.uint8),
        ("nv12", (9, 8), np.uint8),
        ("yuv420p", (9, 6), np.uint8),
        ("yuv422p", (10, 8), np.uint8),
        ("yuyv422", (6, 8, 2), np.uint8),
        ("bayer_rggb8", (6, 8), np.uint8),
    ],
)
def test_an_empty_pipeline_copies_each_form_of_array(format, shape, dtype):
    picture = noise(*shape, dtype=dtype)
    result = fl.Pipeline("")(picture, format=format)
    same(result[..., :3] if format == "bgr0" else result, picture[..., :3] if format == "bgr0" else picture)


@pytest.mark.parametrize(
    ("format", "code"), [("nv12", cv2.COLOR_YUV2RGB_NV12), ("yuv420p", cv2.COLOR_YUV2RGB_I420)], ids=["nv12", "i420"]
)
def test_yuv_is_stacked_as_in_opencv(format, code):
    chroma = np.tile([100, 150], 12) if format == "nv12" else np.repeat([100, 150], 12)
    yuv = np.concatenate([80 + noise(48) // 4, chroma]).astype(np.uint8).reshape(9, 8)
    convert = fl.Pipeline("convert rgb24")
    expected = cv2.cvtColor(yuv, code).astype(int)
    assert np.abs(convert(yuv, format=format) - expected).max() <= 1
    assert np.abs(convert(yuv, format=format, matrix=709) - expected).max() > 3
    same(fl.Pipeline("gray")(yuv, format=format, range="full"), yuv[:6])


def test_bgr_from_opencv():
    bgr = noise(20, 30, 3)
    assert cv2.absdiff(fl.Pipeline("gray")(bgr, format="bgr24"), cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)).max() <= 1


def test_packed_samples_are_rows_of_bytes():
    packed = np.array([[0xBC, 0x3A, 0x12]], np.uint8)
    same(fl.Pipeline("convert gray12")(packed, format="gray12p"), np.array([[0xABC, 0x123]], np.uint16))


def test_signed_and_float_results():
    rgb = noise(6, 8, 3)
    grey = rgb[..., 0].copy()
    same(fl.Pipeline("sobel axis=x")(grey), cv2.Sobel(grey, cv2.CV_16S, 1, 0))
    for dtype in ("float32", "float16"):
        tensor = fl.Pipeline(f"tensor dtype={dtype}")(rgb)
        assert tensor.dtype == dtype
        np.testing.assert_allclose(tensor, rgb.transpose(2, 0, 1) / 255, atol=1e-3)


def test_planes_are_red_green_and_blue():
    rgb = noise(6, 8, 3)
    planes = rgb.transpose(2, 0, 1).copy()
    same(fl.Pipeline("convert rgb24")(planes, layout="chw"), rgb)
    same(fl.Pipeline("convert gbrp")(rgb), planes)
    same(fl.Pipeline("flip v")(planes, layout="chw"), planes[:, ::-1])
    same(fl.Pipeline("")(planes[:1], layout="chw"), planes[0])


STRIDES = {
    "window": lambda a: a[3:20, 5:28],
    "bottom-up": lambda a: a[::-1],
    "every other row": lambda a: a[::2],
    "mirrored": lambda a: a[:, ::-1],
    "channels reversed": lambda a: a[..., ::-1],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "one channel": lambda a: a[..., 1],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "Fortran": np.asfortranarray,
}


@pytest.mark.parametrize("view", STRIDES.values(), ids=STRIDES)
def test_any_strides(view):
    picture = view(noise(24, 32, 3))
    same(fl.Pipeline("erode 3")(picture), eroded(picture))


def test_out_is_written_in_place_and_nothing_around_it():
    picture = noise(10, 12)
    canvas = np.full((20, 30), 7, np.uint8)
    expected = canvas.copy()
    expected[5:15, 3:15] = eroded(picture)
    window = canvas[5:15, 3:15]
    assert fl.Pipeline("erode 3")(picture, out=window) is window
    same(canvas, expected)


def test_a_batch_is_not_written_over_its_own_later_frames():
    pictures = noise(4, 10, 12)
    before = pictures.copy()
    with pytest.raises(fl.UsageError, match="overlaps the batch"):
        fl.Pipeline("invert").batch(pictures[:3], out=pictures[1:])
    same(pictures, before)
    fl.Pipeline("invert").batch(pictures[:2], out=pictures[:1:-1])
    same(pictures[:1:-1], 255 - before[:2])


def test_a_video_encoder_is_refused_and_not_passed_over():
    for make in (fl.Pipeline, lambda text: fl.read("test:", text)):
        with pytest.raises(fl.UsageError, match=r"only fl\.run"):
            make("sobel | h264")


def test_out_by_name_and_in_a_batch():
    pictures = noise(3, 10, 12)
    small = np.empty_like(pictures)
    both = fl.Pipeline("erode 3 | @small; @in | invert | @dark", outputs=["small", "dark"])
    results = both.batch(pictures, out={"small": small})
    assert results["small"] is small
    same(small, [eroded(picture) for picture in pictures])
    same(results["dark"], 255 - pictures)


@pytest.mark.parametrize(
    ("arrange", "layout"),
    [(np.asarray, "hwc"), (list, "hwc"), (lambda a: a.transpose(0, 3, 1, 2).copy(), "chw"), (np.asfortranarray, "hwc")],
)
def test_a_batch_is_consecutive_frames(arrange, layout):
    frames = moving_square()
    same(fl.Pipeline(MOTION).batch(arrange(frames), layout=layout), motion_masks(frames))


def test_jpeg_is_bytes():
    rgb = cv2.resize(noise(3, 4, 3), (64, 48))
    encode = fl.Pipeline("jpeg quality=90")
    files = encode.batch([rgb, rgb[:20]])
    assert files[0] == encode(rgb)
    for file, expected in zip(files, [rgb, rgb[:20]], strict=True):
        assert cv2.PSNR(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB), expected) > 30


def test_blobs_are_opencvs_components():
    grey = noise(40, 50)
    both = fl.Pipeline("threshold 200 | @mask | blobs | @found", outputs=["mask", "found"])(grey)
    same(both["mask"], np.where(grey > 200, 255, 0).astype(np.uint8))
    _, _, stats, centroids = cv2.connectedComponentsWithStats(both["mask"])
    assert both["found"].dtype.names == ("x", "y", "width", "height", "area", "cx", "cy")
    np.testing.assert_allclose(sorted(both["found"].tolist()), sorted(np.hstack([stats, centroids])[1:].tolist()))


def test_corners_and_tracks_follow_a_shift():
    scene = cv2.resize(noise(30, 40), (320, 240), interpolation=cv2.INTER_CUBIC)
    assert len(fl.Pipeline("corners")(np.zeros_like(scene))) == 0
    first, second = fl.Pipeline("corners max=50 | track").batch([scene[5:-5, 5:-5], scene[3:-7, 8:-2]])
    corners = fl.Pipeline("corners max=50")(scene[5:-5, 5:-5])
    same(first["x"], corners["x"])
    assert (np.diff(corners["score"]) <= 0).all()
    assert first.motion is None
    assert (second.motion.dx, second.motion.dy) == pytest.approx((-3, 2), abs=0.05)
    followed = second[second["age"] > first["age"].max()]
    assert len(followed) > 30
    np.testing.assert_allclose(followed["y"], first["y"][np.isin(first["id"], followed["id"])] + 2, atol=0.5)
    assert pickle.loads(pickle.dumps(second)).motion == second.motion


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))])
def test_a_copy_has_the_settings_and_not_the_history(clone):
    frames = moving_square()
    motion = fl.Pipeline(f"{MOTION} | @mask", device="cpu", threads=1, outputs=["mask"])
    motion.set("threshold", 65)
    motion(frames[3])
    same(clone(motion).batch(frames)["mask"], motion_masks(frames, 65))


def test_threads_take_turns_on_one_pipeline():
    erode = fl.Pipeline("erode 3")
    pictures = [noise(200 + seed % 3, 300, seed=seed) for seed in range(200)]
    with ThreadPoolExecutor(8) as threads:
        for picture, result in zip(pictures, threads.map(erode, pictures), strict=True):
            same(result, eroded(picture))


def test_no_reference_is_kept():
    picture, out = noise(8, 8), noise(8, 8)
    counts = sys.getrefcount(picture), sys.getrefcount(out)
    invert = fl.Pipeline("invert")
    invert(picture, out=out)
    with pytest.raises(fl.Error):
        invert(picture, out=out, format="rgb24")
    result = invert.batch([picture])
    assert (sys.getrefcount(picture), sys.getrefcount(out)) == counts
    assert sys.getrefcount(result) == sys.getrefcount(out)


GREY = noise(6, 8)
MISTAKES = {
    "did you mean 'threshold'": lambda _: fl.Pipeline("treshold 5"),
    "'gpu' is not a device": lambda _: fl.Pipeline("", device="gpu"),
    "absent": lambda _: fl.Pipeline("gray", outputs=["absent"]),
    "DLPack is needed, not list": lambda p: p([[1, 2]]),
    "DLPack is needed, not NoneType": lambda p: p(None),
    "uint8 or uint16, and this array is 6x8 float64": lambda p: p(GREY / 2),
    "6x8 of another type": lambda p: p(GREY.astype(">u2")),
    'layout="chw" says otherwise, and this array is 3x6x8': lambda p: p(noise(3, 6, 8)),
    "5 axes": lambda p: p(noise(1, 1, 1, 1, 1)),
    "rgb24 is HxWx3 uint8, and this array is 6x8 uint8": lambda p: p(GREY, format="rgb24"),
    r"nv12 is \(3H/2\)xW": lambda p: p(noise(7, 8), format="nv12"),
    r"gray10p is Hx\(5W/4\)": lambda p: p(GREY, format="gray10p"),
    "this array is 6x8x0": lambda p: p(noise(6, 8, 0), format="gray"),
    "planes are R, G and B": lambda p: p(noise(3, 6, 8), format="bgr24", layout="chw"),
    "layout is hwc or chw": lambda p: p(GREY, layout="nchw"),
    "matrix is 601, 709 or 2020": lambda p: p(GREY, matrix=600),
    "8x0": lambda p: p(GREY[:0]),
    "32768": lambda p: p(np.zeros((1, 40_000), np.uint8)),
    "make a contiguous copy": lambda p: p(memoryview(GREY.T)),
    "cannot hold 7x5 nv12": lambda _: fl.Pipeline("convert nv12")(noise(5, 7, 3)),
    "out= is 8x6 uint8, but the result is 6x8 uint8": lambda p: p(GREY, out=noise(8, 6)),
    "out= is read-only": lambda p: p(GREY, out=np.broadcast_to(GREY.copy(), GREY.shape)),
    "each row of out= must follow": lambda p: p(GREY, out=noise(8, 6).T),
    "overlaps the input": lambda p: p(GREY, out=GREY),
    "out= is for pictures": lambda _: fl.Pipeline("jpeg")(GREY, out=noise(6, 8)),
    "out= names 'b', but the outputs are a": lambda _: fl.Pipeline("gray | @a", outputs=["a"])(GREY, out={"b": GREY}),
    "the batch is empty": lambda p: p.batch(noise(0, 6, 8)),
    "cannot hold both 8x6 gray and 8x2 gray": lambda p: p.batch([GREY, GREY[:2]]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_and_does_no_harm(message):
    invert = fl.Pipeline("invert")
    with pytest.raises(fl.UsageError, match=message) as caught:
        MISTAKES[message](invert)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), fl.Error)
    same(invert(GREY), 255 - GREY)


def test_notebooks_are_given_a_jpeg():
    bgr = cv2.resize(noise(3, 4, 3), (64, 48))
    shown = cv2.imdecode(np.frombuffer(fl.show(bgr, format="bgr24")._repr_jpeg_(), np.uint8), cv2.IMREAD_COLOR)
    assert cv2.PSNR(shown, bgr) > 40
