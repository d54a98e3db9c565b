"""The CSV file that labels a video or a folder of pictures: which column holds what."""

import math
import re
from pathlib import Path

import numpy as np

from saliency_nav.errors import InputError
from saliency_nav.labels import LabelKind
from saliency_nav.recordings.align import Reals
from saliency_nav.recordings.times import clock_to_seconds
from saliency_nav.tables import read_table

_ANGLE = "steering|steer|steering angle|wheel angle|angle"
# Heading: the kind, the factor to its unit, and the largest size that a true value has.
_LABELS = {
    rf"({_ANGLE}) (in )?deg(rees)?": (LabelKind.WHEEL_ANGLE, math.pi / 180, 90.0),
    rf"({_ANGLE}) (in )?rad(ians)?|wheel angle": (LabelKind.WHEEL_ANGLE, 1.0, math.pi / 2),
    r"(steering|steer) percent": (LabelKind.NORMALISED, 0.01, 105.0),
    r"steering|steer|(steering |user )?angle": (LabelKind.NORMALISED, 1.0, 1.05),
    r"curvature( 1 m)?": (LabelKind.CURVATURE, 1.0, math.inf),
    r"lane marker|marker": (LabelKind.LANE_MARKER, 1.0, 2.0),
}
_HEADINGS = (
    "steering (-1 to 1), steering_deg, steering_rad, curvature (1/m) or lane_marker "
    "(half-widths of the picture from its middle)"
)
_FILE = r"(image|img|picture|file|frame) ?(name|path|file|filename)|image|img|picture|file|path"
_FILE += "|name|cent(er|re)"
_FRAME = r"frame ?(number|no|nr|index|id)?"
_TIME = r"(t|time|time ?stamp|stamp|seconds)( (in )?(?P<unit>s|sec|seconds|ms|us|ns))?"
_CLOCK = re.compile(
    r"(?P<date>.+?[ T])??(?P<clock>\d+:[\d:.,]+) ?(?P<half>[AP]M)?(Z|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
DAY_S = 86_400
_PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}
LONGEST_STEP_S = 5.0
"""Rows that are usually further apart than this are timed in another unit than seconds."""


class LabelTable:
    """Each attribute has a value for every row, or is None if the file has no such column."""

    def __init__(self, path: Path) -> None:
        self.path, self._table = path, read_table(path, _is_label)
        self._headings = [_plain(name) for name in self._table.header or ()]
        column, (self.kind, factor, limit) = self._label_column()
        values = self._table.column(column)
        if len(beyond := np.flatnonzero(np.isfinite(values) & (np.abs(values) > limit))):
            fault = f"is out of range. Name the column for its unit: {_HEADINGS}."
            self._table.refuse(beyond[0], column, fault)
        self.labels = values * factor
        self.heading = (self._table.header or [])[column]
        if np.isnan(values).all():
            raise InputError(f"The column {self.heading} of {path} is empty. Fill in the labels.")
        speed = self._find(r"speed( m s| mps)?")
        speed = self._find("(user )?throttle") if speed is None else speed
        speeds = None if speed is None else self._table.column(speed)
        self.speeds = None if speeds is None or np.isnan(speeds).all() else speeds

    def __len__(self) -> int:
        return len(self.labels)

    def files(self) -> list[str] | None:
        for column in (self._find(_FILE), self._find(_FRAME)):
            names = [] if column is None else self._table.text(column)
            if any(re.search(r"\.[a-zA-Z]", name) for name in names):
                return names
        return None

    def frames(self) -> list[int] | None:
        if (column := self._find(_FRAME)) is None:
            return None
        numbers = self._table.column(column)
        whole = np.isfinite(numbers) & (numbers == np.abs(numbers.round()))
        if len(wrong := np.flatnonzero(~whole)):
            self._table.refuse(wrong[0], column, "is not a frame's number. Correct it.")
        return [int(number) for number in numbers]

    def times_s(self) -> Reals | None:
        if (column := self._find(_TIME)) is None:
            return None
        if ":" in self._table.text(column)[0]:
            return self._clock_times(column)
        times = self._table.column(column)
        if len(wrong := np.flatnonzero(~np.isfinite(times))):
            self._table.refuse(wrong[0], column, "is not a time. Correct it.")
        if unit := re.fullmatch(_TIME, self._headings[column])["unit"]:  # type: ignore[index]
            return times / _PER_SECOND.get(unit, 1.0)
        # A time since 1970 shows its unit by its size.
        times = times / next((per for per in (1e9, 1e6, 1e3) if times.min() > 1e9 * per), 1.0)
        if len(times) > 1 and np.median(np.diff(np.sort(times))) > LONGEST_STEP_S:
            fault = "may not be in seconds. Name the column time_s, time_ms, time_us or time_ns."
            self._table.refuse(len(times) - 1, column, fault)
        return times

    def line(self, row: int) -> int:
        return self._table.lines[row]

    def _clock_times(self, column: int) -> Reals:
        """Only the steps matter, so a date in any spelling says no more than that a day began."""
        days: dict[str | None, int] = {None: 0}
        times = np.empty(len(self))
        for row, text in enumerate(self._table.text(column)):
            found = _CLOCK.fullmatch(text)
            try:
                seconds = clock_to_seconds(found["clock"] if found else "")
            except ValueError:
                fault = "is not a time. Write seconds, 1:15.5 or 2026-03-01 14:05:09.25."
                self._table.refuse(row, column, fault)
            assert found is not None
            if found["half"]:
                seconds = seconds % (DAY_S / 2) + DAY_S / 2 * (found["half"].upper() == "PM")
            times[row] = DAY_S * days.setdefault(found["date"], len(days)) + seconds
        return times

    def _find(self, pattern: str) -> int | None:
        matches = (n for n, heading in enumerate(self._headings) if re.fullmatch(pattern, heading))
        return next(matches, None)

    def _label_column(self) -> tuple[int, tuple[LabelKind, float, float]]:
        found = [
            (column, meaning)
            for column, heading in enumerate(self._headings)
            for pattern, meaning in _LABELS.items()
            if re.fullmatch(pattern, heading)
        ]
        header = self._table.header or []
        if len(found) > 1:
            names = " and ".join(header[column] for column, _ in found)
            raise InputError(f"{self.path} has labels in {names}. Keep one of those columns.")
        if not found:
            has = f"Its columns are {', '.join(header[:12])}" if header else "It has no header"
            raise InputError(
                f"{self.path} has no column of labels. {has}. Head the labels {_HEADINGS}, and "
                "the column that says where each belongs frame, time or image."
            )
        return found[0]


def _is_label(heading: str) -> bool:
    return any(re.fullmatch(pattern, _plain(heading)) for pattern in _LABELS)


def _plain(heading: str) -> str:
    """Lower-case words, so that "Steering (°)" and "steeringDeg" are the same heading."""
    heading = heading.replace("\N{DEGREE SIGN}", " deg").replace("%", " percent")
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))
