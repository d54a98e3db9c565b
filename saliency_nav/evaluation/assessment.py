"""All that is measured of one model on some recordings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from saliency_nav.arrays import Floats
from saliency_nav.control.brake import Brake
from saliency_nav.evaluation.label_check import LabelCheck
from saliency_nav.evaluation.redrive import autonomy, redrive
from saliency_nav.evaluation.scores import Score, Trace, score, trace
from saliency_nav.recordings import Drive
from saliency_nav.steering import Pilot

BENDS = {"Straight": 0.1, "Gentle": 0.35, "Medium": 0.65, "Sharp": np.inf}
"""Where each class ends, as a share of the driver's hardest steering."""
MOMENT_S = 0.5
MOMENTS_APART_S = 3.0


class Bend(NamedTuple):
    name: str
    frames: int
    mae: float
    mean_mae: float
    reach: float
    """The model's steering into the bend, as a share of the driver's."""


@dataclass(frozen=True)
class Assessment:
    name: str
    pilot: Pilot
    drives: Sequence[Drive]
    trace: Trace
    """Over all the drives, end to end. Frames are numbered likewise."""
    interventions: list[int]
    redriven_s: float
    """Zero if no drive could be re-driven."""

    @cached_property
    def score(self) -> Score | None:
        labelled = all(drive.labelled for drive in self.drives)
        return score(self.trace.labels, self.trace.steering) if labelled else None

    @property
    def autonomy(self) -> float | None:
        return autonomy(len(self.interventions), self.redriven_s) if self.redriven_s else None

    @property
    def unsure_share(self) -> float:
        return float(np.mean(self.trace.confidence < self.pilot.info.confidence_threshold))

    @cached_property
    def unsure_stops(self) -> int:
        """How often doubt lasted long enough for a controller with default settings to stop."""
        return self._stops(self.trace.confidence, np.zeros_like(self.trace.obstructed))

    @cached_property
    def obstacle_stops(self) -> int:
        return self._stops(np.ones_like(self.trace.confidence), self.trace.obstructed)

    def _stops(self, confidence: Floats, obstructed: Floats) -> int:
        """Of a vehicle that is under way at the first frame, with the recordings' gaps closed."""
        threshold = self.pilot.info.confidence_threshold
        if confidence.min() >= threshold and not obstructed.any():
            return 0
        stamps = np.concatenate([np.full(len(d), 1 / d.rate_hz) for d in self.drives]).cumsum()
        frames = zip(confidence.tolist(), (obstructed > 0).tolist(), stamps.tolist(), strict=True)
        standing = starmap(Brake(threshold).stops, [(1.0, False, 0.0), *frames])
        return sum(now and not before for before, now in pairwise(standing))

    @cached_property
    def bends(self) -> list[Bend]:
        labels, steering = self.trace.labels, self.trace.steering
        if self.score is None or not labels.any():
            return []
        sharpness = np.abs(labels) / np.quantile(np.abs(labels[labels != 0]), 0.99)
        classes = np.searchsorted(list(BENDS.values()), sharpness)
        return [
            Bend(
                name,
                int(inside.sum()),
                float(np.abs(steering - labels)[inside].mean()),
                float(np.abs(labels.mean() - labels)[inside].mean()),
                float((steering * np.sign(labels))[inside].sum() / np.abs(labels[inside]).sum())
                if number
                else 1.0,
            )
            for number, name in enumerate(BENDS)
            if (inside := classes == number).any()
        ]

    def worst_moments(self, count: int) -> list[int]:
        """Frames of lasting error, or with no labels of least confidence, well apart."""
        traced, rate_hz = self.trace, self.drives[0].rate_hz
        faults = np.abs(traced.steering - traced.labels) if self.score else 1 - traced.confidence
        window = min(max(1, round(MOMENT_S * rate_hz)), len(faults))
        faults = faults * np.convolve(faults, np.ones(window), "same")
        moments: list[int] = []
        apart = round(MOMENTS_APART_S * rate_hz)
        while len(moments) < count and faults.max() >= 0:
            moments.append(worst := int(faults.argmax()))
            faults[max(worst - apart, 0) : worst + apart + 1] = -1
        return moments

    def figures(self) -> dict[str, Any]:
        unscored = {"frames": len(self.trace.labels), "mae": None, "rmse": None}
        return {
            "model": self.name,
            "kind": self.pilot.info.kind,
            **(asdict(self.score) if self.score else unscored),
            "unsure_share": self.unsure_share,
            "unsure_stops": self.unsure_stops,
            "obstacle_stops": self.obstacle_stops,
            "interventions": len(self.interventions) if self.redriven_s else None,
            "autonomy": self.autonomy,
        }


def assess(
    name: str,
    pilot: Pilot,
    drives: Sequence[Drive],
    checks: Sequence[LabelCheck] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Assessment:
    """With the drives' `checks`, re-drive each one whose labels agree with its pictures."""
    geometries = [check.geometry for check in checks] if checks else [None] * len(drives)
    total = sum(len(d) * (2 if g else 1) for d, g in zip(drives, geometries, strict=True))
    done = 0

    def stretches(drive: Drive) -> Iterator[range]:
        nonlocal done
        for run in drive.runs:
            yield run
            progress(done := done + len(run), total)

    traced = trace(pilot, ((drive, run) for drive in drives for run in stretches(drive)))
    interventions, redriven_s, first = [], 0.0, 0
    for drive, geometry in zip(drives, geometries, strict=True):
        if geometry:
            for run in stretches(drive):
                interventions += [first + n for n in redrive(pilot, drive, run, geometry)]
            redriven_s += len(drive) / drive.rate_hz
        first += len(drive)
    return Assessment(name, pilot, drives, traced, interventions, redriven_s)
