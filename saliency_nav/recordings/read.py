"""The one place where a source's pictures are labelled and filtered into a Drive."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from saliency_nav.errors import InputError
from saliency_nav.images import Size
from saliency_nav.labels import LabelKind
from saliency_nav.recordings.align import Mask, Reals, frame_times, label_frames
from saliency_nav.recordings.bag import BagFiles
from saliency_nav.recordings.collect import Contents, Progress, collect
from saliency_nav.recordings.drive import Drive
from saliency_nav.recordings.locate import open_source
from saliency_nav.recordings.options import ReadOptions
from saliency_nav.recordings.source import Picture, Source
from saliency_nav.recordings.times import clock

UNREADABLE, SKIPPED = "unreadable", "skipped on request"
GAP_S, GAP_PERIODS = 0.25, 3.5
"""A pause begins a new run when it exceeds both: a dropped frame or two is no break."""
CLIPS, CLIP_FRAMES = 24, 80
"""What `skim_drive` decodes: enough to see how the pictures move."""
_DEFAULTS = ReadOptions()


def _quietly(done: int, total: int) -> None:
    pass


def read_drive(
    path: str | Path | BagFiles,
    size: Size,
    options: ReadOptions = _DEFAULTS,
    progress: Progress = _quietly,
) -> Drive:
    """Read a recording's usable frames at `size`, calling `progress(done, total)` meanwhile."""
    source = open_source(path, options)
    contents = collect(source, size, progress, range(source.picture_count))
    drive = _align(str(path), source, contents, options)
    assert drive.numbers is not None
    return replace(drive, frames=_keep_only(contents.frames, drive.numbers))


def skim_drive(
    path: str | Path | BagFiles,
    size: Size,
    options: ReadOptions = _DEFAULTS,
    progress: Progress = _quietly,
) -> tuple[Drive, Drive]:
    """Much quicker: the whole drive with frames of no pixels, and clips from all over it."""
    source = open_source(path, options)
    everything = np.arange(source.picture_count)
    period = max(source.picture_count // CLIPS, CLIP_FRAMES)
    decoded = everything[everything % period < CLIP_FRAMES]
    places = {number: place for place, number in enumerate(decoded.tolist())}
    contents = collect(source, size, progress, places)
    drive = _align(str(path), source, contents, options)
    assert drive.numbers is not None
    inside = np.isin(drive.numbers, decoded)
    starts = np.r_[True, ~inside[:-1]]
    starts[drive.run_starts] = True
    clips = replace(
        drive,
        frames=contents.frames[np.isin(decoded, drive.numbers)],
        stamps=drive.stamps[inside],
        labels=drive.labels[inside],
        run_starts=np.flatnonzero(starts[inside]),
        numbers=drive.numbers[inside],
        speeds=None,
    )
    return drive, clips


def pictures_of(drive: Drive) -> Iterator[Picture]:
    """Read the recording again, for the full-size picture of each of the drive's frames."""
    assert drive.source is not None and drive.numbers is not None
    pictures = enumerate(item for item in drive.source.stream() if isinstance(item, Picture))
    for wanted in drive.numbers.tolist():
        picture = next((picture for number, picture in pictures if number == wanted), None)
        if picture is None:
            raise InputError(f"{drive.name} changed while it was being read. Try again.")
        yield picture


def _align(path: str, source: Source, contents: Contents, options: ReadOptions) -> Drive:
    count = len(contents.timing)
    if contents.camera_size is None:
        cause = next(iter(contents.failures.values()), "Copy it from the vehicle again.")
        raise InputError(f"No picture in {path} can be read. {cause}")
    recorded, camera, after_gap = np.array(contents.timing).T
    stamps, times, notes = frame_times(recorded, camera)
    reasons = {
        SKIPPED: _skipped(path, source.name, stamps - stamps[0], options),
        UNREADABLE: np.isin(np.arange(count), list(contents.failures)),
    }
    labels = speeds = np.full(count, np.nan)
    if source.kind is not None:
        if not contents.commands:
            raise InputError(f"No command in {path} can be read. Copy it from the vehicle again.")
        labels, speeds, faults = label_frames(times + options.lag_s, contents.commands, source.kind)
        reasons |= faults
    usable, left_out = _count(path, reasons)
    if contents.failures:
        notes.append(f"The first unreadable frame: {contents.failures[min(contents.failures)]}")

    steps = np.diff(stamps)
    if not np.any(steps > 0):
        raise InputError(f"{path} holds only one moment of driving. Record a few laps.")
    period = float(np.median(steps[steps > 0]))
    gaps = (steps <= 0) | (steps > max(GAP_S, GAP_PERIODS * period))
    starts = np.r_[True, gaps | ~usable[:-1]] | (after_gap > 0)
    return Drive(
        name=source.name,
        frames=np.empty((int(usable.sum()), 0, 0, 3), np.uint8),
        stamps=stamps[usable],
        labels=(0 - labels if options.flip else labels)[usable].astype(np.float32),
        kind=source.kind or LabelKind.NORMALISED,
        run_starts=np.flatnonzero(starts[usable]),
        rate_hz=round(1 / period, 2),
        camera_size=contents.camera_size,
        left_out=left_out,
        notes=(*source.notes, *notes),
        start_s=float(stamps[0]),
        speeds=speeds[usable],
        numbers=np.flatnonzero(usable),
        source=source,
    )


def _skipped(path: str, name: str, elapsed: Reals, options: ReadOptions) -> Mask:
    skipped = np.zeros(len(elapsed), dtype=bool)
    for start_s, stop_s, recording in options.skip:
        if recording not in (None, name, Path(path).resolve().name):
            continue
        if start_s > elapsed.max():
            raise InputError(
                f"--skip starts at {clock(start_s)}, and {path} ends at {clock(elapsed.max())}. "
                "Count the time from its first frame."
            )
        skipped |= (elapsed > start_s - 1e-4) & (elapsed < stop_s - 1e-4)
    return skipped


def _count(path: str, reasons: dict[str, Mask]) -> tuple[Mask, dict[str, int]]:
    """The usable frames, and how many others there are, each under its first reason."""
    usable, left_out = np.ones_like(reasons[SKIPPED]), {}
    for reason, mask in reasons.items():
        if dropped := int(np.sum(mask & usable)):
            left_out[reason] = dropped
        usable &= ~mask
    if not usable.any():
        summary = ", ".join(f"{number:,} {reason}" for reason, number in left_out.items())
        raise InputError(
            f"No frame of {path} shows forward driving ({summary}). Record while driving "
            "forwards, and check that the labels are the driver's commands for these pictures."
        )
    return usable, left_out


def _keep_only(frames: NDArray[np.uint8], kept: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Close the gaps in place and give back the tail, so that no second copy ever exists."""
    for to in np.flatnonzero(kept != np.arange(len(kept))):
        frames[to] = frames[kept[to]]
    frames.resize((len(kept), *frames.shape[1:]), refcheck=False)
    return frames
