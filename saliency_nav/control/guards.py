"""Watches on the sensors. Each raises InputError, with the reason, when the vehicle must stop."""

import math

from saliency_nav.control.pace import stoppable_speed_mps
from saliency_nav.control.scan import Scan
from saliency_nav.control.settings import ControllerSettings
from saliency_nav.debounce import ROUNDING_S
from saliency_nav.errors import InputError

# A noiseless camera repeats itself while the vehicle stands. Over this distance no view does.
FROZEN_AFTER_M = 0.04
# The pictures may fall this many command timeouts further behind than they were at the start.
LATEST_TIMEOUTS = 2.5
# The camera's clock may run this much slower than ours without its pictures' seeming late.
CLOCK_DRIFT = 0.05
# When there is room for no more than this speed, the approach is over.
CRAWL_MPS = 0.15


class CameraGuard:
    """Notices pictures that keep coming but no longer show the present."""

    def __init__(self) -> None:
        self._stamp_s = 0.0
        self.restart()

    def restart(self) -> None:
        self._same_s = self._same_m = self._delay_s = 0.0

    def note(self, stamp_s: float, repeated: bool, elapsed_s: float, moved_m: float) -> None:
        """Take in a frame that came `elapsed_s` and `moved_m` after the last."""
        self._same_s = self._same_s + elapsed_s if repeated else 0.0
        self._same_m = self._same_m + moved_m if repeated else 0.0
        # Only the growth of the delay counts, since the camera may be on another clock. Stamps
        # that stand still or run backwards say nothing of it.
        if 0 < self._stamp_s < stamp_s:
            growth_s = (1 - CLOCK_DRIFT) * elapsed_s - (stamp_s - self._stamp_s)
            self._delay_s = max(self._delay_s + growth_s, 0.0)
        self._stamp_s = stamp_s

    def check(self, settings: ControllerSettings) -> None:
        if self._same_s >= settings.frozen_camera_s - ROUNDING_S and self._same_m > FROZEN_AFTER_M:
            raise InputError(
                "The camera repeats one picture although the vehicle is told to move. "
                "Check the camera, and that the base obeys."
            )
        if self._delay_s > LATEST_TIMEOUTS * settings.command_timeout_s:
            raise InputError(
                f"The camera's frames have fallen {self._delay_s:.1f} s behind. Check its link; "
                "with a simulator or a slowed bag, set use_sim_time."
            )


class ScanGuard:
    """Holds the speed to one from which the vehicle can stop short of what the lidar shows."""

    def __init__(self) -> None:
        self.expected = False
        """Whether the vehicle is known to have a lidar."""
        self._scan: Scan | None = None
        self._steady_s = -math.inf
        self._moved_m = 0.0

    def see(self, scan: Scan, steady_s: float) -> None:
        self.expected = True
        self._scan, self._steady_s, self._moved_m = scan, steady_s, 0.0

    def move(self, distance_m: float) -> None:
        self._moved_m += distance_m

    def check(self, steady_s: float, settings: ControllerSettings) -> Scan | None:
        """The scan to go by, or None if the vehicle does without."""
        if settings.scan == "ignored" or (settings.scan == "auto" and not self.expected):
            return None
        if self._scan is None or steady_s - self._steady_s > settings.scan_timeout_s:
            raise InputError(
                f"No new scan has come for {settings.scan_timeout_s:g} s. "
                "Check the lidar, or set scan to ignored."
            )
        if self._scan.problem:
            raise InputError(self._scan.problem)
        if settings.base == "ackermann" and not settings.wheelbase_m:
            raise InputError("To find the path in the scan, set the controller's wheelbase_m.")
        return self._scan

    def speed_limit_mps(
        self, curvatures: set[float], steady_s: float, settings: ControllerSettings
    ) -> float:
        scan = self.check(steady_s, settings)
        if scan is None:
            return math.inf
        distance_m, place = min(
            (scan.nearest(k, settings.body_width_m, settings.body_front_m) for k in curvatures),
            key=lambda obstacle: obstacle.distance_m,
        )
        room_m = distance_m - self._moved_m - settings.clearance_m
        limit_mps = stoppable_speed_mps(room_m, settings.braking_mps2)
        if limit_mps < CRAWL_MPS:
            side = "left" if place.imag >= 0 else "right"
            raise InputError(
                f"The scan shows something in the path, {place.real:.2f} m ahead and "
                f"{abs(place.imag):.2f} m {side}. Clear the way; if that is part of the vehicle, "
                "set body_front_m and body_width_m."
            )
        return limit_mps
