"""A video or a folder of pictures, with or without a CSV file of labels."""

import re
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from saliency_nav.errors import InputError
from saliency_nav.labels import LabelKind
from saliency_nav.recordings import video_file
from saliency_nav.recordings.align import Reals
from saliency_nav.recordings.label_table import LabelTable
from saliency_nav.recordings.options import DEFAULT_RATE_HZ, ReadOptions
from saliency_nav.recordings.picture_files import counting_order, file_picture, picture_files
from saliency_nav.recordings.source import Command, Picture

UNLABELLED = "without a label"


def is_video(path: Path) -> bool:
    return path.suffix.lower() in video_file.SUFFIXES and path.is_file()


class Footage:
    """A `Source`. Rows are matched to frames by file name, by number, by time or in order."""

    sign_is_known = False

    def __init__(self, pictures: Path, labels: Path | None, options: ReadOptions) -> None:
        self.name = pictures.resolve().name
        self.notes: list[str] = []
        self._table = table = LabelTable(labels) if labels else None
        self.kind = table.kind if table else None
        self.origin = f"{table.heading} in {table.path.name}" if table else ""
        self._video = video_file.VideoFile(pictures) if is_video(pictures) else None
        self._files = [] if self._video else picture_files(pictures)
        names = table.files() if table and not self._video else None
        if names:
            self._files = self._with_named(pictures, names)
        self.picture_count = len(self._video.stamps) if self._video else len(self._files)
        rows = self._rows(table, names) if table else None
        self._stamps = self._frame_stamps(rows, options.rate_hz)
        self._commands = self._make_commands(table, rows) if table else []

    def stream(self) -> Iterator[Picture | Command]:
        yield from self._commands
        if self._video:
            yield from self._video.pictures(self._stamps.tolist())
        else:
            yield from map(file_picture, self._files, self._stamps.tolist())

    def _with_named(self, folder: Path, names: list[str]) -> list[Path]:
        """The folder's pictures, and those that the table names but that are missing."""
        files = {name: folder / name for name in map(_base_name, names) if name}
        files |= {_base_name(file.name): file for file in self._files}
        return [files[name] for name in sorted(files, key=counting_order)]

    def _rows(self, table: LabelTable, names: list[str] | None) -> list[int | None] | None:
        """Each frame's row, if it has one; or None if the rows belong to times, not to frames."""
        if names:
            files = [_base_name(file.name) for file in self._files]
            return self._match(table, list(map(_base_name, names)), files)
        if (numbers := table.frames()) is not None:
            return self._match(table, numbers, self._frame_numbers(table, numbers))
        times = table.times_s()
        if times is not None and self._video:
            # A spreadsheet rounds times to what it shows, which can leave many rows alike.
            steps = np.diff(np.unique(times))
            coarse = not len(steps) or np.median(steps) > 2 * self._video.period_s
            if not coarse or len(steps) + 1 > 0.9 * len(table):
                return None
            if len(table) != self.picture_count:
                raise InputError(
                    f"The times in {table.path} are rounded: its {len(table):,} rows have only "
                    f"{len(steps) + 1:,} different ones. Save them with all their digits."
                )
        if len(table) != self.picture_count:
            keys = "frame or time" if self._video else "image or frame"
            raise InputError(
                f"{table.path} has {len(table):,} rows and {self.name} has {self.picture_count:,} "
                f"frames. Add a column named {keys}, to say which frame each row is for."
            )
        return list(range(len(table))) if times is None else times.argsort(kind="stable").tolist()

    def _frame_numbers(self, table: LabelTable, given: list[int]) -> Sequence[int]:
        in_names = [re.findall(r"\d+", file.stem) for file in self._files]
        named = [int(numbers[-1]) for numbers in in_names if numbers]
        distinct = set(named)
        if len(distinct) == self.picture_count and distinct & set(given):
            # Files numbered from 1 and rows from 0, or the reverse, still pair up in order.
            shift = min(given) - min(named)
            same_count = abs(shift) == 1 and {number + shift for number in named} == set(given)
            return [number + shift for number in named] if same_count else named
        first = int(min(given) > 0 and max(given) == self.picture_count)
        if min(given) > 0 and not first:
            self.notes.append(f"The frames in {table.path.name} were taken to count from 0.")
        return range(first, first + self.picture_count)

    def _match(
        self, table: LabelTable, keys: Sequence[Hashable], frames: Sequence[Hashable]
    ) -> list[int | None]:
        rows: dict[Hashable, int] = {}
        labels = table.labels
        for row, key in enumerate(keys):
            first = rows.setdefault(key, row)
            if first != row and not np.allclose(labels[first], labels[row], equal_nan=True):
                raise InputError(
                    f"{table.path} labels frame {key} twice, on lines {table.line(first)} and "
                    f"{table.line(row)}. Keep one of them."
                )
        if spare := len(rows.keys() - set(frames)):
            self.notes.append(f"Rows of {table.path.name} that match no frame: {spare:,}.")
        return [rows.get(frame) for frame in frames]

    def _frame_stamps(self, rows: list[int | None] | None, rate_hz: float | None) -> Reals:
        if self._video:
            self.notes += self._video.notes
        numbers = np.arange(self.picture_count)
        if rate_hz:
            return numbers / rate_hz
        if self._video:
            return self._video.stamps
        if self._table and rows and (times := self._table.times_s()) is not None:
            timed = {number: times[row] for number, row in enumerate(rows) if row is not None}
            steps = np.diff(list(timed.values()))
            if len(steps) and np.mean(steps > 0) > 0.9:
                period = np.median(steps / np.diff(list(timed)))
                drift = np.array(list(timed.values())) - period * np.array(list(timed))
                return np.asarray(period * numbers + np.interp(numbers, list(timed), drift))
        self.notes.append(
            f"The pictures have no usable times, so {DEFAULT_RATE_HZ:g} Hz was assumed. "
            "If they were taken at another rate, give --rate."
        )
        return numbers / DEFAULT_RATE_HZ

    def _make_commands(self, table: LabelTable, rows: list[int | None] | None) -> list[Command]:
        speeds = np.ones(len(table)) if table.speeds is None else table.speeds
        turns = table.labels * speeds if table.kind is LabelKind.CURVATURE else table.labels

        def command(stamp_s: float, row: int | None) -> Command:
            if row is None or np.isnan(table.labels[row]):
                return Command(stamp_s, 1.0, 0.0, UNLABELLED)
            return Command(stamp_s, speeds.item(row), turns.item(row))

        if rows is not None:
            return list(map(command, self._stamps.tolist(), rows))
        times = table.times_s()
        assert times is not None
        if times.min() > self._stamps[-1]:
            times = times - times.min()
            self.notes.append(f"The first row of {table.path.name} was put at the first frame.")
        # Times are written rounded, so a row that is meant for a frame may be just after it.
        times = times - float(np.median(np.diff(self._stamps, append=np.inf))) / 2
        end_s = times.max() + (np.median(np.diff(np.sort(times))) if len(times) > 1 else 0)
        return [*map(command, times.tolist(), range(len(table))), command(float(end_s), None)]


def _base_name(name: str) -> str:
    """Paths are those of the computer that made the table, and Windows ignores their case."""
    return PureWindowsPath(name).name.lower()
