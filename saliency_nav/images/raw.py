"""sensor_msgs/Image to RGB.

cv_bridge converts every pixel, and offline tools have no ROS. So this takes a strided view of the
message's bytes, samples it, and converts only the samples.
"""

import math
import re
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from saliency_nav.errors import InputError
from saliency_nav.images.resample import Size, pick, sample, shrink

Pixels = NDArray[np.uint8]

MAX_PIXELS = 64_000_000
"""Twice an 8K frame: a header that claims more is damaged."""

# Layout: channels, and the conversion to RGB.
_PACKED = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
}
# ROS names a mosaic by its first 2x2 cell; OpenCV by the one that starts at pixel (1, 1).
_BAYER = {
    "bayer_rggb": cv2.COLOR_BayerBG2RGB,
    "bayer_bggr": cv2.COLOR_BayerRG2RGB,
    "bayer_gbrg": cv2.COLOR_BayerGR2RGB,
    "bayer_grbg": cv2.COLOR_BayerGB2RGB,
}
# From the four sites of a cell to RGB. The two greens of a real sensor differ, so both count.
_CELL_MIXES = {
    name: np.array([[(site == to) / name[-4:].count(to) for site in name[-4:]] for to in "rgb"])
    for name in _BAYER
}
_YUV422 = {"uyvy": cv2.COLOR_YUV2RGB_UYVY, "yuyv": cv2.COLOR_YUV2RGB_YUY2}
_YUV420 = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}

# Encoding: its layout, and the bytes in each value.
_ENCODINGS = {
    **{f"{name}{8 * depth}": (name, depth) for name in (*_PACKED, *_BAYER) for depth in (1, 2)},
    **{name: (name, 1) for name in (*_YUV422, *_YUV420)},
    "yuv422": ("uyvy", 1),
    "yuv422_yuy2": ("yuyv", 1),
    # What cv_bridge calls an OpenCV array when nobody names its encoding.
    "8uc1": ("mono", 1),
    "8uc3": ("bgr", 1),
    "8uc4": ("bgra", 1),
}
_DEPTH = re.compile(r"^(16[US]|32F|64F)C1|compressedDepth", re.IGNORECASE)


def is_depth(encoding: str) -> bool:
    """Whether an Image's `encoding`, or a CompressedImage's `format`, is that of a depth camera."""
    return _DEPTH.search(encoding) is not None


def refuse_depth(encoding: str) -> None:
    if is_depth(encoding):
        raise InputError(
            f"This is a depth image ({encoding}). Use the camera's colour or mono topic."
        )


def check_size(width: int, height: int) -> None:
    # OpenCV 4.5 fails an assertion on a picture of one colour pixel.
    if not 1 < width * height <= MAX_PIXELS:
        raise InputError(
            f"The image claims to be {width}x{height} pixels, and the limits are 2 to "
            f"{MAX_PIXELS:,}. Check the camera's driver."
        )


def raw_to_rgb(msg: Any, size: Size | None = None, unneeded_rows: int = 0) -> Pixels:
    """Convert an Image message, at `size` if one is given. The result may share `msg.data`.

    Its first `unneeded_rows` may be left black.
    """
    if msg.encoding.lower() not in _ENCODINGS:
        refuse_depth(msg.encoding)
        raise InputError(
            f"The image encoding {msg.encoding!r} is not supported. Set the camera to RGB, BGR, "
            "mono, Bayer, UYVY, YUYV, nv12 or nv21."
        )
    layout, depth = _ENCODINGS[msg.encoding.lower()]
    width, height = msg.width, msg.height
    check_size(width, height)
    size = size or (width, height)
    # Only a cut that falls between cells, and between pairs of rows, leaves every sample in place.
    black = unneeded_rows - unneeded_rows % (2 * size[1] // math.gcd(2 * size[1], height))
    if not black or not _worth_sampling(width, height, size):
        return _rows_to_rgb(msg, layout, depth, 0, size)
    rgb = _rows_to_rgb(msg, layout, depth, black * height // size[1], (size[0], size[1] - black))
    return cast("Pixels", cv2.copyMakeBorder(rgb, black, 0, 0, 0, cv2.BORDER_CONSTANT))


def _rows_to_rgb(msg: Any, layout: str, depth: int, top: int, size: Size) -> Pixels:
    """Convert the message's rows from `top` down."""
    width, height = msg.width, msg.height
    if layout in _PACKED:
        channels, code = _PACKED[layout]
        pixels = _view(msg, height, channels * depth)[top:]
        pixels = _high_bytes(shrink(pixels, size), depth, msg.is_bigendian)
        return pixels if code is None else _convert(pixels, code)
    if layout in _BAYER:
        return demosaic(_view(msg, height, depth)[top:], layout, size, msg.is_bigendian)
    if width % 2 or (layout in _YUV420 and height % 2):
        raise InputError(
            f"A {msg.encoding} image cannot be {width}x{height}, since its pixels come in pairs. "
            "Set the camera to an even size."
        )
    if layout in _YUV422:
        return _from_yuv422(_view(msg, height, 2)[top:], _YUV422[layout], size)
    planes = _view(msg, height * 3 // 2, 1)
    return _from_yuv420(planes[top:height], planes[height + top // 2 :], _YUV420[layout], size)


def demosaic(mosaic: Pixels, layout: str, size: Size, big_endian: bool = False) -> Pixels:
    """Convert a Bayer mosaic, height x width x bytes per value, to RGB at `size`."""
    height, width, depth = mosaic.shape
    if layout not in _BAYER or min(width, height) < 2:
        raise InputError(f"A {width}x{height} {layout} image is no mosaic. Check the camera.")
    if not _worth_sampling(width, height, size):
        return shrink(_convert(_high_bytes(mosaic, depth, big_endian), _BAYER[layout]), size)
    # The even rows and the odd rows are each a picture of two colours at half the resolution.
    halves = [mosaic[row::2, : width // 2 * 2].reshape(-1, width // 2, 2 * depth) for row in (0, 1)]
    grid = (2 * size[0], 2 * size[1])
    halves = [_high_bytes(pick(half, grid), depth, big_endian).view(np.uint16) for half in halves]
    cells = shrink(cv2.merge(halves).view(np.uint8), size)
    return cast("Pixels", cv2.transform(cells, _CELL_MIXES[layout]))


def _from_yuv422(pixels: Pixels, code: int, size: Size) -> Pixels:
    height, width, _ = pixels.shape
    if not _worth_sampling(width, height, size):
        return shrink(_convert(pixels, code), size)
    pairs = shrink(pixels.reshape(height, width // 2, 4), size)
    return sample(_convert(pairs.reshape(size[1], -1, 2), code), size)


def _from_yuv420(luma: Pixels, chroma: Pixels, code: int, size: Size) -> Pixels:
    height, width, _ = luma.shape
    chroma = chroma.reshape(height // 2, width // 2, 2)
    if _worth_sampling(width, height, size):
        luma, chroma = sample(luma, (2 * size[0], 2 * size[1])), shrink(chroma, size)
    planes = np.concatenate([plane.reshape(len(plane), -1) for plane in (luma, chroma)])
    return shrink(_convert(planes, code), size)


def _worth_sampling(width: int, height: int, size: Size) -> bool:
    """Below three times the target, nearly every pixel is needed, so sampling first only blurs."""
    return width >= 3 * size[0] and height >= 3 * size[1]


def _view(msg: Any, rows: int, pixel_bytes: int) -> Pixels:
    """The message's bytes as rows x width x bytes per pixel, skipping the padding of each row."""
    row_bytes = msg.width * pixel_bytes
    if msg.step < row_bytes or len(msg.data) < msg.step * (rows - 1) + row_bytes:
        raise InputError(
            f"The image is too short: {len(msg.data)} bytes with step {msg.step} cannot hold "
            f"{msg.width}x{msg.height} pixels of {msg.encoding}. Check the camera's driver."
        )
    shape = (rows, msg.width, pixel_bytes)
    return np.ndarray(shape, np.uint8, msg.data, strides=(msg.step, pixel_bytes, 1))


def _high_bytes(pixels: Pixels, depth: int, big_endian: bool) -> Pixels:
    """Reduce 16-bit values, held as pairs of byte channels, to 8 bits."""
    if depth == 1:
        return pixels
    return np.ascontiguousarray(pixels[..., 0 if big_endian else 1 :: 2])


def _convert(pixels: Pixels, code: int) -> Pixels:
    return cast("Pixels", cv2.cvtColor(pixels, code))
