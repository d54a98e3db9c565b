"""From the path that a user gave to the source that reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from saliency_nav.errors import InputError
from saliency_nav.recordings.bag import Bag, BagFiles
from saliency_nav.recordings.footage import Footage, is_video
from saliency_nav.recordings.options import ReadOptions
from saliency_nav.recordings.picture_files import SUFFIXES, with_suffix
from saliency_nav.recordings.source import Source
from saliency_nav.recordings.storage import storage_files
from saliency_nav.recordings.tub import Tub, is_tub

TABLE_SUFFIXES = (".csv", ".tsv")
_EXPECTED = (
    "Give a bag (its folder, or an .mcap, .db3 or .bag file), a DonkeyCar tub's folder, or a video "
    "or folder of pictures with a CSV file of labels."
)
_REMEDIES = {
    **dict.fromkeys((".gz", ".tgz", ".tar", ".zip"), "This looks like an archive: unpack it."),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "This looks like a spreadsheet: save it as CSV."),
}
_MAX_LISTED = 8


def open_source(path: str | Path | BagFiles, options: ReadOptions) -> Source:
    """Open the recording at `path`, or the only recording in that folder."""
    with _naming_refusals(path):
        found = path if isinstance(path, BagFiles) else open_bag(path) or _locate(Path(path))
        if isinstance(found, Path) and not is_tub(found):
            return Footage(*_pictures_and_labels(found, options), options)
        if options.labels_file:
            raise InputError(f"{path} has labels of its own. Leave out --labels.")
        return Bag(found, options) if isinstance(found, BagFiles) else Tub(found, options)


def open_bag(path: str | Path) -> BagFiles | None:
    """The files of the recording at `path`, if it is a bag."""
    with _naming_refusals(path):
        found = _locate(Path(path))
        return BagFiles(found) if storage_files(found) else None


@contextmanager
def _naming_refusals(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def _locate(path: Path) -> Path:
    """The folder or file of the one recording that `path` stands for."""
    if not path.exists():
        raise InputError(f"{path} does not exist. {_EXPECTED}")
    if path.name in ("metadata.yaml", "manifest.json"):
        path = path.parent
    if _is_bag_or_tub(path) or is_video(path) or path.suffix.lower() in TABLE_SUFFIXES:
        return path
    if not path.is_dir():
        raise InputError(f"{path} is not a recording. {_REMEDIES.get(path.suffix, _EXPECTED)}")
    entries = _entries(path)
    inside = [entry for entry in entries if _is_bag_or_tub(entry) or is_video(entry)]
    inside += [entry for entry in entries if entry not in inside and _has_pictures(entry)]
    if not inside and _has_pictures(path):
        return path
    if len(inside) == 1:
        return inside[0]
    if inside:
        raise InputError(f"{path} holds several recordings: {_names(inside)}. Name the one to use.")
    remedy = next((_REMEDIES[e.suffix] for e in entries if e.suffix in _REMEDIES), _EXPECTED)
    holds = f"no recording, only {_names(entries)}" if entries else "nothing"
    raise InputError(f"{path} holds {holds}. {remedy}")


def _pictures_and_labels(path: Path, options: ReadOptions) -> tuple[Path, Path | None]:
    """A video or a folder of pictures, and its CSV file, from either of the two."""
    folder = path.absolute().parent
    footage = [entry for entry in _entries(folder) if is_video(entry) or _has_pictures(entry)]
    if path.suffix.lower() in TABLE_SUFFIXES:
        namesakes = [entry for entry in footage if entry.stem == path.stem]
        candidates = namesakes or ([folder] if _has_pictures(folder) else footage)
        if len(candidates) != 1:
            raise InputError(
                f"It is not clear which pictures {path} labels. Give the video or the folder of "
                "pictures, and this file with --labels."
            )
        return candidates[0], path
    if options.labels_file:
        return path, options.labels_file
    beside = sorted(with_suffix(folder, TABLE_SUFFIXES))
    tables = [table for table in beside if table.stem == path.stem]
    tables = tables or (sorted(with_suffix(path, TABLE_SUFFIXES)) if path.is_dir() else [])
    tables = tables or (beside if len(footage) == 1 else [])
    if len(tables) > 1:
        raise InputError(f"The labels of {path} may be in {_names(tables)}. Choose with --labels.")
    if not tables and not options.labels_optional:
        raise InputError(
            f"{path} has no labels. Put them in {path.stem or 'labels'}.csv beside it, or name "
            "their file with --labels."
        )
    return path, next(iter(tables), None)


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.glob("[!.]*") if entry.name != "__MACOSX")


def _has_pictures(path: Path) -> bool:
    """A stray photograph or two makes no recording."""
    return path.is_dir() and len(list(islice(with_suffix(path, SUFFIXES), 3))) == 3


def _is_bag_or_tub(path: Path) -> bool:
    if not storage_files(path):
        return path.is_dir() and is_tub(path)
    # One loose file among other recordings does not make their folder a bag.
    folders = (entry for entry in path.glob("*") if entry.is_dir())
    return (path / "metadata.yaml").exists() or not any(
        storage_files(folder) or is_tub(folder) for folder in folders
    )


def _names(paths: list[Path]) -> str:
    more = f" and {len(paths) - _MAX_LISTED:,} more" if len(paths) > _MAX_LISTED else ""
    return ", ".join(path.name for path in paths[:_MAX_LISTED]) + more
