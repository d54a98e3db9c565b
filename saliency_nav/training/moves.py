"""How the rows of a picture of flat ground slide when the vehicle, or its way, is moved."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from saliency_nav.arrays import Floats
from saliency_nav.evaluation.calibration import LOOK_AHEAD


class Bends(NamedTuple):
    """Curvature added to the way ahead: for each clip a wave, which the vehicle drives along.

    Distances are in look-aheads. Each field is clip x 1, and the phases are time x clip x 1.
    """

    strengths: Floats
    wavenumbers: Floats
    phases: Floats

    def slides(
        self, distance: Floats | float, driven: NDArray[np.floating] | float = 0.0
    ) -> Floats:
        """How far the way at a distance moves in the picture, once the vehicle has driven on."""
        here, turn = self.phases + self.wavenumbers * driven, self.wavenumbers * distance
        off_tangent = np.sin(here) + turn * np.cos(here) - np.sin(here + turn)
        return np.asarray(2 * self.strengths * off_tangent / (self.wavenumbers * turn), np.float32)


class Moves(NamedTuple):
    """Each is time x clip, in picture widths to the right."""

    shifts: Floats
    """Of every row: a heading error."""
    shears: Floats
    """At the bottom row, and nothing at the horizon: a sideways offset."""
    bends: Bends

    def slides(self, nearness: Floats) -> Floats:
        """Time x clip x row."""
        distance = (LOOK_AHEAD + 0.05) / (nearness + 0.05)
        straight = self.shifts[..., None] + self.shears[..., None] * nearness
        return straight + self.bends.slides(distance)

    @property
    def at_look_ahead(self) -> Floats:
        return self.slides(np.array([LOOK_AHEAD], np.float32))[..., 0]
