"""The layers that the steering network and the sentry share."""

import math

import torch
from torch import Tensor, nn

from saliency_nav.arrays import Size

DARK = 16.0
"""Added before taking logarithms, so that noise in the dark is not taken for contrast."""
CONTRAST_GAIN = 3.0
CHANNELS = 16
"""One vector register's worth: fewer would take as long."""
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def log_brightness(pictures: Tensor) -> Tensor:
    return (pictures + DARK).log_().mul_(CONTRAST_GAIN)


def half_precision(enabled: bool = True) -> torch.autocast:
    """About twice as quick, where the processor has it."""
    return torch.autocast("cpu", enabled=enabled and HAS_BFLOAT16)


class Layers(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        with half_precision(self.training):
            return super().forward(input).float()


def encoder(size: Size, units: int, outputs: int) -> Layers:
    """Two convolutions that each halve the picture, and two dense layers."""
    layers = Layers(
        nn.Conv2d(3, CHANNELS, 4, 2, 1),
        nn.ReLU(inplace=True),
        nn.Conv2d(CHANNELS, CHANNELS, 3, 2, 1),
        nn.ReLU(inplace=True),
        nn.Flatten(),
        nn.Linear(CHANNELS * math.prod((side + 2) // 4 for side in size), units),
        nn.ReLU(inplace=True),
        nn.Linear(units, outputs),
    )
    # With so few channels, convolutions learn twice as quickly in this layout.
    return layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
