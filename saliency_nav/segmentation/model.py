"""All that has been learnt, and the questions that it answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from scipy import sparse

from saliency_nav.errors import InputError
from saliency_nav.segmentation import competition, review
from saliency_nav.segmentation.areas import as_areas, infer_areas
from saliency_nav.segmentation.counts import Counts
from saliency_nav.segmentation.kernels import Graph, Indices, Mask, Reals
from saliency_nav.segmentation.memory import Memory
from saliency_nav.segmentation.readout import Readout
from saliency_nav.segmentation.results import Found, Segmentation
from saliency_nav.segmentation.rules import Evidence, Rules
from saliency_nav.segmentation.scans import ScanCode
from saliency_nav.segmentation.vectors import as_rows, as_vector, check_length, noise_floor

Method = Literal["both", "competition", "search"]
DynamicsName = Literal["normalised", "published"]
# The published weights link every pair, so their cost is the square of this.
MAX_PUBLISHED_ACTIVE = 2000
# Learning counts every pair of active inputs, which takes seconds for one vector of this many.
MAX_LEARNT_ACTIVE = 20_000
# Areas are inferred afresh each time that the data has grown by this factor.
AREA_REFRESH = 1.25
# Where the search follows, the competition is shorter, and more so for a crowded vector.
LEAST_STEPS, STEP_BUDGET = 20, 16_000
# What attention adds to an input's drive, and to its worth in nats.
ATTENTION_GAIN, ATTENTION_NATS = 1.0, 2.0


@dataclass(frozen=True)
class Model:
    """It never changes, so one thread may use it while another learns the next."""

    counts: Counts
    memory: Memory
    held: sparse.csr_matrix
    """How often each pair was in an object found in training. It is the upper triangle."""
    areas: Indices
    layout: Literal["inferred", "given", "shared"]
    threshold: float | None
    """Values up to this are inactive. It is None until a vector has shown what they are like."""
    miss: float = review.LEAST_MISS
    code: ScanCode | None = None
    """What made the vectors, if they stand for range scans."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What its users keep with it, such as the names of a table's columns. It must suit JSON."""
    _evidence: Evidence | None = field(default=None, repr=False)

    @classmethod
    def blank(
        cls, inputs: int, areas: Any = None, shared: bool = False, threshold: float | None = None
    ) -> "Model":
        check_length(inputs)
        if threshold is not None and not 0 <= threshold < math.inf:
            raise InputError(f"threshold cannot be {threshold}. Give a number from 0 up.")
        numbers = np.zeros(inputs, np.int64) if areas is None else as_areas(areas, inputs)
        memory, held = Memory.empty(inputs), sparse.csr_matrix((inputs, inputs))
        if not shared:
            layout: Any = "inferred" if areas is None else "given"
            return cls(Counts.empty(inputs), memory, held, numbers, layout, threshold)
        size = inputs // (numbers.max() + 1)
        if numbers.max() < 2 or not np.array_equal(numbers, np.arange(inputs) // size):
            raise InputError("Shared rules need three or more areas, of one size and in order.")
        return cls(Counts.empty(2 * size), memory, held, numbers, "shared", threshold)

    @classmethod
    def for_scans(cls) -> "Model":
        code = ScanCode()
        return replace(cls.blank(len(code.areas), code.areas, True, 0.0), code=code)

    @property
    def inputs(self) -> int:
        return len(self.areas)

    @property
    def vectors(self) -> int:
        """How many it has learnt from."""
        return self.counts.vectors // (int(self.areas[-1]) + 1 if self.layout == "shared" else 1)

    @cached_property
    def rules(self) -> Rules:
        if self.layout == "shared":
            # What a lidar has seen of surfaces holds too at ranges where it has seen none yet.
            counts = self.counts.pooled() if self.code else self.counts
            return Rules.shared(Evidence.of(counts), self.areas)
        return Rules.of(self._evidence or Evidence.of(self.counts), self.areas, self.held)

    def learn(self, vectors: Any) -> "Model":
        """The model that has seen these vectors too."""
        rows, threshold = as_rows(vectors, self.inputs), self.threshold
        if threshold is None and rows.nnz:
            threshold = noise_floor(rows)
        rows.data = 1.0 * (rows.data > (threshold or 0))
        rows.eliminate_zeros()
        if self.layout == "shared":
            model = replace(self, counts=self.counts.add(self._neighbours(rows)))
            return replace(model, threshold=threshold).ready()
        if (most := np.diff(rows.indptr).max()) > MAX_LEARNT_ACTIVE:
            raise InputError(
                f"A vector to learn from may have up to {MAX_LEARNT_ACTIVE:,} active inputs, not "
                f"{most:,}. Set the faint ones to 0, or give a threshold."
            )
        counts = self.counts.add(rows)
        evidence, areas = Evidence.of(counts), self.areas
        eras = [
            math.log(1 + each.vectors) // math.log(AREA_REFRESH) for each in (self.counts, counts)
        ]
        if self.layout == "inferred" and eras[0] != eras[1]:
            areas = infer_areas(evidence.links)
        model = replace(self, counts=counts, areas=areas, threshold=threshold, _evidence=evidence)
        if not model.rules.exclusive:
            return replace(model, memory=self.memory.add(rows, evidence.tight)).ready()
        miss = review.miss_rate(model.rules, rows, self.miss)
        held = self.held + review.held_pairs(model.rules, rows, miss)
        return replace(model, memory=Memory.empty(self.inputs), held=held, miss=miss).ready()

    def segment(
        self,
        x: Any,
        attention: Any = None,
        method: Method = "both",
        dynamics: DynamicsName = "normalised",
    ) -> Segmentation:
        """The objects in one vector. Those that hold an input of `attention` come first."""
        check_choice("method", method, Method)
        check_choice("dynamics", dynamics, DynamicsName)
        active, values, attended = self._active(x, attention)
        if len(active) < 2:
            return Segmentation([], active)
        graph, strength = self.rules.among(active), _strength(values)
        drive = strength * (1 + ATTENTION_GAIN * attended)

        def compete(entrants: Mask) -> Reals:
            work = len(graph.others) + 5 * len(active)
            steps = max(LEAST_STEPS, STEP_BUDGET // work) if method == "both" else None
            return self._compete(active, graph, drive * entrants, dynamics, steps)

        # A ring of shared areas sees one thing in each, so its inputs have nothing to compete for.
        competing = method == "competition" or (method == "both" and self.layout != "shared")
        # Of two inputs that could complete an object, the stronger is the likelier.
        bonus = ATTENTION_NATS * attended + (strength - strength.sum() / len(active))
        choice = self._readout.choose(
            active, graph, bonus, compete if competing else None, method != "competition"
        )
        chosen = choice.scores.nonzero()[0].tolist()
        picks = [(choice.groups.pick(k), float(choice.scores[k])) for k in chosen]
        picks.sort(key=lambda pick: -pick[1])
        if attention is not None:
            picks.sort(key=lambda pick: -attended[pick[0]].sum())
        objects = [Found(np.sort(active[members]), score) for members, score in picks]
        return Segmentation(objects, active[choice.cover == 0])

    def states(
        self, x: Any, attention: Any = None, dynamics: DynamicsName = "normalised"
    ) -> sparse.csr_matrix:
        """Where attention was at each step of the competition: steps x inputs."""
        check_choice("dynamics", dynamics, DynamicsName)
        active, values, attended = self._active(x, attention)
        if not len(active):
            return sparse.csr_matrix((_DYNAMICS[dynamics].kept_steps, self.inputs))
        drive = _strength(values) * (1 + ATTENTION_GAIN * attended)
        states = sparse.csr_matrix(self._compete(active, self.rules.among(active), drive, dynamics))
        parts = states.data, active[states.indices], states.indptr
        return sparse.csr_matrix(parts, shape=(states.shape[0], self.inputs))

    @cached_property
    def _readout(self) -> Readout:
        return Readout(
            self.rules, self.memory.objects(self.rules), self.miss, self.layout == "shared"
        )

    def ready(self) -> "Model":
        """Do now what the first question would otherwise have to wait for."""
        self._readout.known.recall(np.zeros(0, np.int64))
        object.__setattr__(self, "_evidence", None)
        return self

    def _active(self, x: Any, attention: Any) -> tuple[Indices, Reals, Reals]:
        active, values = as_vector(x, self.inputs)
        if self.threshold:
            active, values = active[values > self.threshold], values[values > self.threshold]
        if attention is None or not len(chosen := np.ravel(attention)):
            return active, values, np.zeros(len(active))
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= self.inputs:
            raise InputError(f"attention must list inputs by number, from 0 to {self.inputs - 1}.")
        return active, values, np.isin(active, chosen).astype(np.float64)

    def _compete(
        self,
        active: Indices,
        graph: Graph,
        drive: Reals,
        name: DynamicsName,
        most_steps: int | None = None,
    ) -> Reals:
        if name == "published":
            if self.layout == "shared" or len(active) > MAX_PUBLISHED_ACTIVE:
                raise InputError(
                    f"The published dynamics take up to {MAX_PUBLISHED_ACTIVE:,} active inputs, "
                    "and no shared rules. Use the normalised ones."
                )
            count = len(active)
            others = np.tile(np.arange(count), count)
            covariance = self.counts.covariance(active).ravel()
            graph = Graph(np.arange(count + 1) * count, others, covariance, graph.areas)
        dynamics = _DYNAMICS[name]
        if most_steps and most_steps < dynamics.kept_steps:
            dynamics = dynamics._replace(kept_steps=most_steps)
        return competition.compete(graph, drive, dynamics)

    def _neighbours(self, rows: sparse.csr_matrix) -> sparse.csr_matrix:
        """A row for each area of each vector: its inputs, then those of the next area."""
        count = int(self.areas[-1]) + 1
        alone = rows.reshape((rows.shape[0] * count, self.inputs // count)).tocsr()
        following = np.roll(np.arange(alone.shape[0]).reshape(-1, count), -1, axis=1).ravel()
        return sparse.hstack([alone, alone[following]], format="csr")


_DYNAMICS = {"normalised": competition.NORMALISED, "published": competition.PUBLISHED}


def check_choice(name: str, value: Any, choices: Any) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} cannot be {value!r}. Give one of {', '.join(get_args(choices))}.")


def _strength(values: Reals) -> Reals:
    """From 0 to 1. A few large values, as where objects add up, must not make the rest faint."""
    return np.minimum(values / np.sort(values)[3 * len(values) // 4], 1.0)
