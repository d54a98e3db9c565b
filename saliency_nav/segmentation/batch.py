"""Fitting and segmenting a whole recording, of vectors or of range scans."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from scipy import sparse

from saliency_nav.errors import InputError
from saliency_nav.segmentation.areas import areas_in_runs
from saliency_nav.segmentation.model import Model
from saliency_nav.segmentation.results import Segmentation
from saliency_nav.segmentation.scans import Scan, segmentation_of
from saliency_nav.segmentation.vectors import check_length, split

Data: TypeAlias = sparse.csr_matrix | list[Scan]
# A scan is 720 rows of counting, so this many at a time bound the memory.
SCANS_AT_ONCE = 500


def join(parts: Sequence[Data]) -> Data:
    kinds = {"scans" if isinstance(p, list) else f"vectors of {p.shape[1]:,} values" for p in parts}
    if len(kinds) > 1:
        raise InputError(f"One model cannot learn from {' and '.join(sorted(kinds))}.")
    if isinstance(parts[0], list):
        return [scan for part in parts for scan in part]
    return sparse.vstack(parts, format="csr")


def fit(data: Data, sizes: Sequence[int] = (), threshold: float | None = None) -> Model:
    if not isinstance(data, list):
        inputs = data.shape[1]
        return Model.blank(inputs, areas_in_runs(sizes, inputs), False, threshold).learn(data)
    if sizes or threshold is not None:
        raise InputError("Scans have their own areas and threshold. Leave those options out.")
    model = Model.for_scans()
    assert model.code
    code = model.code
    for first in range(0, len(data), SCANS_AT_ONCE):
        model = model.learn(code.encode(data[first : first + SCANS_AT_ONCE]))
    return model


def apply(model: Model, data: Data) -> Iterator[Segmentation]:
    """For scans, the indices are those of beams."""
    if isinstance(data, list) != bool(model.code):
        learnt, given = ("scans", "vectors") if model.code else ("vectors", "scans")
        raise InputError(f"The model was learnt from {learnt}, and the data holds {given}.")
    if not isinstance(data, list):
        check_length(data.shape[1], model.inputs)
        yield from (model.segment(vector) for vector in split(data))
    elif model.code:
        yield from (segmentation_of(scan, *model.code.group(model, scan)) for scan in data)


def summary(results: Sequence[Segmentation]) -> dict[str, float]:
    explained = sum(len(found.explained) for found in results)
    active = explained + sum(len(found.unexplained) for found in results)
    return {
        "objects_per_vector": sum(map(len, results)) / len(results),
        "explained": explained / max(1, active),
    }
