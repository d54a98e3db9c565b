"""The model as a scikit-learn estimator."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from saliency_nav.errors import InputError
from saliency_nav.segmentation import model_file
from saliency_nav.segmentation.kernels import Indices
from saliency_nav.segmentation.model import DynamicsName, Method, Model, check_choice
from saliency_nav.segmentation.results import Segmentation
from saliency_nav.segmentation.vectors import Vector, as_rows, split, stack

Rows = Literal["vector", "object", "state"]
# Objects that take turns are anticorrelated, and ICA assumes that they are not. Among this many
# blank rows for each, they hardly are.
BLANK_ROWS = 9
# FastICA multiplies each component by the sign of its first entry, so it fails if input 0 is always
# zero. One blank row then gets this much of it.
TRACE = 1e-9
_SAVED = ("threshold", "method", "dynamics", "rows")


class NoModelError(NotFittedError, InputError):
    """What scikit-learn expects before `fit`, and meant for a user's eyes too."""


class Segmenter(TransformerMixin, BaseEstimator):
    """Learns which inputs belong together, and splits vectors into objects.

    Parameters
    ----------
    areas : Each input's area, if known. Otherwise areas are inferred, where there are any.
    shared : Whether the areas are alike, lie in a ring and share one set of rules.
    threshold : Values up to this are inactive. By default the noise floor, if there is one.
    method : Where objects come from: the "competition", the "search" or "both".
    dynamics : The competition's: "normalised", or "published" for the paper's own.
    rows : What `transform` gives for each vector. "vector": one row, without the inputs that are
        in no object. "object": a 0/1 row for each object, and then nine of zeros. "state": a
        row for each step of the competition. ICA learns from far fewer vectors with the last two.
    """

    def __init__(
        self,
        areas: Any = None,
        *,
        shared: bool = False,
        threshold: float | None = None,
        method: Method = "both",
        dynamics: DynamicsName = "normalised",
        rows: Rows = "vector",
    ) -> None:
        self.areas = areas
        self.shared = shared
        self.threshold = threshold
        self.method = method
        self.dynamics = dynamics
        self.rows = rows

    def fit(self, X: Any, y: Any = None) -> "Segmenter":
        """Learn from vectors, one to a row, forgetting any earlier ones."""
        for name, choices in (("method", Method), ("dynamics", DynamicsName), ("rows", Rows)):
            check_choice(name, getattr(self, name), choices)
        vectors = as_rows(X)
        blank = Model.blank(vectors.shape[1], self.areas, self.shared, self.threshold)
        self.model_ = blank.learn(vectors)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> "Segmenter":
        """Learn from more vectors. Each call remakes the rules, so batches are quicker."""
        if not hasattr(self, "model_"):
            return self.fit(X)
        self.model_ = self.model_.learn(X)
        return self

    def segment(self, x: Any, attention: Any = None) -> Segmentation:
        """The objects in one vector, best first. `attention` lists inputs to favour."""
        return self._model.segment(x, attention, self.method, self.dynamics)

    def states(self, x: Any, attention: Any = None) -> Any:
        """Where attention was at each step of the competition: steps x inputs, sparse if `x` is."""
        states = self._model.states(x, attention, self.dynamics)
        return states if sparse.issparse(x) else states.toarray()

    def transform(self, X: Any) -> Any:
        """The vectors as `rows` describes them; sparse if `X` is."""
        check_choice("rows", self.rows, Rows)
        vectors = split(as_rows(X, self._model.inputs))
        rows = stack([row for x in vectors for row in self._rows_of(x)], self._model.inputs)
        if sparse.issparse(X):
            return rows
        table = rows.toarray()
        if self.rows == "object" and table.any() and not table[:, 0].any():
            table[-1, 0] = TRACE
        return table

    def save(self, path: str | Path) -> None:
        settings = {**self._model.settings, **{name: getattr(self, name) for name in _SAVED}}
        settings["threshold"] = None if self.threshold is None else float(self.threshold)
        model_file.save(replace(self._model, settings=settings), path)

    @classmethod
    def load(cls, path: str | Path) -> "Segmenter":
        model = model_file.load(path)
        areas = None if model.layout == "inferred" else model.areas
        known = {name: model.settings[name] for name in _SAVED if name in model.settings}
        segmenter = cls(areas, shared=model.layout == "shared", **known)
        segmenter.model_ = model
        return segmenter

    @property
    def n_features_in_(self) -> int:
        return self._model.inputs

    @property
    def n_samples_seen_(self) -> int:
        return self._model.vectors

    @property
    def areas_(self) -> Indices:
        """Each input's area, as given or inferred; all 0 where none were found."""
        return self._model.areas

    @property
    def weights_(self) -> sparse.csr_matrix:
        """The lateral weights, inputs x inputs: the chance that each two are linked."""
        return self._model.rules.matrix()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        names = [f"x{k}" for k in range(self.n_features_in_)]
        return np.asarray(names if input_features is None else input_features, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    @property
    def _model(self) -> Model:
        if "model_" not in vars(self):
            raise NoModelError("There is no model yet. Call fit, partial_fit or load first.")
        return self.model_

    def _rows_of(self, x: Vector) -> list[Vector]:
        if self.rows == "state":
            return list(split(self._model.states(x, None, self.dynamics)))
        found = self.segment(x)
        if self.rows == "vector" or not found:
            kept = found.explained
            return [Vector(kept, x.values[np.searchsorted(x.places, kept)])]
        groups = [g for each in found for g in (each.indices, *[each.indices[:0]] * BLANK_ROWS)]
        return [Vector(group, np.ones(len(group))) for group in groups]
