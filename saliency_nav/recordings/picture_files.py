"""JPEG and PNG files as a recording's pictures."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from saliency_nav.errors import InputError
from saliency_nav.images import Size, decode_picture, picture_size
from saliency_nav.recordings.source import Picture

SUFFIXES = (".jpg", ".jpeg", ".png")


def with_suffix(folder: Path, suffixes: Sequence[str]) -> Iterator[Path]:
    """Without hidden files, such as the twin that macOS gives each one."""
    return (file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes)


def picture_files(folder: Path) -> list[Path]:
    """In the order in which people count: 9.jpg comes before 10.jpg."""
    return sorted(with_suffix(folder, SUFFIXES), key=lambda file: counting_order(file.name))


def counting_order(name: str) -> list[str | float]:
    parts = re.split(r"(\d+(?:\.\d+)?)", name)
    return [float(part) if number % 2 else part for number, part in enumerate(parts)]


def file_picture(file: Path, stamp_s: float, after_gap: bool = False) -> Picture:
    calls = partial(_decode, file), partial(_measure, file), partial(_stored, file)
    return Picture(stamp_s, stamp_s, *calls, after_gap=after_gap)


def _load(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Copy the recording again, with its images."
        ) from error


def _decode(file: Path, size: Size | None) -> NDArray[np.uint8]:
    return decode_picture(_load(file), size)


def _measure(file: Path) -> Size:
    return picture_size(_load(file))


def _stored(file: Path) -> tuple[str, bytes]:
    data = _load(file)
    return f"bgr8; {'png' if data.startswith(b'PNG', 1) else 'jpeg'} compressed bgr8", data
