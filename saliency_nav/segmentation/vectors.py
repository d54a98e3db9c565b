"""Checks the vectors that users hand over, and finds their active inputs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from saliency_nav.errors import InputError
from saliency_nav.segmentation.kernels import Indices, Reals

MAX_INPUTS = 1_000_000
# A noise floor is whatever stays under this share of a typical strong value.
FLOOR_SHARE = 0.3
# Dense rows are converted this many values at a time, since the conversion takes 20 bytes each.
CHUNK_VALUES = 1 << 22


class Vector(NamedTuple):
    """The non-zero inputs of a vector that has been checked."""

    places: Indices
    values: Reals


def check_length(length: int, expected: int | None = None) -> None:
    if length > MAX_INPUTS:
        raise InputError(f"A vector may have up to {MAX_INPUTS:,} values, not {length:,}.")
    if expected is not None and length != expected:
        raise InputError(f"Wrong length: the model takes {expected:,} values, not {length:,}.")
    if not length:
        raise InputError("The vector is empty. Give one value for each input.")


def as_vector(x: Any, length: int | None = None) -> Vector:
    if isinstance(x, Vector):
        return x
    x = x if sparse.issparse(x) else _numbers(x)
    if x.shape[:-1] not in ((), (1,)) or not x.shape:
        raise InputError(f"Give one vector, not an array of shape {x.shape}.")
    check_length(x.shape[-1], length)
    if sparse.issparse(x):
        row = x if x.format == "csr" else x.reshape(1, -1).tocsr()
        if not row.has_canonical_format:
            row = row.copy()
            row.sum_duplicates()
        stored = row.data != 0
        places, values = row.indices[stored].astype(np.int64), row.data[stored]
    else:
        places = (x.ravel() != 0).nonzero()[0]
        values = x.ravel()[places]
    if (bad := _first_bad(values)) is not None:
        raise InputError(f"Input {places[bad]} is {_fault(values[bad])}")
    return Vector(places, values.astype(np.float64))


def as_rows(vectors: Any, length: int | None = None) -> sparse.csr_matrix:
    """A table with one vector to a row, as a matrix of our own."""
    table = vectors if sparse.issparse(vectors) else _numbers(vectors)
    if len(table.shape) != 2 or not table.shape[0]:
        raise InputError(f"Give a table with a vector in each row, not shape {table.shape}.")
    check_length(table.shape[1], length)
    if sparse.issparse(table):
        rows = sparse.csr_matrix(table, dtype=np.float64, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
    else:
        step = max(1, CHUNK_VALUES // table.shape[1])
        rows = sparse.vstack([_sparse(table[k : k + step]) for k in range(0, len(table), step)])
    if (bad := _first_bad(rows.data)) is not None:
        row = np.searchsorted(rows.indptr, bad, side="right") - 1
        raise InputError(f"Input {rows.indices[bad]} of vector {row} is {_fault(rows.data[bad])}")
    return rows.tocsr()


def split(rows: sparse.csr_matrix) -> Iterator[Vector]:
    """Each vector of a matrix that `as_rows` made."""
    places = rows.indices.astype(np.int64)
    for first, end in pairwise(rows.indptr.tolist()):
        yield Vector(places[first:end], rows.data[first:end])


def stack(vectors: Sequence[Vector], length: int) -> sparse.csr_matrix:
    places, values = map(np.concatenate, zip(*vectors, strict=True))
    starts = np.cumsum([0, *(len(vector.places) for vector in vectors)])
    return sparse.csr_matrix((values, places, starts), shape=(len(vectors), length))


def spread(rows: Any, most: int) -> Any:
    """Up to so many rows of a matrix, or items of a list, from all through it."""
    count = len(rows) if isinstance(rows, list) else rows.shape[0]
    return rows[:: 1 + (count - 1) // most]


def message_values(message: Any) -> np.ndarray:
    """The vector in anything with a Float32MultiArray's fields."""
    return np.asarray(message.data)[message.layout.data_offset :]


def noise_floor(rows: sparse.csr_matrix) -> float:
    """The level up to which inputs count as inactive: 0, unless most non-zero values are faint."""
    ordered = np.sort(rows.data[:: 1 + rows.nnz // 1_000_000])
    # A few wild values must not pass for the typical strong one.
    ordered = ordered[: len(ordered) - len(ordered) // 500]
    energy = np.cumsum((ordered / ordered[-1]) ** 2)
    floor = FLOOR_SHARE * ordered[np.searchsorted(energy, energy[-1] / 2)]
    if np.median(ordered) >= floor:
        return 0.0
    # Nor is the rest noise if it is always the same inputs that are strong: their unit differs.
    strong = np.unique(rows.indices[rows.data > floor])
    faint_there = np.count_nonzero(rows[:, strong].data <= floor)
    if rows.shape[0] >= 10 and (len(strong) < rows.shape[1] / 10 or not faint_there):
        return 0.0
    return float(floor)


def _sparse(table: np.ndarray) -> sparse.csr_matrix:
    places = np.flatnonzero(table != 0)
    starts = np.searchsorted(places, np.arange(len(table) + 1) * table.shape[1])
    values = table.ravel()[places].astype(np.float64)
    return sparse.csr_matrix((values, places % table.shape[1], starts), shape=table.shape)


def _numbers(values: Any) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("The vectors differ in length. Give every input in each.") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"Vectors must hold real numbers, not values of type {array.dtype}.")
    return array


def _first_bad(values: np.ndarray) -> int | None:
    good = (values >= 0) & (values < np.inf)
    return None if good.all() else int(good.argmin())


def _fault(value: float) -> str:
    kind = "NaN" if np.isnan(value) else "infinite" if value > 0 else f"negative ({value:g})"
    return f"{kind}. Values must be finite and not negative; 0 means inactive."
