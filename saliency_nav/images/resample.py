"""The one resampler that training, evaluation and the vehicle share."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from saliency_nav.arrays import Size

RESAMPLING = "bilinear-box2"
"""Names what `shrink` does. Models store it, so another method needs another name."""


def shrink(rgb: NDArray[np.uint8], size: Size) -> NDArray[np.uint8]:
    """Resample the whole picture to `size`; one that has that size already is returned as it is.

    Each result is the mean of 2x2 bilinear samples spread over its cell. That reads 16 pixels, so
    the time does not grow with the camera's resolution, and a line half a cell wide is never lost.
    """
    width, height = size
    if rgb.shape[:2] == (height, width):
        return rgb
    # Up to a factor of two, one bilinear pass already reads every pixel.
    if rgb.shape[1] > 2 * width or rgb.shape[0] > 2 * height:
        rgb = sample(rgb, (2 * width, 2 * height))
    # At a factor of exactly two, bilinear is the 2x2 mean, and OpenCV takes its fast path for it.
    return sample(rgb, size)


def sample(pixels: NDArray[np.uint8], size: Size) -> NDArray[np.uint8]:
    """Take one bilinear sample at the centre of each cell, for any number of channels."""
    height, width = pixels.shape[:2]
    # At an odd factor, as from 640x480, every centre is a pixel's own: there is nothing to blend.
    if width / size[0] % 2 == height / size[1] % 2 == 1:
        return pick(pixels, size)
    return cast("NDArray[np.uint8]", cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR))


def pick(pixels: NDArray[np.uint8], size: Size) -> NDArray[np.uint8]:
    """Take the pixel at the centre of each cell."""
    picked = cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cast("NDArray[np.uint8]", picked)
