"""Which command belongs to each frame, and which frames show ordinary forward driving."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from saliency_nav.labels import LabelKind
from saliency_nav.recordings.source import Command

Reals = NDArray[np.float64]
Mask = NDArray[np.bool_]

MIN_SPEED = 0.02
"""In m/s, or as a share of full throttle: less moves no vehicle."""
MIN_SPIN_RADPS = 0.05
MAX_CURVATURE = 10.0
"""In 1/m. A turn tighter than 10 cm is about a point between the wheels."""
COAST_S = 1.0
"""How long a car is taken to roll on after its throttle is released."""
BRAKE_S = 0.5
"""A shorter pull on a model car's throttle is a touch of the brake; a longer one reverses it."""
STALE_S = 1.0
"""A base stops within this time when a steady stream of commands ends."""
MAX_JITTER_S = 0.25
"""Two clocks that disagree by more than this, after their offset, are not running together."""
SAME_TIME_S = 1e-4
"""Covers the rounding of stamps since 1970 in a float."""


def frame_times(recorded: Reals, camera: Reals) -> tuple[Reals, Reals, list[str]]:
    """The frames' stamps, their times on the commands' clock, and any note for the user.

    The recorder's clock is the only one that every topic shares, but it stamps frames in bursts.
    The camera's clock has the true spacing, which is also what the vehicle will see.
    """
    if len(camera) < 2:
        return recorded, recorded, []
    if np.mean(np.diff(camera) > 0) < 0.9:
        note = "The camera's stamps are zero or stuck, so the times of recording were used."
        return recorded, recorded, [note]
    offset = float(np.median(recorded - camera))
    shifted = camera + offset
    together = np.abs(shifted - recorded) < MAX_JITTER_S
    if np.mean(together) < 0.9:
        note = "The camera's clock drifts or jumps, so labels were matched by time of recording."
        return shifted, recorded, [note]
    times = np.where(together, shifted, recorded)
    note = f"The camera's clock is {offset:,.1f} s off the recorder's; this was allowed for."
    return times, times, [note] if abs(offset) > 1 else []


def label_frames(
    times: Reals, commands: Sequence[Command], kind: LabelKind
) -> tuple[Reals, Reals, dict[str, Mask]]:
    """The label and the speed in force at each time, and the frames to leave out, by reason."""
    commands = sorted(commands, key=lambda command: command.stamp_s)
    stamps, speed, turn = np.array([command[:3] for command in commands]).T
    at = np.maximum(np.searchsorted(stamps, times + SAME_TIME_S) - 1, 0)
    age = times + SAME_TIME_S - stamps[at]
    reasons = {"without a command": (age < 0) | (age > _lifetime(stamps, speed, turn))}
    unusable = np.array([command.unusable for command in commands], dtype=object)
    faults = {reason: unusable == reason for reason in sorted(set(unusable) - {""})}
    faults["with an invalid command"] = ~(np.isfinite(speed) & np.isfinite(turn))
    faults |= _not_driving(stamps, speed, turn, kind)
    reasons |= {reason: mask[at] for reason, mask in faults.items()}
    if kind is LabelKind.CURVATURE:
        with np.errstate(invalid="ignore"):
            turn = turn / np.maximum(speed, MIN_SPEED)
    return turn[at], speed[at], reasons


def _lifetime(stamps: Reals, speed: Reals, turn: Reals) -> float:
    """How long a command stays in force when no other follows.

    A sender that repeats itself on a timer has stopped when it falls silent. One that publishes
    only on change, like a joystick or a keyboard, is being held still.
    """
    if len(stamps) < 10:
        return np.inf
    steps = np.diff(stamps)
    period = float(np.median(steps))
    on_a_timer = np.mean(np.abs(steps - period) < period / 2) > 0.9
    repeats = np.mean((speed[1:] == speed[:-1]) & (turn[1:] == turn[:-1])) > 0.1
    return max(STALE_S, 3 * period) if on_a_timer and repeats else np.inf


def _not_driving(stamps: Reals, speed: Reals, turn: Reals, kind: LabelKind) -> dict[str, Mask]:
    reversing, idle = speed <= -MIN_SPEED, np.abs(speed) < MIN_SPEED
    if kind is LabelKind.CURVATURE:
        spinning = np.abs(turn) > np.where(idle, MIN_SPIN_RADPS, MAX_CURVATURE * np.abs(speed))
        return {"reversing": reversing, "spinning": spinning, "standing": idle}
    if kind is LabelKind.NORMALISED:
        # A throttle is not a speed: the car still moves forwards while it brakes or coasts.
        for start, stop in np.flatnonzero(np.diff(np.r_[False, reversing, False])).reshape(-1, 2):
            if stamps[stop - 1] - stamps[start] < BRAKE_S:
                reversing[start:stop] = False
        pushed = np.where(speed >= MIN_SPEED, stamps, -np.inf)
        idle &= stamps - np.maximum.accumulate(pushed) > COAST_S
    return {"reversing": reversing, "standing": idle}
