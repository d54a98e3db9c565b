"""Gradient descent, the same for every network."""

import math

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.25
RISING_SHARE = 0.15


class Descent:
    """AdamW over one cycle of the learning rate.

    It calls torch's function, because the optimiser classes import a compiler, which takes seconds.
    """

    def __init__(
        self,
        network: nn.Module,
        steps: int,
        rate: float = LEARNING_RATE,
        decay: float = WEIGHT_DECAY,
    ) -> None:
        self._steps, self._rate, self._decay, self._taken = steps, rate, decay, 0
        self._state = [
            (each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(()))
            for each in network.parameters()
        ]

    def step(self, loss: Tensor) -> None:
        loss.backward()
        self._taken += 1
        done = self._taken / self._steps
        height = min(done / RISING_SHARE, (1 - done) / (1 - RISING_SHARE))
        used = (state for state in self._state if state[0].grad is not None)
        weights, means, squares, counts = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adamw(
                weights,
                [each.grad for each in weights],
                means,
                squares,
                [],
                counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self._rate * math.sin(height * math.pi / 2) ** 2,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )
        for each in weights:
            each.grad = None
