"""What the compiled loops share: their decorator and the shapes of their arguments."""

import threading
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

# Without the GIL, a caller's threads can segment side by side.
kernel: Any = numba.njit(cache=True, nogil=True, error_model="numpy")

Indices = NDArray[np.int64]
Reals = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Graph(NamedTuple):
    """The links among one vector's active inputs, which are numbered from 0."""

    starts: Indices
    """Input i's links are starts[i]:starts[i + 1] of the next two."""
    others: Indices
    strengths: Reals
    areas: Indices


class Links(NamedTuple):
    """The links among all inputs."""

    starts: Indices
    """Input i's links are starts[k]:starts[k + 1] of the next two, with k = i % (len(starts) - 1).

    So areas that share their rules keep one copy of them.
    """
    offsets: Indices
    """From an input on to the one that it is linked to, around the end of the vector if need be."""
    weights: Reals
    areas: Indices


class Groups(NamedTuple):
    """Sets of inputs: set k is members[starts[k]:starts[k + 1]]."""

    starts: Indices
    members: Indices

    def pick(self, k: int) -> Indices:
        return self.members[self.starts[k] : self.starts[k + 1]]

    def join(self, other: "Groups") -> "Groups":
        return Groups(
            np.concatenate((self.starts, other.starts[1:] + len(self.members))),
            np.concatenate((self.members, other.members)),
        )


NO_GROUPS = Groups(np.zeros(1, np.int64), np.zeros(0, np.int64))

_spare = threading.local()


def scratch(inputs: int) -> tuple[Indices, Reals]:
    """Zeros for each input, which a kernel must leave as it found them.

    Making them afresh would cost time in proportion to all the inputs, not just the active ones.
    """
    if len(getattr(_spare, "arrays", [()])[0]) < inputs:
        _spare.arrays = np.zeros(inputs, np.int64), np.zeros(inputs)
    return _spare.arrays
