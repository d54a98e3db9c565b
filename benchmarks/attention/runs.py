"""The size of the benchmark, and the cache that lets it resume."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saliency_nav.files import atomic_path
from saliency_nav.training.config import TrainConfig


@dataclass(frozen=True)
class Plan:
    cache: Path
    seeds: int = 5
    few_seeds: int = 3
    """For the CNNs, which are slow to train, and for the side tables."""
    recorded_m: float = 500.0
    driven_m: float = 1000.0
    steps: int = TrainConfig.steps
    cnn_epochs: int = 100
    cnn_steps: int = TrainConfig.steps
    trials: int = 100

    @classmethod
    def quick(cls, cache: Path) -> "Plan":
        """Runs every line of the benchmark, and measures nothing worth reading."""
        return cls(cache, 1, 1, 12.0, 1.0, 10, 1, 2, 1)

    @property
    def is_quick(self) -> bool:
        return self == self.quick(self.cache)

    def file(self, name: str, make: Callable[[], bytes]) -> bytes:
        path = self.cache / name
        if not path.exists():
            print(f"Making {name}", file=sys.stderr, flush=True)
            contents = make()
            with atomic_path(path) as draft:
                draft.write_bytes(contents)
        return path.read_bytes()

    def result(self, name: str, measure: Callable[[], Any]) -> Any:
        return json.loads(self.file(f"{name}.json", lambda: json.dumps(measure()).encode()))
