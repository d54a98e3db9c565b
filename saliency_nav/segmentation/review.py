"""A second look at training vectors: what segmenting them shows, and counting pairs cannot."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from saliency_nav.segmentation.kernels import Indices
from saliency_nav.segmentation.memory import NONE_KNOWN
from saliency_nav.segmentation.readout import Choice, Readout
from saliency_nav.segmentation.rules import Rules, only
from saliency_nav.segmentation.vectors import split, spread

# The chance of a missing part is estimated from a sample. It starts high, and stays over the least.
LEAST_MISS, FIRST_MISS = 0.015, 0.1
MISS_VECTORS, MISS_ROUNDS = 200, 3
# A batch is reviewed for up to this many active inputs: about 20,000 of the paper's vectors.
MAX_REVIEWED = 1_000_000
# With this many nats more for each input, an object is found even if one of its links is unknown.
LENIENCE = 0.5


def miss_rate(rules: Rules, rows: sparse.csr_matrix, before: float) -> float:
    """How often objects lack a part."""
    sample, miss = spread(rows, MISS_VECTORS), FIRST_MISS
    for _ in range(MISS_ROUNDS):
        gaps, present = 0, 1
        for _, choice in _choices(rules, sample, miss, 0.0):
            gaps += int(choice.gaps[choice.scores > 0].sum())
            present += int(choice.cover.sum())
        if (miss := max(LEAST_MISS, gaps / (gaps + present))) == LEAST_MISS:
            break
    # A small batch moves the estimate only a little.
    return before + (miss - before) * min(1, rows.shape[0] / MISS_VECTORS)


def held_pairs(rules: Rules, rows: sparse.csr_matrix, miss: float) -> sparse.csr_matrix:
    """How often each pair is in one object, as an upper triangle.

    A link that few objects use is lost among chance meetings of its two inputs. But chance hardly
    ever brings the whole rest of an object with it.
    """
    objects = [
        active[choice.groups.pick(k)]
        for active, choice in _choices(rules, rows[:: 1 + rows.nnz // MAX_REVIEWED], miss, LENIENCE)
        for k in choice.scores.nonzero()[0].tolist()
    ]
    members = np.concatenate([np.zeros(0, np.int64), *objects])
    parts = np.ones(len(members)), members, np.cumsum([0, *map(len, objects)])
    found = sparse.csr_matrix(parts, shape=(len(objects), rows.shape[1]))
    pairs, areas = sparse.triu(found.T @ found, 1), rules.links.areas
    return only(pairs, rules.related[areas[pairs.row], areas[pairs.col]]).tocsr()


def _choices(
    rules: Rules, rows: sparse.csr_matrix, miss: float, bonus: float
) -> Iterator[tuple[Indices, Choice]]:
    readout = Readout(rules, NONE_KNOWN, miss, False)
    for active, _ in split(rows):
        if len(active) > 1:
            bonuses = np.full(len(active), bonus)
            yield active, readout.choose(active, rules.among(active), bonuses, None, True)
