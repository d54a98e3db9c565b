"""JPEG and PNG to RGB, from sensor_msgs/CompressedImage or from a file's bytes, and back."""

import struct
from typing import Any, cast

import cv2
import numpy as np

from saliency_nav.errors import InputError
from saliency_nav.images.raw import Pixels, check_size, demosaic, refuse_depth
from saliency_nav.images.resample import Size, shrink

JPEG_FORMAT = "rgb8; jpeg compressed bgr8"
"""What a CompressedImage calls the result of `encode_jpeg`."""

_JPEG = b"\xff\xd8"
_PNG = b"\x89PNG\r\n\x1a\n"
_START_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_REDUCED = (
    (8, cv2.IMREAD_REDUCED_COLOR_8),
    (4, cv2.IMREAD_REDUCED_COLOR_4),
    (2, cv2.IMREAD_REDUCED_COLOR_2),
)
_MARGIN = 1.25
"""A JPEG decoded to less than this many times the target would come out blurred after `shrink`."""


def compressed_to_rgb(msg: Any, size: Size | None = None) -> Pixels:
    """Decode a CompressedImage message, at `size` if one is given."""
    refuse_depth(msg.format)
    # In "rgb8; jpeg compressed bgr8", the first word is the original and the last is the payload.
    original, _, payload = msg.format.partition(";")
    if original.startswith("bayer_") and not payload.endswith(("bgr8", "rgb8", "bgr16", "rgb16")):
        full_size = picture_size(msg.data)
        mosaic = _decode(msg.data, cv2.IMREAD_GRAYSCALE)[..., None]
        return demosaic(mosaic, original.rstrip("0123456789"), size or full_size)
    if "compressed rgb" in payload:
        return _decode_colour(msg.data, size)
    return decode_picture(msg.data, size)


def compressed_size(msg: Any) -> Size:
    """The width and height of a CompressedImage message, from its header alone."""
    refuse_depth(msg.format)
    return picture_size(msg.data)


def decode_picture(data: Any, size: Size | None = None) -> Pixels:
    """Decode the bytes of a JPEG or PNG file, at `size` if one is given."""
    return cast("Pixels", cv2.cvtColor(_decode_colour(data, size), cv2.COLOR_BGR2RGB))


def encode_jpeg(rgb: Pixels, quality: int = 95) -> bytes:
    """The default quality is image_transport's, so that the pictures are like a real robot's."""
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def picture_size(data: Any) -> Size:
    """The width and height of a JPEG or PNG file, checked to be whole, without decoding it."""
    view = memoryview(data)
    try:
        if view[:2] == _JPEG:
            width, height, body = _jpeg_header(view)
            end = b"\xff\xd9"
        elif view[:8] == _PNG:
            width, height = struct.unpack_from(">II", view, 16)
            body, end = 24, b"IEND\xaeB`\x82"
        else:
            raise InputError("The picture is neither JPEG nor PNG. Set the camera to one of them.")
    except struct.error as error:
        raise _damaged("cut off in its header") from error
    check_size(width, height)
    # OpenCV would fill in the missing part of a JPEG. Some cameras pad theirs after the end mark.
    if view[-len(end) :] != end and end not in view[body:].tobytes():
        raise _damaged("cut off before its end")
    return width, height


def _jpeg_header(view: memoryview) -> tuple[int, int, int]:
    """Width, height and the place where they stand, which is past any embedded thumbnail."""
    at = len(_JPEG)
    while True:
        lead, marker, length = struct.unpack_from(">BBH", view, at)
        if lead != 0xFF:
            raise _damaged("corrupt in its header")
        if marker in _START_OF_FRAME:
            height, width = struct.unpack_from(">HH", view, at + 5)
            return width, height, at
        at += 1 if marker == 0xFF else 2 + length


def _decode_colour(data: Any, size: Size | None) -> Pixels:
    """Decode in OpenCV's channel order, letting libjpeg skip the detail that `size` cannot show."""
    width, height = picture_size(data)
    size = size or (width, height)
    mode = cv2.IMREAD_COLOR
    if memoryview(data)[:2] == _JPEG:
        spare = min(width / size[0], height / size[1]) / _MARGIN
        mode = next((reduced for factor, reduced in _REDUCED if factor <= spare), mode)
    return shrink(_decode(data, mode), size)


def _decode(data: Any, mode: int) -> Pixels:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION)
    except cv2.error as error:
        raise _damaged("corrupt") from error
    if pixels is None:
        raise _damaged("corrupt")
    return cast("Pixels", pixels)


def _damaged(how: str) -> InputError:
    return InputError(f"The picture is {how}. If many are, check the camera and its cable.")
