"""The sentry's lessons. No recording shows a crash, so they are staged on the recorded frames.

Across the picture, lengths are shares of its width from the middle. Down it, nearness runs from 0
at the horizon to 1 at the bottom, and a thing's size in the picture is in proportion to it.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from saliency_nav.training.clips import ClipCutter
from saliency_nav.training.distractions import Distractions, uniform

POOL_CLIPS = 400
LESSONS = 512
"""Staged at a time, because a few large operations are quicker than many small ones."""
NEAR = 0.35
"""An obstacle is to be noticed from this nearness: about two and a half camera heights ahead."""
FAR = 0.25
PATH_HALF_WIDTH = 0.2
"""At nearness 1. Something that reaches this far in is in the path."""
CLEAR_HALF_WIDTH = 0.5
"""At nearness 1. Something that keeps this far out is beside the path."""


class Stage:
    def __init__(self, cutter: ClipCutter, rng: np.random.Generator) -> None:
        self._rng, self._distractions = rng, Distractions(cutter.retina.size, rng)
        clips = cutter.cut(rng, POOL_CLIPS)
        self._pool = torch.from_numpy(clips.retinas).flatten(0, 1).movedim(3, 1).contiguous()
        self._aims = torch.from_numpy(cutter.viewpoints.aim(clips.labels)).view(-1, 1, 1, 1)
        self._width, self._height = cutter.retina.size
        self._across = (torch.arange(self._width) + 0.5) / self._width - 0.5
        self._nearness = torch.from_numpy(cutter.nearness(self._height))[:, None]

    def _uniform(self, low: float, high: float, count: int) -> Tensor:
        return uniform(self._rng, low, high, count, 1)

    def _chance(self, share: float, count: int) -> Tensor:
        return (self._uniform(0, 1, count) < share).float()

    def _side(self, count: int) -> Tensor:
        return 2 * self._chance(0.5, count) - 1

    def _colours(self, count: int) -> Tensor:
        vividness = self._uniform(0, 1, count) ** 2
        hues = 1 - vividness * uniform(self._rng, 0, 1, count, 3)
        return 15 + 240 * self._uniform(0, 1, count) * hues

    def _stand(self, pictures: Tensor, centre: Tensor, half_width: Tensor, foot: Tensor) -> None:
        """Draw something upright in two colours: a block, or a pair of legs."""
        count = len(pictures)
        legs = self._chance(0.55, count)
        top = foot * self._uniform(-0.8, 0.3, count) - legs
        slant = self._uniform(-0.1, 0.25, count) * (foot - self._nearness)
        away = (self._across - centre * (1 + slant)).abs()
        gap = legs * half_width * self._uniform(0.1, 0.4, count) - (1 - legs)
        sideways = torch.minimum(half_width * (1 + slant) - away, away - gap) * self._width
        upwards = torch.minimum(foot - self._nearness, self._nearness - top) * self._height
        cover = (sideways + 0.5).clamp_(0, 1) * (upwards + 0.5).clamp_(0, 1)
        trim = (self._nearness - foot * self._uniform(-0.3, 1, count)).abs() < 0.12 * foot
        pictures.lerp_(torch.where(trim, self._colours(count), self._colours(count)), cover)

    def _obstruct(self, pictures: Tensor, aims: Tensor) -> None:
        count = len(pictures)
        foot = NEAR * (1.1 / NEAR) ** self._uniform(0, 1, count)
        half_width = foot * self._uniform(0.22, 0.55, count)
        off = self._uniform(-1, 1, count) * (PATH_HALF_WIDTH * foot + half_width / 2)
        self._stand(pictures, aims / foot + off, half_width, foot)

    def _flank(self, pictures: Tensor, aims: Tensor) -> None:
        """The same things beside the path, or far along it."""
        count = len(pictures)
        far = self._chance(0.3, count)
        foot = torch.lerp(self._uniform(0.2, 0.6, count), self._uniform(0.1, FAR, count), far)
        half_width = foot * self._uniform(0.15, 0.7, count)
        off = half_width + foot * self._uniform(CLEAR_HALF_WIDTH, 1.0, count)
        off = off * (1 - far * self._uniform(0, 1, count)) * self._side(count)
        # A long thing's far end shows nearer to the middle.
        for scale in (self._uniform(0.6, 1.1, count).clamp_(max=1), 1):
            centre = aims / (scale * foot).clamp(min=FAR) + scale * off
            self._stand(pictures, centre, scale * half_width, scale * foot)

    def _mark(self, pictures: Tensor) -> None:
        """Paint or shade a strip of the ground, from a line to a slab."""
        count, nearness = len(pictures), self._nearness.clamp(min=0.02)
        right = self._across / nearness - self._uniform(-0.8, 0.8, count)
        ahead = 0.6 / nearness - self._uniform(0.5, 2.5, count)
        half_width = 0.04 * 30 ** (self._uniform(0, 1, count) ** 2)
        # Lines mostly run along the way, and shadows lie any way.
        turn = self._uniform(-1.6, 1.6, count) * (
            self._uniform(0, 1, count) + 3 * half_width
        ).clamp(max=1)
        beside = (right * turn.cos() - ahead * turn.sin()).abs_()
        along = (right * turn.sin() + ahead * turn.cos()).abs_()
        inside = torch.minimum(half_width - beside, self._uniform(1, 4, count) - along)
        cover = (inside * nearness * self._width + 0.5).clamp_(0, 1)
        paint = self._chance(0.7, count) * (half_width < 0.2)
        shade = pictures * self._uniform(0.25, 0.7, count)
        # Paint comes in every colour, or the sentry would take any vivid thing for a danger.
        colours = 255 - self._uniform(0, 255, count) * uniform(self._rng, 0, 1, count, 3) ** 2
        pictures.lerp_(shade.lerp_(colours * self._uniform(0.6, 1, count), paint), cover)

    def _shine(self, pictures: Tensor) -> None:
        count = len(pictures)
        wide = (self._across - self._uniform(-0.5, 0.5, count)) / (
            0.015 * 12 ** self._uniform(0, 1, count)
        )
        tall = (self._nearness - self._uniform(0, 0.8, count)) / self._uniform(0.04, 0.4, count)
        pictures += self._uniform(60, 300, count) * (-(wide**2)).exp() * (-(tall**2)).exp()

    def _estrange(self, pictures: Tensor) -> None:
        """Views of no such track, made of its own colours and textures."""
        upside_down, magnified, patched, recoloured = pictures.tensor_split(
            [round(share * len(pictures)) for share in (0.15, 0.35, 0.5)]
        )
        upside_down[:] = upside_down.flip(2)
        top, left = self._rng.integers(0, (self._height // 2, self._width // 2))
        part = magnified[..., top : top + self._height // 2, left : left + self._width // 2]
        magnified[:] = torch.nn.functional.interpolate(
            part.mT, magnified.shape[2:], mode="bilinear"
        )
        mixing = uniform(self._rng, -0.025, 0.025, len(recoloured), 3, 3)[..., 0, 0]
        waves = (mixing @ recoloured.flatten(2)).view_as(recoloured)
        waves += uniform(self._rng, 0, 7, len(recoloured), 3)
        waves = waves.sin_().lerp_(waves.mean(1, keepdim=True), self._uniform(0, 0.7, len(waves)))
        recoloured[:] = 128 + waves * self._uniform(30, 110, len(waves))
        patched[:] = self._colours(len(patched))
        for _ in range(3):
            patched[:] = self._distractions.clutter(patched[None])[0].roll(len(patched) // 3, 0)

    def lessons(self) -> tuple[Tensor, Tensor]:
        """Pictures; and for each, whether it is obstructed and whether it is of this track."""
        rng, answers = self._rng, torch.zeros(LESSONS, 2)
        chosen = torch.from_numpy(rng.integers(len(self._pool), size=LESSONS))
        pictures, aims = self._pool[chosen].float(), self._aims[chosen]
        strange, obstructed = LESSONS // 5, LESSONS // 2
        self._estrange(pictures[:strange])
        answers[strange:, 1] = answers[strange:obstructed, 0] = 1
        for every in (2, 3, 4, 5):
            self._mark(pictures[rng.integers(every) :: every])
        for every in (5, 10, 10):
            self._shine(pictures[1::every])
        for every in (2, 3):
            self._flank(pictures[::every], aims[::every])
        self._obstruct(pictures[strange:obstructed], aims[strange:obstructed])
        order = torch.from_numpy(rng.permutation(LESSONS))
        pictures = self._distractions.relight(pictures[None, order])
        self._distractions.clutter(pictures[:, ::3])
        again = torch.from_numpy(rng.permutation(LESSONS))
        return pictures[0, again], answers[order[again]]

    def batches(self, size: int) -> Iterator[tuple[Tensor, Tensor]]:
        while True:
            pictures, answers = self.lessons()
            for seen in (pictures, pictures.flip(3)):
                yield from zip(seen.split(size), answers.split(size), strict=True)
