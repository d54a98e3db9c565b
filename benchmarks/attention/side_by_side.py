"""Films the first fork at which the ungated twin leaves its lane and the gated vehicle does not."""

from collections import deque
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.attention import closed_loop
from benchmarks.attention.contenders import OURS, TWIN, Contender
from benchmarks.attention.laps import CLEAN
from benchmarks.attention.runs import Plan
from saliency_nav.arrays import Picture
from saliency_nav.evaluation.video import Video, label
from saliency_nav.sim import RATE_HZ
from saliency_nav.sim.course import Tally, Tick, drive
from saliency_nav.steering.views import saliency_view

BEFORE, AFTER = 40, 14
SLOWED = 2
APART_M = 6.0


def _panel(tick: Tick, title: str) -> Picture:
    assert tick.seen is not None
    view = label(saliency_view(tick.rgb, tick.seen), title)
    return np.asarray(cv2.copyMakeBorder(view, 0, 0, 2, 2, cv2.BORDER_CONSTANT))


def _ticks(plan: Plan, who: Contender, seed: int, tally: Tally) -> Iterator[Tick]:
    return drive(closed_loop.held_out(plan, "forks", seed), who.pilot(plan, CLEAN, seed), tally)


def _departures_m(plan: Plan, who: Contender, seed: int) -> list[float]:
    tally, places_m = Tally(), list[float]()
    for _ in _ticks(plan, who, seed, tally):
        if tally.departures > len(places_m):
            places_m.append(tally.distance_m)
    return places_m


def _misleading_forks(plan: Plan) -> Iterator[tuple[int, float]]:
    """The seed and the place of each departure that only the twin makes."""
    for seed in range(plan.seeds):
        if not closed_loop.tally(plan, TWIN, CLEAN, "forks", seed).departures:
            continue
        ours_m = np.array(_departures_m(plan, OURS, seed))
        for place_m in _departures_m(plan, TWIN, seed):
            if (abs(ours_m - place_m) > APART_M).all():
                yield seed, place_m


def _up_to(
    plan: Plan, who: Contender, seed: int, place_m: float
) -> tuple[deque[Tick], Iterator[Tick]]:
    """The last frames before a place, and the drive from there on."""
    tally = Tally()
    ticks = _ticks(plan, who, seed, tally)
    return deque(takewhile(lambda _: tally.distance_m < place_m, ticks), BEFORE), ticks


def film(plan: Plan, path: Path) -> None:
    fork = next(_misleading_forks(plan), None)
    seed, place_m = fork or (0, plan.driven_m)
    (gated, ticks), (ungated, _) = (_up_to(plan, who, seed, place_m) for who in (OURS, TWIN))
    left = [_panel(tick, "gate (red: ignored)") for tick in (*gated, *islice(ticks, AFTER))]
    right = [_panel(tick, "no gate") for tick in ungated]
    if fork:
        # The simulator puts the vehicle back at once; the film dwells on where it went.
        right += [label(right[-1].copy(), "left the lane", bottom=42)] * AFTER
    with Video(path, RATE_HZ / SLOWED) as video:
        for panels in zip(left, right, strict=False):
            video.write(np.hstack(panels))
