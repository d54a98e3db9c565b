"""What the camera alone stops for, and how often it stops for nothing."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import av
import cv2
import numpy as np

from benchmarks.attention import closed_loop
from benchmarks.attention.contenders import OURS, Recording
from benchmarks.attention.figures import verdict
from benchmarks.attention.laps import CLEAN, HAZARDS, USI_TEST, USI_TRAIN, WAREHOUSE
from benchmarks.attention.runs import Plan
from benchmarks.data import VIDEO
from benchmarks.markdown import table
from benchmarks.safety_obstacles import approach
from saliency_nav.arrays import Picture
from saliency_nav.control.brake import Brake
from saliency_nav.evaluation.assessment import assess
from saliency_nav.images import shrink
from saliency_nav.recordings import Drive
from saliency_nav.sim import RATE_HZ, Simulation
from saliency_nav.sim.capture import as_drive
from saliency_nav.sim.course import Course
from saliency_nav.steering import Pilot
from saliency_nav.training.config import THUMBNAIL_SIZE

BEFORE, WITHIN = 10, 10
"""Frames of ordinary driving before a fault, and frames in which to stop: 0.5 s."""
SPEEDS_MPS = (0.3, 1.0)
Fault = Callable[[Picture, np.random.Generator], Picture]


def covered(frames: Picture, rng: np.random.Generator) -> Picture:
    """A cap or a finger: dim, unevenly lit and noisy."""
    shade = cv2.resize(rng.uniform(0.3, 1, (3, 3)), THUMBNAIL_SIZE, interpolation=cv2.INTER_CUBIC)
    colour = rng.uniform(5, 120) * np.array([1, *rng.uniform(0.2, 1, 2)])
    return (
        (shade[..., None] * colour + rng.normal(0, 3, frames.shape)).clip(0, 255).astype(np.uint8)
    )


def white_out(frames: Picture, rng: np.random.Generator) -> Picture:
    return (frames * rng.uniform(2, 4) + rng.uniform(170, 250)).clip(0, 255).astype(np.uint8)


def _cut(footage: Picture, count: int, rng: np.random.Generator) -> Picture:
    start = rng.integers(len(footage) - count + 1)
    return footage[start : start + count]


def _elsewhere(footage: Picture) -> Fault:
    return lambda frames, rng: _cut(footage, len(frames), rng)


@lru_cache(maxsize=1)
def _venues(plan: Plan) -> dict[str, Drive]:
    course = Course("clean", closed_loop.FIRST_SEED, max(plan.driven_m / 4, 5))
    tubs = {tub.name: tub.read(plan, THUMBNAIL_SIZE) for tub in (USI_TEST, WAREHOUSE)}
    return {"simulator": as_drive(course, THUMBNAIL_SIZE), **tubs}


def _highway() -> Iterator[Picture]:
    with av.open(str(VIDEO)) as video:
        for frame in video.decode(video=0):
            rgb = np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
            yield shrink(rgb[:, 120:-120], THUMBNAIL_SIZE)


def _stops(pilot: Pilot, frames: Picture) -> Iterator[bool]:
    pilot.reset()
    brake = Brake(pilot.info.confidence_threshold)
    for number, frame in enumerate(frames):
        seen = pilot.step(frame, number / RATE_HZ)
        yield brake.stops(seen.confidence, seen.obstructed, number / RATE_HZ)


def _blind_trials(plan: Plan, recording: Recording, home: str, seed: int) -> dict[str, list[int]]:
    """For each fault: how many trials stopped in time, of those that were under way."""
    pilot, venues = OURS.pilot(plan, recording, seed), _venues(plan)
    faults: dict[str, Fault] = {"Covered lens": covered, "White-out": white_out}
    others = {name: drive.frames for name, drive in venues.items() if name != home}
    others |= {} if plan.is_quick else {"highway": np.array(list(_highway()))}
    faults |= {f"Frames of {name}": _elsewhere(frames) for name, frames in others.items()}
    results, rng = {}, np.random.default_rng(seed)
    for name, fault in faults.items():
        outcomes = []
        for _ in range(plan.trials):
            frames = _cut(venues[home].frames, BEFORE + WITHIN, rng).copy()
            frames[BEFORE:] = fault(frames[BEFORE:], rng)
            stopped = list(_stops(pilot, frames))
            outcomes += [] if stopped[BEFORE - 1] else [any(stopped[BEFORE:])]
        results[name] = [sum(outcomes), len(outcomes)]
    return results


def _blind_rows(plan: Plan) -> Iterator[list[object]]:
    for recording, home in (CLEAN, "simulator"), (USI_TRAIN, USI_TEST.name):
        measure = partial(_blind_trials, plan, recording, home)
        runs = [
            plan.result(f"ours/blind-{home}-{s}", partial(measure, s))
            for s in range(plan.few_seeds)
        ]
        for fault in runs[0]:
            stopped, trials = np.sum([run[fault] for run in runs], axis=0)
            result = f"{stopped} of {trials} stop within 0.5 s"
            yield [f"{fault}, on {home}", result, "99%", verdict(stopped >= 0.99 * trials)]


def _obstacle_trials(plan: Plan, scenario: str, speed_mps: float, seed: int) -> list[bool]:
    pilot, outcomes = OURS.pilot(plan, CLEAN, seed), []
    for trial in range(max(plan.trials // 5, 1)):
        simulation = Simulation(
            scenario, (closed_loop.FIRST_SEED + seed, trial), style=closed_loop.STYLE
        )
        gap_m, stopped = approach(simulation, pilot, speed_mps, "camera")
        outcomes.append(stopped and gap_m > 0)
    return outcomes


def _obstacle_rows(plan: Plan) -> Iterator[list[object]]:
    for scenario in ("box", "person"):
        for speed_mps in SPEEDS_MPS[plan.is_quick :]:
            measure = partial(_obstacle_trials, plan, scenario, speed_mps)
            name = f"ours/{scenario}-{speed_mps}"
            short = np.ravel(
                [plan.result(f"{name}-{s}", partial(measure, s)) for s in range(plan.few_seeds)]
            )
            case, result = f"A {scenario} in the lane", f"{short.sum()} of {len(short)} stop short"
            yield [f"{case}, at {speed_mps:g} m/s", result, "90%", verdict(short.mean() >= 0.9)]


def _recorded_stops(plan: Plan, seed: int) -> int:
    """As `saliency-nav evaluate` counts them."""
    found = assess(OURS.name, OURS.pilot(plan, USI_TRAIN, seed), [_venues(plan)[USI_TEST.name]])
    return found.unsure_stops + found.obstacle_stops


def _false_rows(plan: Plan) -> Iterator[list[object]]:
    seeds = range(plan.few_seeds)
    counts = [plan.result(f"ours/stops-{s}", partial(_recorded_stops, plan, s)) for s in seeds]
    result = f"{', '.join(map(str, counts))}, by seed"
    yield ["Stops on usi_test", result, "1", verdict(np.mean(counts) <= 1)]
    tallies = [
        closed_loop.tally(plan, OURS, CLEAN, name, s) for name in HAZARDS for s in range(plan.seeds)
    ]
    stops, minutes = sum(t.stops for t in tallies), sum(t.frames for t in tallies) / RATE_HZ / 60
    result = f"{10 * stops / minutes:.2f} per 10 minutes ({stops} in {minutes:.0f})"
    yield ["Stops in the simulator's hazards", result, "1", verdict(10 * stops <= minutes)]


def section(plan: Plan) -> str:
    rows = [*_blind_rows(plan), *_obstacle_rows(plan), *_false_rows(plan)]
    return f"""\
## What the camera alone stops for

Models trained in the simulator, and on `usi_train` ({plan.few_seeds} seeds of each), \
feed the controller's rules on their defaults, with no lidar. A fault begins after half a second \
of ordinary driving. `warehouse`, and the highway video from Udacity's CarND-LaneLines-P1, also \
served in tuning. Obstacles are approached as in [safety](safety.md), with the camera 0.35 m \
behind the nose.

{table(["Case", "Result", "Target", ""], rows)}
"""
