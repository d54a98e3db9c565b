from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saliency_nav.errors import InputError
from saliency_nav.images import compressed_size, compressed_to_rgb, raw_to_rgb, shrink
from saliency_nav.images.resample import sample

SIZE = (64, 48)
DEEP = ["rgb", "bgr", "rgba", "bgra", *(f"bayer_{p}" for p in ("rggb", "bggr", "gbrg", "grbg"))]
ENCODINGS = [f"{name}{bits}" for name in DEEP for bits in (8, 16)]
ENCODINGS += ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"]


def scene(width=640, height=480):
    coarse = np.random.default_rng(0).integers(30, 226, (6, 8, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


def rows_of(rgb, encoding):
    height, width, _ = rgb.shape
    if encoding.startswith("bayer"):
        rows = np.empty((height, width), np.uint8)
        for n, colour in enumerate(encoding[6:10]):
            rows[n // 2 :: 2, n % 2 :: 2] = rgb[n // 2 :: 2, n % 2 :: 2, "rgb".index(colour)]
        return rows
    if encoding[:3] in DEEP:
        rgba = np.dstack([rgb, rgb[..., 0]])
        return rgba[..., ["rgba".index(c) for c in encoding.rstrip("168")]].reshape(height, -1)
    planar = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    y, (u, v) = planar[:height], planar[height:].reshape(2, height // 2, width // 2)
    chroma = np.dstack([v, u] if encoding == "nv21" else [u, v]).reshape(-1, width)
    if encoding.startswith("nv"):
        return np.vstack([y, chroma])
    pair = [y, chroma.repeat(2, axis=0)]
    return np.dstack(pair[::-1] if encoding in ("yuv422", "uyvy") else pair).reshape(height, -1)


def image(rgb, encoding, padding=0, big=False, **changes):
    rows = np.ascontiguousarray(rows_of(rgb, encoding))
    if encoding.endswith("16"):
        rows = (rows.astype(np.uint16) * 256 + 99).astype(">u2" if big else "<u2").view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)))
    fields = {"height": rgb.shape[0], "width": rgb.shape[1], "step": rows.shape[1]}
    fields |= {"encoding": encoding, "is_bigendian": big, "data": rows.tobytes()}
    return SimpleNamespace(**fields | changes)


def packed(pixels, suffix=".jpg", format="jpeg"):
    return SimpleNamespace(format=format, data=cv2.imencode(suffix, pixels)[1].tobytes())


def difference(a, b):
    assert a.shape == b.shape and a.dtype == np.uint8
    return np.abs(a.astype(int) - b).mean()


def test_shrink_returns_a_picture_of_the_right_size_itself():
    rgb = scene(*SIZE)
    assert shrink(rgb, SIZE) is rgb


@pytest.mark.parametrize("width", [100, 160, 640, 1920])
def test_a_line_half_a_cell_wide_is_never_lost(width):
    thickness = -(-width // 128)
    for left in range(40, 72):
        rgb = np.zeros((width * 3 // 4, width, 3), np.uint8)
        rgb[:, left : left + thickness] = 255
        assert shrink(rgb, SIZE).max() > 40


@settings(derandomize=True, deadline=None, database=None)
@given(*[st.integers(1, 15)] * 2, st.sampled_from([(128, 96), (64, 60), (7, 5)]))
def test_a_sample_is_bilinear_at_every_whole_factor(across, down, size):
    noise = np.random.default_rng(0).integers(0, 256, (down * size[1], across * size[0], 3), "u1")
    assert np.array_equal(sample(noise, size), cv2.resize(noise, size))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("padding", "big"), [(0, False), (7, True)])
@pytest.mark.parametrize("camera", [(160, 120), (640, 480)])
def test_every_encoding_gives_the_same_picture(encoding, padding, big, camera):
    rgb = scene(*camera)
    msg = image(rgb, encoding, padding, big)
    assert difference(raw_to_rgb(msg), rgb) < 3  # YUV itself halves the colour resolution.
    assert difference(raw_to_rgb(msg, SIZE), shrink(raw_to_rgb(msg), SIZE)) < 1.5


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.sampled_from(ENCODINGS),
    st.sampled_from([(160, 120), (320, 240), (640, 360), (640, 480), (800, 600), (1920, 1080)]),
    st.integers(0, 47),
)
def test_unneeded_rows_change_no_other(encoding, camera, rows):
    noise = np.random.default_rng(0).integers(0, 256, (*camera[::-1], 3), "u1")
    msg = image(noise, encoding, padding=2)
    assert np.array_equal(raw_to_rgb(msg, SIZE, rows)[rows:], raw_to_rgb(msg, SIZE)[rows:])


def test_unneeded_rows_of_a_large_picture_are_not_converted():
    assert not raw_to_rgb(image(scene(), "bgr8"), SIZE, 12)[:12].any()


@pytest.mark.parametrize("encoding", [name for name in ENCODINGS if name.startswith("bayer")])
def test_both_greens_of_a_mosaic_count(encoding):
    rgb = np.full((480, 640, 3), 100, np.uint8)
    rgb[::2, :, 1] = 140
    assert (raw_to_rgb(image(rgb, encoding), SIZE) == (100, 120, 100)).all()


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("camera", [(160, 120), (641, 479), (1920, 1080)])
@pytest.mark.parametrize("payload", ["bgr8", "rgb8", "bayer"])
def test_compressed_pictures(suffix, camera, payload):
    rgb = scene(*camera)
    if payload == "bayer":
        msg = packed(rows_of(rgb, "bayer_grbg8"), suffix, "bayer_grbg8; jpeg compressed ")
    else:
        pixels = rgb[..., ::-1] if payload == "bgr8" else rgb
        msg = packed(pixels, suffix, f"rgb8; jpeg compressed {payload}")
    msg.data += bytes(9)
    assert compressed_size(msg) == camera
    assert difference(compressed_to_rgb(msg), rgb) < 2.5
    assert difference(compressed_to_rgb(msg, SIZE), shrink(rgb, SIZE)) < 2.5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"encoding": "16UC1"}, "depth"),
        ({"encoding": "32FC1"}, "depth"),
        ({"encoding": "h264"}, "h264"),
        ({"data": b"123"}, "too short"),
        ({"step": 5}, "too short"),
        ({"width": 0}, "0x48"),
        ({"width": 2**31}, "claims"),
    ],
)
def test_bad_raw_images_are_refused_by_name(changes, cause):
    with pytest.raises(InputError, match=cause):
        raw_to_rgb(SimpleNamespace(**vars(image(scene(*SIZE), "rgb8")) | changes), SIZE)


def test_bad_compressed_images_are_refused_by_name():
    jpeg = packed(scene()).data
    at = jpeg.index(b"\xff\xc0") + 5
    for format, data, cause in [
        ("16UC1; compressedDepth png", jpeg, "compressedDepth"),
        ("png", cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1].tobytes(), "1x1"),
        ("jpeg", b"", "neither JPEG nor PNG"),
        ("jpeg", jpeg[:30], "cut off"),
        ("jpeg", jpeg[:-500], "cut off"),
        ("jpeg", jpeg[: at + 4] + bytes(99) + jpeg[-2:], "corrupt"),
        ("jpeg", jpeg[:at] + b"\xf0" * 4 + jpeg[at + 4 :], "claims"),
    ]:
        with pytest.raises(InputError, match=cause):
            compressed_to_rgb(SimpleNamespace(format=format, data=data), SIZE)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.sampled_from([*ENCODINGS, "mono8", "mono16"]), *[st.integers(0, 25)] * 2, st.data())
def test_any_header_gives_a_picture_or_a_refusal(encoding, width, height, data):
    step = data.draw(st.integers(0, 250))
    size = data.draw(st.tuples(st.integers(2, 6), st.integers(2, 6)))
    fields = {"encoding": encoding, "width": width, "height": height, "step": step}
    try:
        rgb = raw_to_rgb(SimpleNamespace(**fields, is_bigendian=0, data=bytes(5000)), size)
    except InputError:
        return
    assert rgb.shape == (size[1], size[0], 3)
