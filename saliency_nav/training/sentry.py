"""A second, smaller network that looks at the retina before the gate, for reasons to stop."""

import torch
from torch import Tensor, nn

from saliency_nav.arrays import Size
from saliency_nav.training.layers import encoder, log_brightness

HIDDEN = 48
SCEPTICISM = 2.0
"""Taken off the familiar logit, since real venues are more like the track than staged ones."""


class Sentry(nn.Module):
    """Gives two logits: that something stands in the path, and that the view is of this track."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.layers = encoder(size, HIDDEN, 2)

    def forward(self, pictures: Tensor) -> Tensor:
        # Local contrast would hollow out a plain box, so only the exposure is taken away.
        brightness = log_brightness(pictures)
        return self.layers(brightness - brightness.mean((2, 3), keepdim=True))

    def judge(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Both answers, from 0 to 1."""
        obstructed, familiar = self(pictures).split(1, dim=1)
        return torch.sigmoid(obstructed), torch.sigmoid(familiar - SCEPTICISM)
