"""Pictures for people: the retina's small maps, enlarged and lined up with the camera's frame."""

import cv2
import numpy as np

from saliency_nav.arrays import Floats, Picture
from saliency_nav.steering.pilot import Perception

VIEW_WIDTH = 320
IGNORED_COLOUR = (255, 30, 90)
UNEXPECTED_COLOUR = (255, 200, 0)


def _canvas(rgb: Picture, seen: Perception) -> tuple[Picture, Picture]:
    """The frame at viewing size, dimmed where it is cropped, and a view of the retina's part."""
    height = max(2, round(VIEW_WIDTH * rgb.shape[0] / rgb.shape[1]))
    canvas = np.asarray(cv2.resize(rgb, (VIEW_WIDTH, height)), np.uint8)
    top = round(height * seen.retina.crop)
    canvas[:top] >>= 1
    return canvas, canvas[top:]


def _in_place_of_frame(rgb: Picture, seen: Perception, retina: Picture) -> Picture:
    canvas, part = _canvas(rgb, seen)
    cv2.resize(retina, part.shape[1::-1], part, interpolation=cv2.INTER_LINEAR)
    return canvas


def _tinted(rgb: Picture, seen: Perception, where: Floats, colour: tuple[int, ...]) -> Picture:
    canvas, part = _canvas(rgb, seen)
    cover = 0.75 * where[..., None]
    size = part.shape[1::-1]
    kept = cv2.resize(np.repeat(255 * (1 - cover), 3, axis=2).astype(np.uint8), size)
    tint = cv2.resize((cover * colour).astype(np.uint8), size)
    cv2.add(cv2.multiply(part, kept, scale=1 / 255), tint, part)
    return canvas


def saliency_view(rgb: Picture, seen: Perception) -> Picture:
    """The frame, tinted red where the network mostly ignored it, and not for the road's grain."""
    return _tinted(rgb, seen, (2.25 - 4 * seen.saliency).clip(0, 1), IGNORED_COLOUR)


def unexpected_view(rgb: Picture, seen: Perception) -> Picture:
    """The frame, tinted yellow wherever it differs from the expectation."""
    return _tinted(rgb, seen, seen.unexpected, UNEXPECTED_COLOUR)


def masked_view(rgb: Picture, seen: Perception) -> Picture:
    """What the network steered by."""
    return _in_place_of_frame(rgb, seen, seen.masked)


def expectation_view(rgb: Picture, seen: Perception) -> Picture:
    """What the network expected to see."""
    return _in_place_of_frame(rgb, seen, seen.expectation)
