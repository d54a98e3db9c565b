"""ALVINN and its gate, as Baluja and Pomerleau published them in report CMU-CS-95-143."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_nav.steering.gaussian_code import UNITS
from saliency_nav.training.config import Gate
from saliency_nav.training.network import Gated, Network

HIDDEN = 16
REACH = 2
"""The decoder's 25 targets lie up to this many frames and columns either way."""
STEEPNESS = 10.0
INPUT_SCALE = 0.15
"""Keeps 960 inputs from saturating the hidden units at the shared trainer's learning rate."""


class PaperNetwork(Network):
    """A grey 30x32 retina and one hidden layer. The expectation has no spread."""

    retina_size = (32, 30)
    distracted = False
    open_share = 0.15

    def __init__(self, gate: Gate, step: bool) -> None:
        super().__init__(gate)
        width, height = self.retina_size
        self._step = step
        self.encoder = nn.Sequential(nn.Flatten(), nn.Linear(width * height, HIDDEN), nn.Tanh())
        self.outputs = nn.Linear(HIDDEN, UNITS)
        self.decoder = nn.Sequential(nn.Linear(HIDDEN, width * height))
        self.usual = nn.Parameter(torch.zeros(1, 1, height, width))

    def adapt(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Grey, stretched to a fixed contrast; and the level and range that undo it."""
        grey = pictures.mean(dim=1, keepdim=True)
        level = grey.mean((2, 3), keepdim=True)
        span = (grey - level).square().mean((2, 3), keepdim=True).sqrt() + 4
        return (grey - level) / span, torch.cat([level, span], dim=1)

    def hidden(self, masked: Tensor) -> Tensor:
        return self.encoder(masked * INPUT_SCALE)

    def expect(self, hidden: Tensor) -> Tensor:
        """The error stops here, so only what steering needs can be drawn."""
        return super().expect(hidden.detach())

    def picture(self, contrast: Tensor, surround: Tensor) -> Tensor:
        return surround[:, :1] + contrast * surround[:, 1:]

    def mean(self, expectation: Tensor) -> Tensor:
        return expectation

    def target(self, clips: Tensor, time: int) -> Tensor:
        """Squared error against the 25 targets has the gradient of that against their mean."""
        near = clips[max(time - REACH, 0) : time + REACH + 1]
        retinas = torch.stack([self.adapt(pictures)[0] for pictures in near]).mean(dim=0)
        padded = functional.pad(retinas, (REACH, REACH, 0, 0), mode="replicate")
        return functional.avg_pool2d(padded, (1, 2 * REACH + 1), stride=1)

    def expectation_loss(self, expectation: Tensor, contrast: Tensor) -> Tensor:
        return (expectation - contrast).square().mean()

    def gate(self, contrast: Tensor, expectation: Tensor, slack: Tensor, hint: Tensor) -> Gated:
        """The difference is scaled to 0..1, squashed, and multiplied into the input."""
        expected = self.usual if self.gate_kind == "static" else expectation
        difference = (contrast - expected).abs()
        margin = 0.5 - difference / ((difference.amax((2, 3), keepdim=True) + 1e-6) * slack)
        agreement = (margin > 0).float() if self._step else torch.sigmoid(STEEPNESS * margin)
        saliency = torch.ones_like(agreement) if self.gate_kind == "none" else agreement
        saliency = (saliency + hint).clamp(0, 1)
        return Gated(saliency * contrast, saliency, agreement)

    def task_loss(self, hidden: Tensor, targets: Tensor, later: Tensor) -> Tensor:
        return functional.cross_entropy(self.outputs(hidden), targets)
