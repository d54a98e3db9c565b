"""Runs a trained model, frame by frame."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from saliency_nav.arrays import Floats, Picture
from saliency_nav.debounce import Debounce
from saliency_nav.errors import InputError
from saliency_nav.steering import gaussian_code
from saliency_nav.steering.model_file import open_model, read_model
from saliency_nav.steering.retina import Retina

LONGEST_GAP = 3.5
"""In training frame periods. After a longer gap the expectation is stale, and the gate opens."""
SHORTEST_STEP = 0.7
"""In training frame periods. A faster camera's frames share one expectation until this is up."""
OBSTRUCTED_S = 0.15
"""An obstacle must show for this long, so that one odd frame stops nothing."""
OPEN = 1e6
"""A slack that lets everything through the gate."""


def _picture(planes: Floats) -> Picture:
    rgb = np.broadcast_to(planes[0].transpose(1, 2, 0), (*planes.shape[2:], 3))
    return np.ascontiguousarray(rgb.clip(0, 255), np.uint8)


@dataclass(frozen=True)
class Perception:
    """What the network made of one frame. The pictures have the retina's size."""

    steering: float
    """In the model's label units; positive is left."""
    activations: Floats
    """The 30 outputs, from sharp left to sharp right. They sum to one."""
    confidence: float
    """From 0 to 1: how well the network can redraw this frame, and knows it for its track."""
    obstructed: bool
    """Something large stands in the path."""
    retina: Retina
    _saliency: Floats
    _agreement: Floats
    _masked: Floats
    _expectation: Floats

    @property
    def saliency(self) -> Floats:
        """Height x width: 1 where the frame was let through, 0 where it was ignored."""
        return np.asarray(self._saliency[0, 0])

    @property
    def unexpected(self) -> Floats:
        """Height x width: 1 where the frame is not as expected, whether or not it was ignored."""
        return np.asarray(1 - self._agreement[0, 0])

    @property
    def surprise(self) -> float:
        """The share of the frame that was not expected."""
        return 1 - self._agreement.sum().item() / self._agreement.size

    @property
    def masked(self) -> Picture:
        """The frame after the gate: what the network steered by."""
        return _picture(self._masked)

    @property
    def expectation(self) -> Picture:
        """What the network expected this frame to be."""
        return _picture(self._expectation)


class Pilot:
    """Steers from a camera. It remembers what it expects next, so give it frames in order."""

    def __init__(self, model: bytes, name: str = "The model") -> None:
        self._session, self.info = open_model(model, name)
        self._memory_shape = self._session.get_inputs()[1].shape
        self._slack = np.ones(1, np.float32)
        self._no_hint = np.zeros(self.info.retina.size[::-1], np.float32)
        self.reset()

    @classmethod
    def load(cls, path: str | Path) -> "Pilot":
        return cls(read_model(path), str(path))

    def reset(self) -> None:
        """Forget the expectation: the next frame is taken as it comes."""
        self._memory = np.zeros(self._memory_shape, np.float32)
        self._memory_stamp = self._stamp = -math.inf
        self._obstacle = Debounce()

    def step(self, rgb: Picture, stamp: float, hint: Picture | None = None) -> Perception:
        """Steer by an HxWx3 uint8 frame of any resolution, taken at `stamp` seconds.

        A hint is a 2-D uint8 map of the whole frame, of any size: 0 to ignore a place, 255 to look
        at it however unexpected, and 128 to leave it to the gate.
        """
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise InputError(
                f"A frame must be height x width x 3 uint8 RGB, not {rgb.shape} {rgb.dtype}."
            )
        periods = (stamp - self._memory_stamp) * self.info.rate_hz
        follows = 0 < periods <= LONGEST_GAP
        # Like a random walk, the view strays from its forecast with the root of the time passed.
        self._slack[0] = math.sqrt(max(periods, 1)) if follows else OPEN
        retina = self.info.retina
        inputs = {
            "retina": retina.see(rgb),
            "memory": self._memory,
            "slack": self._slack,
            "hint": self._no_hint if hint is None else self._bias(hint),
        }
        activations, confidence, obstruction, memory, *pictures = self._session.run(None, inputs)
        if not follows or periods >= SHORTEST_STEP:
            self._memory, self._memory_stamp = memory, stamp
        steering = gaussian_code.decode(activations, self.info.label_limit)
        obstructed = self._obstructed(obstruction.item(), stamp)
        return Perception(steering, activations, confidence.item(), obstructed, retina, *pictures)

    def _obstructed(self, obstruction: float, stamp: float) -> bool:
        step_s, self._stamp = stamp - self._stamp, stamp
        if not 0 < step_s * self.info.rate_hz <= LONGEST_GAP:
            step_s = 1 / self.info.rate_hz
        present = obstruction > self.info.obstruction_threshold
        return self._obstacle.update(present, step_s, OBSTRUCTED_S)

    def _bias(self, hint: Picture) -> Floats:
        if hint.ndim != 2 or hint.dtype != np.uint8 or not hint.size:
            raise InputError(f"A hint must be height x width uint8, not {hint.shape} {hint.dtype}.")
        return (self.info.retina.see(hint).astype(np.float32) - 128) / np.float32(127)
