"""Cuts short clips from the training blocks, and shows them from viewpoints never driven."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from saliency_nav.arrays import Floats, Picture
from saliency_nav.images import shrink
from saliency_nav.images.slide import slide_rows
from saliency_nav.steering.retina import Retina
from saliency_nav.training.blocks import Block
from saliency_nav.training.config import AHEAD_S
from saliency_nav.training.viewpoints import Viewpoints

CLIP_FRAMES = 12


class Clips(NamedTuple):
    retinas: Picture
    """Time x clip x height x width x 3."""
    labels: Floats
    """Time x clip."""
    later: Floats
    """Time x clip x `AHEAD_S`: the labels to come."""


class ClipCutter:
    def __init__(self, blocks: Sequence[Block], retina: Retina, viewpoints: Viewpoints) -> None:
        self._blocks, self.retina, self.viewpoints = blocks, retina, viewpoints
        lengths = np.array([len(block.frames) for block in blocks])
        self._weights = lengths / lengths.sum()
        labels = np.concatenate([block.drive.labels[block.frames] for block in blocks])
        self.label_limit = float(np.quantile(np.abs(labels), 0.995)) + viewpoints.headroom
        """Covers nearly every corrected label."""

    def nearness(self, rows: int) -> Floats:
        """For each of so many rows of the cropped picture: 0 at the horizon and 1 at the bottom."""
        crop, horizon = self.retina.crop, self.viewpoints.horizon
        down = crop + (1 - crop) * (np.arange(rows) + 0.5) / rows
        return np.asarray(np.maximum(down - horizon, 0) / (1 - horizon), np.float32)

    def _frame_numbers(self, rng: np.random.Generator, block: Block) -> NDArray[np.intp]:
        """A clip may overhang its block, and then holds still, so that every frame is as likely."""
        start = rng.integers(-CLIP_FRAMES // 2, len(block.frames) - CLIP_FRAMES // 2)
        steps = np.clip(start + np.arange(CLIP_FRAMES), 0, len(block.frames) - 1)
        return np.asarray(block.frames.start + steps, np.intp)

    def cut(self, rng: np.random.Generator, count: int) -> Clips:
        shape = (CLIP_FRAMES, count)
        gain = np.float32(self.viewpoints.gain)
        moves = self.viewpoints.moves(rng, shape, self._blocks[0].drive.rate_hz)
        slides = moves.slides(self.nearness(self.retina.thumbnail_size[1] - self.retina.crop_rows))
        labels = gain * moves.at_look_ahead
        later = gain * moves.bends.slides(1.0, np.array(AHEAD_S) / self.viewpoints.look_ahead_s)
        width, height = self.retina.size
        retinas = np.empty((*shape, height, width, 3), np.uint8)
        for clip, number in enumerate(rng.choice(len(self._blocks), count, p=self._weights)):
            block = self._blocks[number]
            frames = self._frame_numbers(rng, block)
            pictures = block.drive.frames[frames, self.retina.crop_rows :]
            labels[:, clip] += block.drive.labels[frames]
            ahead = np.minimum(
                frames[:, None] + (np.array(AHEAD_S) * block.drive.rate_hz).astype(int),
                block.frames.stop - 1,
            )
            later[:, clip] += block.drive.labels[ahead]
            if slides[:, clip].any():
                pictures = slide_rows(pictures, slides[:, clip])
            # Stacked, the frames shrink in one call, to the same result.
            seen = shrink(pictures.reshape(-1, *pictures.shape[2:]), (width, CLIP_FRAMES * height))
            retinas[:, clip] = seen.reshape(CLIP_FRAMES, height, width, 3)
        return Clips(retinas, labels, later)
