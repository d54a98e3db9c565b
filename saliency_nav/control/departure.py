"""A lane-departure warning, from where a side camera sees the lane marker."""

import math
from dataclasses import dataclass

from saliency_nav.debounce import Debounce
from saliency_nav.settings import Settings, setting

# One frame is evidence for no longer than this, however late it comes.
LONGEST_STEP_S = 0.1


@dataclass(frozen=True)
class DepartureSettings(Settings):
    """Positions are in half-widths of the picture, from its centre; positive is left."""

    wheel_position: float = setting(
        0.0, "The marker's position when it is under the wheel.", limits=(-1.0, 1.0), live=True
    )
    danger_side: str = setting(
        "right",
        "The side of the picture that the marker moves to as the vehicle leaves its lane.",
        choices=("left", "right"),
        live=True,
    )
    warn_after_s: float = setting(
        0.15,
        "Warn when the marker has been past the wheel this long.",
        limits=(0.0, 10.0),
        live=True,
    )
    clear_margin: float = setting(
        0.05, "A warning ends with the marker this far back.", limits=(0.0, 1.0), live=True
    )
    clear_after_s: float = setting(
        0.5,
        "A warning ends when the marker has been back this long.",
        limits=(0.0, 10.0),
        live=True,
    )
    lost_after_s: float = setting(
        1.0,
        "The marker is lost when it has not been seen this long.",
        limits=(0.0, 60.0),
        live=True,
    )


@dataclass(frozen=True)
class Departure:
    position: float
    """Where the marker was last seen; NaN once it is lost."""
    margin: float
    """How far that is from the wheel; negative past it."""
    warning: bool

    @property
    def tracking(self) -> bool:
        return not math.isnan(self.position)


LOST = Departure(math.nan, math.nan, False)


class DepartureMonitor:
    """Give it every frame's position, in order."""

    def __init__(self, settings: DepartureSettings | None = None) -> None:
        self.settings = settings or DepartureSettings()
        self.reset()

    def reset(self) -> None:
        self._state = LOST
        self._stamp_s = self._seen_s = -math.inf
        self._evidence = Debounce()

    def update(
        self, stamp_s: float, position: float, confidence: float = 1.0, threshold: float = 0.0
    ) -> Departure:
        """A frame whose confidence is under `threshold` leaves the state as it was.

        So a warning outlasts a gap between dashes, or a marker that slides out of the picture.
        """
        settings = self.settings
        seen = math.isfinite(position) and confidence >= threshold
        unseen_s = stamp_s - self._seen_s
        if stamp_s < self._stamp_s or unseen_s > max(settings.lost_after_s, seen * LONGEST_STEP_S):
            self.reset()
        step_s = min(stamp_s - self._stamp_s, LONGEST_STEP_S) if self._state.tracking else 0.0
        self._stamp_s = stamp_s
        if not seen:
            return self._state

        self._seen_s = stamp_s
        towards_danger = 1 if settings.danger_side == "left" else -1
        margin = towards_danger * (settings.wheel_position - position)
        warning = self._state.warning
        if warning:
            contrary, needed_s = margin > settings.clear_margin, settings.clear_after_s
        else:
            contrary, needed_s = margin <= 0, settings.warn_after_s
        lasting = self._evidence.update(contrary, step_s, needed_s)
        if contrary and lasting:
            warning, self._evidence = not warning, Debounce()
        self._state = Departure(position, margin, warning)
        return self._state
