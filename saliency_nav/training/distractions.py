"""Changes of light, and things in the way, for training clips."""

import cv2
import numpy as np
import torch
from torch import Tensor

from saliency_nav.arrays import Size
from saliency_nav.training.layers import DARK
from saliency_nav.training.viewpoints import smooth_walk

OCCLUDED_SHARE = 0.5
SHADED_SHARE = 0.5
HAUNTED_SHARE = 0.6
MARK_CONTRAST = 0.3
"""A pixel begins to count as a mark when it differs by this share from the mean of its row."""
LIGHT_STOPS = 1.2
TINT_STOPS = 0.08


def uniform(rng: np.random.Generator, low: float, high: float, *shape: int) -> Tensor:
    return torch.from_numpy(rng.uniform(low, high, (*shape, 1, 1)).astype(np.float32))


class Distractions:
    """Blobs are cut from smooth noise, and drift over a clip."""

    def __init__(self, size: Size, rng: np.random.Generator) -> None:
        self._rng, self._size = rng, size
        width, height = size
        fields = [
            cv2.resize(
                rng.standard_normal((int(cells * rng.uniform(0.6, 2.0)), cells), np.float32),
                (4 * width, 4 * height),
                interpolation=cv2.INTER_CUBIC,
            )
            for cells in rng.integers(8, 40, 96)
        ]
        self._windows = np.lib.stride_tricks.sliding_window_view(
            np.array(fields), (height, width), (1, 2)
        )

    def _blobs(self, frames: int, count: int, least: float) -> Tensor:
        """Cover from 0 to 1, time x clip x 1 x height x width."""
        rng = self._rng
        drift = (
            1.5
            + 0.3 * smooth_walk(rng, (frames, count, 2), 12)
            + rng.uniform(-0.7, 0.7, (count, 2))
        )
        corner = (drift * self._size).astype(int)
        field = self._windows[
            rng.integers(len(self._windows), size=count), corner[..., 1], corner[..., 0]
        ]
        level = uniform(rng, least, least + 0.8, count, 1)
        sharpness = uniform(rng, 2, 8, count, 1)
        return ((torch.from_numpy(field)[:, :, None] - level) * sharpness + 0.5).clamp_(0, 1)

    def relight(self, pictures: Tensor) -> Tensor:
        """Give each clip its own exposure and tint. Time x clip x channel x height x width."""
        rng, count = self._rng, pictures.shape[1]
        stops = uniform(rng, -LIGHT_STOPS, LIGHT_STOPS, count, 1)
        stops = stops + uniform(rng, -TINT_STOPS, TINT_STOPS, count, 3)
        return (pictures * 2**stops).clamp_(max=255)

    def distract(self, pictures: Tensor) -> Tensor:
        """A copy with ghosts and clutter, in mixed combinations."""
        count, cluttered = pictures.shape[1], pictures.clone()
        haunted = round(count * HAUNTED_SHARE)
        self._haunt(cluttered.narrow(1, (count - haunted) // 2, haunted), pictures[:, :haunted])
        return self.clutter(cluttered)

    def _haunt(self, pictures: Tensor, ghosts: Tensor) -> None:
        """The marks of another clip come down from the horizon: a second lane, as real as the
        first, which only the frames before can tell from it."""
        rng, (frames, count, _, height, _) = self._rng, pictures.shape
        grey = ghosts.mean(2, keepdim=True).add_(DARK)
        cover = (grey / grey.mean(4, keepdim=True)).sub_(1).abs_()
        cover = cover.div_(MARK_CONTRAST).sub_(1).clamp_(0, 1)
        since = torch.arange(frames).view(-1, 1, 1, 1, 1) - uniform(rng, -8, 4, count, 1)
        reached = since * uniform(rng, 0.08, 0.25, count, 1)
        cover *= (8 * (reached - torch.linspace(0, 1, height)[:, None])).clamp_(0, 1)
        exposure = pictures.mean((2, 3, 4), True) / (ghosts.mean((2, 3, 4), True) + 1)
        pictures.lerp_((ghosts * exposure).clamp_(max=255), cover)

    def clutter(self, cluttered: Tensor) -> Tensor:
        """Put occluders over the first clips, and shadows over the last, in place."""
        rng, (frames, count) = self._rng, cluttered.shape[:2]
        if occluded := round(count * OCCLUDED_SHARE):
            colours = uniform(rng, 0, 280, occluded, 1) * uniform(rng, 0.6, 1.1, occluded, 3)
            cluttered[:, :occluded].lerp_(
                colours.clamp_(max=255), self._blobs(frames, occluded, 0.7)
            )
        if shaded := round(count * SHADED_SHARE):
            depth = uniform(rng, 0.35, 0.75, shaded, 1) + uniform(rng, -0.05, 0.05, shaded, 3)
            cluttered[:, -shaded:] *= 1 - depth * self._blobs(frames, shaded, -0.5)
        return cluttered
