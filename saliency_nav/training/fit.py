"""The training loops."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from saliency_nav.steering import gaussian_code
from saliency_nav.training.clips import CLIP_FRAMES, ClipCutter
from saliency_nav.training.descent import Descent
from saliency_nav.training.distractions import Distractions
from saliency_nav.training.network import Network
from saliency_nav.training.sentry import Sentry
from saliency_nav.training.staging import Stage

BATCH = 64
GROUPS = 6
"""Batches of clips take turns, so that one step does not see nearly the frames of the last."""
TWIN_EVERY = 4
"""One picture in so many is also shown clean and ungated, and the two steerings are compared."""
STEADINESS = 0.12
"""The weight of that comparison. Unlike a driver's labels, it has no noise to hide clutter in."""
SENTRY_DECAY = 0.05
"""With the steering network's stronger weight decay, the sentry notices legs too late."""


class Batch(NamedTuple):
    """The next frame of each of a group of clips."""

    group: int
    first: bool
    cluttered: Tensor
    labels: Tensor
    later: Tensor
    time: int
    clean: Tensor
    """The whole clips."""


def both_ways(cutter: ClipCutter, rng: np.random.Generator, count: int) -> Iterator[list[Tensor]]:
    """Clips, time x clip x channel x height x width, with their labels. Cutting is dear, so each
    serves twice: the second time mirrored, if the viewpoints allow."""

    def cut() -> list[Tensor]:
        retinas, labels, later = map(torch.from_numpy, cutter.cut(rng, count // 2))
        return [retinas.movedim(4, 2), labels, later]

    def mirror(retinas: Tensor, labels: Tensor, later: Tensor) -> list[Tensor]:
        if cutter.viewpoints.mirrored:
            return [retinas.flip(4), -labels, -later]
        return [retinas, labels, later]

    while True:
        cuts = [cut() for _ in range(4)]
        for first, second in ((0, 1), (2, 3), (1, 0), (3, 2)):
            order = torch.from_numpy(rng.permutation(count))
            halves = zip(cuts[first], mirror(*cuts[second]), strict=True)
            yield [torch.cat(pair, 1).contiguous()[:, order] for pair in halves]


def batches(
    cutter: ClipCutter, rng: np.random.Generator, distracted: bool = True, device: str = "cpu"
) -> Iterator[Batch]:
    distractions = Distractions(cutter.retina.size, rng)

    def group(number: int) -> Iterator[Batch]:
        skipped = number * CLIP_FRAMES // GROUPS
        for pictures, labels, later in both_ways(cutter, rng, BATCH):
            clean = distractions.relight(pictures) if distracted else pictures.float()
            cluttered = distractions.distract(clean) if distracted else clean
            clean, cluttered, later = (each.to(device) for each in (clean, cluttered, later))
            for t in range(skipped, CLIP_FRAMES):
                yield Batch(number, t == skipped, cluttered[t], labels[t], later[t], t, clean)
            skipped = 0

    for turn in zip(*map(group, range(GROUPS)), strict=True):
        yield from turn


def _steer(network: Network, batch: Batch, masked: Tensor, limit: float) -> tuple[Tensor, Tensor]:
    """The hidden layer for each masked picture, and the loss of the steering."""
    twins = slice(batch.time % TWIN_EVERY, None, TWIN_EVERY) if network.distracted else slice(0)
    hidden = network.hidden(torch.cat([masked, network.adapt(batch.clean[batch.time, twins])[0]]))
    targets = torch.from_numpy(gaussian_code.encode(batch.labels, limit)).to(masked.device)
    answers = (torch.cat([each, each[twins]]) for each in (targets, batch.later / limit))
    loss = network.task_loss(hidden, *answers)
    if network.distracted:
        cluttered, clean = network.activations(hidden).cumsum(1).split(BATCH)
        # Both sides learn from it: a clean side that only taught would drift without bound.
        loss = loss + STEADINESS * (cluttered[twins] - clean).abs().sum(1).mean()
    return hidden[:BATCH], loss


def fit(
    network: Network,
    cutter: ClipCutter,
    steps: int,
    rng: np.random.Generator,
    advance: Callable[[], None],
    device: str,
) -> None:
    """Train task and gate together: each frame is gated by what its predecessor led to expect."""
    descent = Descent(network.to(device), steps)
    slack, no_hint = torch.ones(1, device=device), torch.zeros(1, device=device)
    expected: dict[int, Tensor] = {}
    stream = batches(cutter, rng, network.distracted, device)
    for step, batch in zip(range(steps), stream, strict=False):
        masked, _ = network.adapt(batch.cluttered)
        if not batch.first and step >= network.open_share * steps:
            with torch.no_grad():
                masked = network.gate(masked, expected[batch.group], slack, no_hint).masked
        hidden, loss = _steer(network, batch, masked, cutter.label_limit)
        if batch.time + 1 < CLIP_FRAMES:
            expectation = expected[batch.group] = network.expect(hidden)
            coming = network.target(batch.clean, batch.time + 1)
            loss = loss + network.expectation_loss(expectation, coming)
            if network.gate_kind == "static":
                loss = loss + network.expectation_loss(network.usual, coming)
        descent.step(loss)
        advance()
    network.cpu()


def fit_sentry(
    sentry: Sentry,
    cutter: ClipCutter,
    steps: int,
    rng: np.random.Generator,
    advance: Callable[[], None],
) -> None:
    descent = Descent(sentry, steps, decay=SENTRY_DECAY)
    lessons = Stage(cutter, rng).batches(BATCH)
    for _, (pictures, answers) in zip(range(steps), lessons, strict=False):
        descent.step(functional.binary_cross_entropy_with_logits(sentry(pictures), answers))
        advance()
