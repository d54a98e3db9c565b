"""Places that the vehicle never was, drawn at random, and how its labels would change."""

from dataclasses import dataclass, replace

import numpy as np

from saliency_nav.arrays import Floats
from saliency_nav.evaluation.calibration import LOOK_AHEAD, Geometry
from saliency_nav.training.moves import Bends, Moves

MOVED_SHARE = 0.6
"""The share of clips that are seen from another viewpoint."""
FAR_SHARE, FAR = 0.25, 2.2
"""This share is moved so many times as far, which reaches the lane's edge."""
DEVIATIONS = (0.05, 0.2, 0.085)
"""Of each of the `Moves`, at full strength."""
WALK_MEMORY_S = 1.6
BEND_WAVELENGTHS = (3.0, 16.0)
"""In look-aheads. The short ones are chicanes, where the far lane says little about the near."""
HEADROOM = 2.0
"""The outputs reach this many deviations of the corrections beyond the sharpest steering."""
STRONGEST_CORRECTION = 1.5
"""The corrections' deviation stays under this many of the labels' own, or it would swamp them."""
PAPER_COLUMN, PAPER_COLUMNS = 1 / 32, 5


def smooth_walk(rng: np.random.Generator, shape: tuple[int, ...], memory_frames: float) -> Floats:
    """Unit-deviation noise whose first axis is time, with no sudden changes of direction."""
    times = np.arange(shape[0]).reshape(-1, *[1] * (len(shape) - 1))
    waves = (3, 1, *shape[1:])
    phases = rng.normal(0, 1.4 / memory_frames, waves) * times + rng.uniform(0, 2 * np.pi, waves)
    return np.asarray(np.sin(phases).sum(axis=0) * np.sqrt(2 / 3), np.float32)


@dataclass(frozen=True)
class Viewpoints:
    """The label is corrected to steer back: the recovery that a good driver never shows."""

    gain: float = 0.0
    """The change of label when the look-ahead row moves right by one width."""
    horizon: float = 0.0
    deviations: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Of each of the `Moves`."""
    look_ahead_s: float = 1.0
    mirrored: bool = True
    stepped: bool = False
    """Plain shifts of up to five columns, which change by at most one a frame."""

    @classmethod
    def ahead(cls, geometry: Geometry, labels: Floats) -> "Viewpoints":
        full = cls(geometry.steering_per_shift, geometry.horizon, DEVIATIONS, geometry.look_ahead_s)
        strength = min(1.0, STRONGEST_CORRECTION * float(labels.std()) / full.correction)
        shift, shear, bend = (strength * deviation for deviation in full.deviations)
        return replace(full, deviations=(shift, shear, bend))

    @classmethod
    def downward(cls) -> "Viewpoints":
        """A lane marker's position, in half-widths to the left, moves with its picture.

        In a mirror, the lane's other marker would pass for it.
        """
        return cls(gain=-2.0, deviations=(0.1, 0.0, 0.0), mirrored=False)

    def as_published(self) -> "Viewpoints":
        return replace(self, mirrored=False, stepped=True)

    @property
    def correction(self) -> float:
        """The deviation of the labels' corrections for heading and offset."""
        shift, shear, _ = self.deviations
        return abs(self.gain) * float(np.hypot(shift, shear * LOOK_AHEAD))

    @property
    def headroom(self) -> float:
        """Covers nearly every correction."""
        if self.stepped:
            return abs(self.gain) * PAPER_COLUMN * PAPER_COLUMNS
        return HEADROOM * self.correction

    def aim(self, labels: Floats) -> Floats:
        """Where the path crosses the bottom row. Further up, divide by the nearness."""
        return labels * np.float32(LOOK_AHEAD / self.gain if self.gain else 0)

    def moves(self, rng: np.random.Generator, shape: tuple[int, int], rate_hz: float) -> Moves:
        shift, shear, bend = self.deviations
        if self.stepped and self.gain:
            columns = rng.integers(-1, 2, shape).astype(np.float32)
            columns[0] = rng.integers(-PAPER_COLUMNS, PAPER_COLUMNS + 1, shape[1])
            shifts = columns.cumsum(axis=0).clip(-PAPER_COLUMNS, PAPER_COLUMNS) * PAPER_COLUMN
            return Moves(shifts, 0 * shifts, self._bends(rng, shape, rate_hz, 0 * shifts[0]))
        draws = rng.random(shape[1], np.float32)
        moved = (draws < MOVED_SHARE) * np.where(draws < FAR_SHARE, FAR, 1).astype(np.float32)
        memory_frames = WALK_MEMORY_S * rate_hz
        shifts = shift * moved * smooth_walk(rng, shape, memory_frames)
        shears = shear * moved * smooth_walk(rng, shape, memory_frames)
        return Moves(shifts, shears, self._bends(rng, shape, rate_hz, bend * (moved > 0)))

    def _bends(
        self, rng: np.random.Generator, shape: tuple[int, int], rate_hz: float, deviations: Floats
    ) -> Bends:
        frames, each = shape[0], (shape[1], 1)
        strengths = np.sqrt(2) * deviations[:, None] * rng.standard_normal(each)
        shortest, longest = np.log(BEND_WAVELENGTHS)
        wavenumbers = 2 * np.pi / np.exp(rng.uniform(shortest, longest, each))
        driven = np.arange(frames)[:, None, None] / (rate_hz * self.look_ahead_s)
        phases = rng.uniform(0, 2 * np.pi, each) + wavenumbers * driven
        return Bends(*(field.astype(np.float32) for field in (strengths, wavenumbers, phases)))
