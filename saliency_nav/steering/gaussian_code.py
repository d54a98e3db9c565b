"""Steering as a bump of activity over 30 units, from sharp left to sharp right."""

import numpy as np
from numpy.typing import ArrayLike

from saliency_nav.arrays import Floats

UNITS = 30
WIDTH_UNITS = 0.8
"""The deviation of the target bump."""
MARGIN_UNITS = 2.5
"""The labels' limit lies this far inside the end units, so that its bump is whole."""

_MIDDLE = (UNITS - 1) / 2
_NUMBERS = np.arange(UNITS, dtype=np.float32)


def encode(steering: ArrayLike, limit: float) -> Floats:
    """The target activations, each summing to one, for steering within plus or minus `limit`."""
    share = np.clip(np.asarray(steering, np.float32) / np.float32(limit), -1, 1)
    centre = _MIDDLE - share[..., None] * (_MIDDLE - MARGIN_UNITS)
    bump = np.exp(-0.5 * ((_NUMBERS - centre) / WIDTH_UNITS) ** 2)
    return np.asarray(bump / bump.sum(axis=-1, keepdims=True), np.float32)


def decode(activations: Floats, limit: float) -> float:
    """The steering at the median of the activity, finer than one unit.

    Unlike the mean, the median does not split the difference between a lane and a false one.
    """
    running = activations.cumsum()
    half = running.item(-1) / 2
    unit = int(running.searchsorted(half))
    centre = unit + 0.5 - (running.item(unit) - half) / activations.item(unit)
    return float(limit * min(max((_MIDDLE - centre) / (_MIDDLE - MARGIN_UNITS), -1.0), 1.0))
