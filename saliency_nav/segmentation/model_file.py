"""A model on disk: one NumPy .npz archive of plain arrays, with a JSON header.

It holds what was counted, not the rules made of that. So a loaded model goes on learning where it
stopped, and a later release can make better rules of the same file.
"""

import json
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from saliency_nav.errors import InputError
from saliency_nav.files import atomic_path
from saliency_nav.segmentation.counts import Counts
from saliency_nav.segmentation.memory import Memory
from saliency_nav.segmentation.model import Model
from saliency_nav.segmentation.scans import ScanCode

FORMAT = "saliency_nav.segmentation"
VERSION = 1
# Several times what the largest model unpacks to.
MAX_BYTES = 1 << 30


def save(model: Model, path: str | Path) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "counted": model.counts.vectors,
        "layout": model.layout,
        "threshold": model.threshold,
        "miss": model.miss,
        "scan_code": model.code and asdict(model.code),
        "settings": model.settings,
    }
    arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "areas": _narrow(model.areas),
        "singles": _narrow(model.counts.singles),
        "sightings": _narrow(model.memory.sightings),
    }
    matrices = {"pairs": model.counts.pairs, "held": model.held, "memory": model.memory.sums}
    for name, matrix in matrices.items():
        for part in ("data", "indices", "indptr"):
            arrays[f"{name}_{part}"] = _narrow(getattr(matrix, part))
    # np.savez_compressed has no level, and takes twice as long.
    with (
        atomic_path(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, array, allow_pickle=False)


def load(path: str | Path) -> Model:
    try:
        with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            if sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_BYTES:
                raise ValueError("it is too large")
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != FORMAT:
                raise ValueError("it is in another format")
            if header["version"] > VERSION:
                raise InputError(
                    f"{path} has format version {header['version']}, and this release reads up to "
                    f"{VERSION}. Update saliency_nav."
                )
            model = replace(_model(header, arrays), settings=dict(header["settings"]))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror or error}.") from error
    except Exception as error:  # zipfile, zlib, json and NumPy each fail in ways of their own.
        raise InputError(
            f"{path} is not a segmentation model, or it is damaged. "
            "Give a file that `saliency-nav segment fit` or the node saved."
        ) from error
    return model.ready()


def _model(header: dict[str, Any], arrays: Any) -> Model:
    """The compiled loops check no bounds, so every size and index is checked here."""
    areas, layout = arrays["areas"], header["layout"]
    blank = Model.blank(len(areas), areas, layout == "shared", header["threshold"])
    singles, sightings = _counts(arrays["singles"]), _counts(arrays["sightings"])
    counted, miss = int(header["counted"]), float(header["miss"])
    code = header["scan_code"] and ScanCode(**header["scan_code"])
    if (
        singles.shape != blank.counts.singles.shape
        or singles.max() > counted
        or layout not in ("inferred", "given", "shared")
        or not 0 < miss < 1
        or (code and not np.array_equal(code.areas, areas))
    ):
        raise ValueError("its parts disagree")
    counts = Counts(counted, singles, _matrix(arrays, "pairs", blank.counts.pairs.shape))
    memory = Memory(_matrix(arrays, "memory", (len(sightings), len(areas))), sightings)
    held = _matrix(arrays, "held", blank.held.shape)
    return replace(
        blank, counts=counts, memory=memory, held=held, layout=layout, miss=miss, code=code
    )


def _matrix(arrays: Any, name: str, shape: tuple[int, int]) -> sparse.csr_matrix:
    places = (arrays[f"{name}_{part}"].astype(np.int32) for part in ("indices", "indptr"))
    matrix = sparse.csr_matrix((_counts(arrays[f"{name}_data"]), *places), shape=shape)
    matrix.check_format(full_check=True)
    return matrix


def _counts(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind != "u" or array.ndim != 1:
        raise ValueError("counts are whole numbers")
    return array.astype(np.float64)


def _narrow(whole_numbers: np.ndarray) -> np.ndarray:
    return whole_numbers.astype(np.min_scalar_type(int(whole_numbers.max(initial=0))))
