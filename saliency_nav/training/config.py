"""Everything that a training run may be told."""

from dataclasses import dataclass
from typing import Literal, get_args

from saliency_nav.errors import InputError

Gate = Literal["expectation", "static", "none"]
Preset = Literal["default", "paper", "paper-step"]
THUMBNAIL_SIZE = (64, 48)
AHEAD_S = (0.25, 0.5, 1.0)
"""Training also asks for the steering this much later."""


@dataclass(frozen=True)
class TrainConfig:
    seed: int = 0
    gate: Gate = "expectation"
    preset: Preset = "default"
    steps: int = 1800
    crop: float | None = None
    """The share of the picture to drop from the top. By default, what lies above the horizon."""

    def __post_init__(self) -> None:
        for name, chosen, kind in (("gate", self.gate, Gate), ("preset", self.preset, Preset)):
            if chosen not in get_args(kind):
                choices = ", ".join(get_args(kind))
                raise InputError(f"There is no {name} {chosen!r}. Choose: {choices}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.steps < 10:
            raise InputError(f"Training needs at least 10 steps, not {self.steps}.")
        if self.crop is not None and not 0 <= self.crop <= 0.75:
            raise InputError(f"The crop must be from 0 to 0.75 of the height, not {self.crop}.")
