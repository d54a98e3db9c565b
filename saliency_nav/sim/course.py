"""Longer drives: a distance covered over several tracks, by a model or the scripted driver."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from saliency_nav.arrays import Picture
from saliency_nav.control.brake import Brake
from saliency_nav.control.geometry import convert
from saliency_nav.errors import InputError
from saliency_nav.labels import LabelKind
from saliency_nav.sim.camera import Camera
from saliency_nav.sim.driver import DRIFT_M
from saliency_nav.sim.simulation import RATE_HZ, SPEED_MPS, Simulation
from saliency_nav.sim.vehicle import MAX_WHEEL_ANGLE_RAD, WHEELBASE_M
from saliency_nav.steering import Perception, Pilot

LEG_M = 125.0
"""A course moves to a new track after at most this far."""
LONGEST_M = 100_000.0
PAUSE_S = 5.0
"""The gap in the stamps between one track and the next."""

Hint = Callable[[Simulation], Picture]


@dataclass(frozen=True)
class Course:
    scenario: str = "clean"
    seed: int = 0
    distance_m: float = 1000.0
    speed_mps: float = SPEED_MPS
    rate_hz: float = RATE_HZ
    camera: Camera = field(default_factory=Camera)
    styles: tuple[int, ...] = (0, 1, 2)
    """The hazards' looks, which the tracks take in turn."""
    drift_m: float = DRIFT_M
    """How far the scripted driver wanders."""

    def __post_init__(self) -> None:
        if not 0 < self.distance_m <= LONGEST_M:
            raise InputError(f"The distance must be over 0 and at most {LONGEST_M:,.0f} m.")

    @property
    def leg_count(self) -> int:
        return math.ceil(self.distance_m / LEG_M)

    def legs(self) -> Iterator[Simulation]:
        for leg in range(self.leg_count):
            style = self.styles[leg % len(self.styles)]
            yield Simulation(self.scenario, (self.seed, leg), self.camera, style, self.drift_m)


class Tick(NamedTuple):
    """One frame of a drive, and the command that answered it."""

    stamp_s: float
    rgb: Picture
    curvature: float
    seen: Perception | None
    simulation: Simulation


@dataclass
class Tally:
    distance_m: float = 0.0
    departures: int = 0
    """Times that the vehicle's centre left the lane, or the vehicle stopped."""
    stops: int = 0
    frames: int = 0
    summed_offset_m: float = 0.0

    @property
    def mean_offset_m(self) -> float:
        return self.summed_offset_m / max(self.frames, 1)


def _curvature(steering: float, kind: LabelKind) -> float:
    return convert(steering, kind, LabelKind.CURVATURE, WHEELBASE_M, MAX_WHEEL_ANGLE_RAD)


def drive(
    course: Course, pilot: Pilot | None, tally: Tally, hint: Hint | None = None
) -> Iterator[Tick]:
    """Drive the course frame by frame, keeping the tally up to date."""
    dt_s, start_s = 1 / course.rate_hz, 0.0
    threshold = pilot.info.confidence_threshold if pilot else 0.0
    for simulation in course.legs():
        before_m, before_departures = tally.distance_m, tally.departures
        brake = Brake(threshold)
        while simulation.distance_m < course.distance_m / course.leg_count:
            rgb, stamp_s = simulation.render(), start_s + simulation.time_s
            if pilot is None:
                seen, curvature = None, simulation.scripted_steering(dt_s)
            else:
                seen = pilot.step(rgb, stamp_s, hint(simulation) if hint else None)
                curvature = _curvature(seen.steering, pilot.info.kind)
            yield Tick(stamp_s, rgb, curvature, seen, simulation)
            departures = simulation.departures
            simulation.advance(curvature, course.speed_mps, dt_s)
            stopped = seen and brake.stops(seen.confidence, seen.obstructed, stamp_s)
            if stopped and simulation.departures == departures:
                simulation.count_stop()
                tally.stops += 1
            if pilot is not None and simulation.departures > departures:
                brake = Brake(threshold)
                pilot.reset()
            tally.frames += 1
            tally.summed_offset_m += abs(simulation.left_m)
            tally.distance_m = before_m + simulation.distance_m
            tally.departures = before_departures + simulation.departures
        start_s += simulation.time_s + PAUSE_S


def driven(course: Course, pilot: Pilot | None, hint: Hint | None = None) -> Tally:
    """The result of a whole drive."""
    tally = Tally()
    for _ in drive(course, pilot, tally, hint):
        pass
    return tally
