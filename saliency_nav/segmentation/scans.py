"""Range scans as vectors: an area for each direction, and an input for each range."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from saliency_nav.errors import InputError
from saliency_nav.segmentation.codes import PopulationCode
from saliency_nav.segmentation.kernels import Indices, Reals
from saliency_nav.segmentation.results import Found, Segmentation

if TYPE_CHECKING:
    from saliency_nav.segmentation.model import Model

MAX_BEAMS = 100_000
# Fewer beams than this are more often a stray return at an edge than a thing.
LEAST_BEAMS = 3
# A beam belongs with a sector's reading if it lies within this many range units of it.
TOLERANCE = 2.0


class Scan(NamedTuple):
    ranges: Reals
    """In metres, and NaN where a beam has no return."""
    first_rad: float
    step_rad: float

    @classmethod
    def of(cls, message: Any) -> "Scan":
        """From anything with a LaserScan's fields."""
        if len(message.ranges) > MAX_BEAMS:
            raise InputError(f"A scan may have up to {MAX_BEAMS:,} beams.")
        first, step = float(message.angle_min), float(message.angle_increment)
        if not math.isfinite(first + step) or abs(step) < 1e-6:
            raise InputError(f"The scan's angle_min is {first:g} and angle_increment {step:g}.")
        ranges = np.array(message.ranges, np.float64)
        # Some drivers leave the limits at zero, and some mark no return with 0 or range_max.
        farthest = message.range_max if message.range_max > 0 else np.inf
        ranges[~((ranges > 0) & (ranges < farthest)) | (ranges < message.range_min)] = np.nan
        return cls(ranges, first, step)

    @property
    def angles(self) -> Reals:
        return self.first_rad + self.step_rad * np.arange(len(self.ranges))

    @property
    def points(self) -> Reals:
        """Beams x 2: x and y in the scan's frame."""
        return np.stack([np.cos(self.angles), np.sin(self.angles)], axis=1) * self.ranges[:, None]


@dataclass(frozen=True)
class ScanCode:
    """The sectors go all the way round, so one model serves a lidar of any span or beam count."""

    sectors: int = 720
    units: int = 300
    knee_m: float = 1.0
    farthest_m: float = 100.0

    @cached_property
    def _code(self) -> PopulationCode:
        return PopulationCode(self.sectors, self.units, 0.0, float(self._warp(self.farthest_m)))

    def _warp(self, ranges: Any) -> Reals:
        """Far off, a slanted surface steps in proportion to its range. Near by, noise rules."""
        return np.log1p(ranges / self.knee_m)

    @property
    def areas(self) -> Indices:
        return self._code.areas

    def encode(self, scans: Sequence[Scan]) -> sparse.csr_matrix:
        return self._code.encode([self._readings(scan) for scan in scans])

    def _readings(self, scan: Scan) -> Reals:
        """The warped range of the return nearest to each sector's middle."""
        beams = np.flatnonzero(~np.isnan(scan.ranges))
        if not len(beams):
            return np.full(self.sectors, np.nan)
        places = self._places(scan)[beams]
        order = np.argsort(places)
        around = np.concatenate([places[order] + turn * self.sectors for turn in (-1, 0, 1)])
        middles = np.arange(self.sectors)
        nearest = np.searchsorted((around[1:] + around[:-1]) / 2, middles)
        # This reach bridges one lost beam, so that a dark speck does not cut a wall in two.
        reach = max(1.0, 1.01 * abs(scan.step_rad) * self.sectors / math.tau)
        ranges = scan.ranges[beams[order][nearest % len(beams)]]
        return np.where(np.abs(around[nearest] - middles) <= reach, self._warp(ranges), np.nan)

    def _places(self, scan: Scan) -> Reals:
        return scan.angles * (self.sectors / math.tau) % self.sectors

    def group(self, model: "Model", scan: Scan) -> tuple[Indices, list[float]]:
        """Each beam's object, or -1, and the objects' scores, best first."""
        readings = self._readings(scan)
        found = model.segment(self._code.encode(readings))
        # A sector goes to the object that has the unit nearest to its reading.
        owners = np.full(self.sectors, -1)
        if found:
            sectors, units = np.divmod(np.concatenate([each.indices for each in found]), self.units)
            numbers = np.repeat(np.arange(len(found)), [len(each.indices) for each in found])
            distance = np.abs(self._code.low + units * self._code.spacing - readings[sectors])
            for chosen in (distance > self._code.spacing / 2, distance <= self._code.spacing / 2):
                owners[sectors[chosen]] = numbers[chosen]
        # A beam goes with whichever sector beside it has the more similar reading.
        below = self._places(scan).astype(np.int64)
        beside = np.stack([below, below + 1]) % self.sectors
        apart = np.nan_to_num(np.abs(readings[beside] - self._warp(scan.ranges)), nan=np.inf)
        labels = np.where(apart[0] <= apart[1], *owners[beside])
        labels[apart.min(axis=0) > TOLERANCE * self._code.spacing] = -1
        large = np.bincount(labels + 1, minlength=len(found) + 1)[1:] >= LEAST_BEAMS
        renumbered = np.append(np.where(large, np.cumsum(large) - 1, -1), -1)
        return renumbered[labels], [
            each.score for each, keep in zip(found, large, strict=True) if keep
        ]


def segmentation_of(scan: Scan, labels: Indices, scores: Sequence[float]) -> Segmentation:
    """What `ScanCode.group` returns, as objects whose indices are beams."""
    objects = [Found(np.flatnonzero(labels == k), score) for k, score in enumerate(scores)]
    return Segmentation(objects, np.flatnonzero((labels < 0) & ~np.isnan(scan.ranges)))
