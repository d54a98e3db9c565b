"""The network, gate included. It is written once, here, and exported for the vehicle."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from saliency_nav.arrays import Size
from saliency_nav.steering.gaussian_code import UNITS
from saliency_nav.training.config import AHEAD_S, Gate
from saliency_nav.training.layers import CONTRAST_GAIN, DARK, Layers, encoder, log_brightness

RETINA_SIZE: Size = (32, 24)
DENSE = 128
HIDDEN = 64
DECODER = 64
SURROUND = 0.07
"""The deviation of the blur that a pixel is compared with, as a share of the retina's side."""
LEAST_SPREAD = 0.06
SURPRISE_DEVIATIONS = 2.5
SURPRISE_STEEPNESS = 4.0
GATE_DEVIATIONS = 1.9
"""The gate is half shut on a pixel this many spreads from its expectation."""
LEAST_SALIENCY = 0.15
"""A gate that shuts fully hides the real lane in deep shade, and then cannot find it again."""
LEAST_SUPPORT = 0.45
"""With less than this share of the expected contrast present, the expectation is wrong."""
FAINTEST = 3.0
"""A drawing with less squared contrast than this, in all, is too faint to trust."""
TAIL = 30.0
"""Degrees of freedom of the decoder's Student-t likelihood. Under a Gaussian, clutter in a
recording widens the spread until the gate lets everything through. Under a heavy tail, the gate
hides real dashes."""
SHARPNESS = 10.0
"""The weight of plain squared error beside that likelihood, which alone would give up on the
lane's lines as outliers."""


def _blur_matrix(side: int) -> Tensor:
    places = torch.arange(side) / side
    weights = torch.softmax(-0.5 * ((places[:, None] - places) / SURROUND) ** 2, dim=1)
    # The furthest would be subnormal numbers, which many processors multiply very slowly.
    return weights * (weights > 1e-30)


class Gated(NamedTuple):
    masked: Tensor
    saliency: Tensor
    agreement: Tensor
    """With the expectation, whatever the gate made of it."""


class Network(nn.Module):
    """Pictures are batch x channel x height x width. An expectation is such a picture of the
    mean contrast, with one more channel for each pixel's spread about it."""

    retina_size = RETINA_SIZE
    distracted = True
    """Whether it trains under changing light and among clutter."""
    open_share = 0.5
    """The gate stays open for this share of training, until the expectation is worth following."""
    encoder: nn.Sequential
    decoder: nn.Sequential
    blur_rows: Tensor
    blur_columns: Tensor

    def __init__(self, gate: Gate) -> None:
        super().__init__()
        self.gate_kind = gate
        width, height = RETINA_SIZE
        self.register_buffer("blur_rows", _blur_matrix(height))
        self.register_buffer("blur_columns", _blur_matrix(width).T.contiguous())
        self.encoder = encoder(RETINA_SIZE, DENSE, HIDDEN).append(nn.Tanh())
        self.outputs = nn.Linear(HIDDEN, UNITS)
        self.decoder = Layers(
            nn.Linear(HIDDEN, DECODER),
            nn.ReLU(inplace=True),
            nn.Linear(DECODER, DECODER),
            nn.ReLU(inplace=True),
            nn.Linear(DECODER, 4 * height * width),
        )
        self.foresight = nn.Linear(HIDDEN, len(AHEAD_S))
        self.usual = nn.Parameter(torch.zeros(1, 4, height, width))

    def adapt(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Split brightness into local contrast, which exposure does not change, and surround."""
        brightness = log_brightness(pictures)
        surround = self.blur_rows @ (brightness @ self.blur_columns)
        return brightness - surround, surround

    def picture(self, contrast: Tensor, surround: Tensor) -> Tensor:
        """Undo `adapt`."""
        return torch.exp((contrast + surround) / CONTRAST_GAIN) - DARK

    def hidden(self, masked: Tensor) -> Tensor:
        return self.encoder(masked)

    def target(self, clips: Tensor, time: int) -> Tensor:
        """What the decoder should have expected at this time of the clips."""
        return self.adapt(clips[time])[0]

    def expect(self, hidden: Tensor) -> Tensor:
        """The next retina."""
        return self.decoder(hidden).view(-1, *self.usual.shape[1:])

    @staticmethod
    def _parts(expectation: Tensor) -> tuple[Tensor, Tensor]:
        mean, spread = expectation.split(3, dim=1)
        return mean, LEAST_SPREAD + torch.exp(spread - 1)

    def mean(self, expectation: Tensor) -> Tensor:
        return expectation[:, :3]

    def expectation_loss(self, expectation: Tensor, contrast: Tensor) -> Tensor:
        mean, spread = self._parts(expectation)
        error = (contrast - mean).square().mean(dim=1, keepdim=True)
        surprisal = (TAIL + 1) / 2 * torch.log1p(error / spread.square() / TAIL) + torch.log(spread)
        return (surprisal + SHARPNESS * error).mean()

    def gate(self, contrast: Tensor, expectation: Tensor, slack: Tensor, hint: Tensor) -> Gated:
        """Fade what was not expected into what was. A hint of 1 opens a pixel; -1 shuts it."""
        mean, spread = self._parts(self.usual if self.gate_kind == "static" else expectation)
        error = contrast - mean
        deviations = error.square().mean(dim=1, keepdim=True).sqrt() / (spread * slack)
        agreement = torch.sigmoid(SURPRISE_STEEPNESS * (SURPRISE_DEVIATIONS - deviations))
        saliency = LEAST_SALIENCY + (1 - LEAST_SALIENCY) / (
            1 + (deviations / GATE_DEVIATIONS).square()
        )
        if self.gate_kind == "none":
            saliency = torch.ones_like(agreement)
        elif self.gate_kind == "expectation":
            axes = (1, 2, 3)
            shape = mean - mean.mean(dim=3, keepdim=True)
            support = (contrast * shape).sum(axes, True) / (shape.square().sum(axes, True) + 1e-3)
            saliency = torch.maximum(saliency, torch.sigmoid(20 * (LEAST_SUPPORT - support)))
        saliency = (saliency + hint).clamp(0, 1)
        return Gated(mean + saliency * error, saliency, agreement)

    def confidence(self, contrast: Tensor, expectation: Tensor) -> Tensor:
        """The share of the contrast drawn from the hidden layer that the ungated retina has.

        Extra marks take nothing away, and no pixel can make up for another. A blank view scores
        zero, where a squared error would score it well.
        """
        mean = self.mean(expectation)
        drawn = mean.square()
        found = torch.minimum((mean * contrast).relu(), drawn)
        return found.sum((1, 2, 3)) / (drawn.sum((1, 2, 3)) + FAINTEST)

    def task_loss(self, hidden: Tensor, targets: Tensor, later: Tensor) -> Tensor:
        """Foreseeing the later steering makes the hidden layer hold the far lane too."""
        foreseen = (self.foresight(hidden) - 3 * later).abs().mean()
        return functional.cross_entropy(self.outputs(hidden), targets) + foreseen

    def activations(self, hidden: Tensor) -> Tensor:
        return torch.softmax(self.outputs(hidden), dim=1)
