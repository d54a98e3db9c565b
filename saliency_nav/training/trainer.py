"""From drives to a validated model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import torch

from saliency_nav.arrays import Size
from saliency_nav.errors import InputError
from saliency_nav.evaluation.calibration import Geometry, calibrate
from saliency_nav.evaluation.scores import Score, score, trace
from saliency_nav.labels import LabelKind
from saliency_nav.recordings import Drive
from saliency_nav.steering import ModelInfo, Pilot
from saliency_nav.steering.model_file import same_shape
from saliency_nav.steering.retina import Retina
from saliency_nav.training import blocks, export
from saliency_nav.training.clips import ClipCutter
from saliency_nav.training.config import TrainConfig
from saliency_nav.training.fit import fit, fit_sentry
from saliency_nav.training.network import Network
from saliency_nav.training.paper import PaperNetwork
from saliency_nav.training.sentry import Sentry
from saliency_nav.training.viewpoints import Viewpoints

USUAL_HORIZON = 0.25
RATE_TOLERANCE = 1.6
"""The network learns one step from frame to frame, so recordings must roughly agree on it."""
SENTRY_SHARE = 0.8
"""The sentry's steps, as a share of the main network's."""
OBSTRUCTION_THRESHOLD = 0.95
THRESHOLD_SHARE = 0.3
"""The confidence threshold, as a share of the usual confidence on held-out frames."""


@dataclass(frozen=True)
class Trained:
    model: bytes
    """The contents of the model's file."""
    info: ModelInfo
    validation: Score
    geometry: Geometry | None


def _check(drives: Sequence[Drive]) -> None:
    first = drives[0]
    for drive in drives[1:]:
        if drive.kind != first.kind:
            raise InputError(
                f"{first.name} holds {first.kind.value} labels and {drive.name} holds "
                f"{drive.kind.value} ones. Train on recordings of one kind."
            )
        if not same_shape(drive.camera_size, first.camera_size):
            sizes = ("{}x{}".format(*each.camera_size) for each in (first, drive))
            raise InputError(
                f"{first.name} and {drive.name} have pictures of different shapes: "
                f"{' and '.join(sizes)}. Train on recordings from one camera."
            )
        if not 1 / RATE_TOLERANCE <= drive.rate_hz / first.rate_hz <= RATE_TOLERANCE:
            raise InputError(
                f"{first.name} runs at {first.rate_hz:.0f} Hz and {drive.name} at "
                f"{drive.rate_hz:.0f} Hz. Train on recordings of about one frame rate."
            )
    if all(np.ptp(drive.labels) == 0 for drive in drives):
        raise InputError(
            f"The steering never changes in {first.name}, so there is nothing to learn. "
            "Check the command topic (--commands), and record some bends."
        )


def cutter_for(
    training: Sequence[blocks.Block], geometry: Geometry | None, size: Size, config: TrainConfig
) -> ClipCutter:
    """Crop and viewpoints, as far as the recording tells the camera's geometry."""
    first = training[0].drive
    if first.kind is LabelKind.LANE_MARKER:
        viewpoints = Viewpoints.downward()
    elif geometry is not None and geometry.usable:
        labels = np.concatenate([block.drive.labels[block.frames] for block in training])
        viewpoints = Viewpoints.ahead(geometry, labels)
    else:
        viewpoints = Viewpoints(horizon=USUAL_HORIZON)
    height, width = first.frames.shape[1:3]
    crop = max(viewpoints.horizon, 0) if config.crop is None else config.crop
    retina = Retina((width, height), round(crop * height), size)
    if config.preset != "default":
        viewpoints = viewpoints.as_published()
    return ClipCutter(training, retina, viewpoints)


def train(
    drives: Sequence[Drive],
    config: TrainConfig | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Trained:
    """The same drives and configuration give the same model on the same machine."""
    config = config or TrainConfig()
    _check(drives)
    training, validation = blocks.split(drives)
    first = drives[0]
    steers = first.kind is not LabelKind.LANE_MARKER
    geometry = calibrate(drives) if steers else None

    torch.manual_seed(config.seed)
    torch.set_num_threads(1)
    torch.backends.cudnn.deterministic = True
    network = (
        Network(config.gate)
        if config.preset == "default"
        else PaperNetwork(config.gate, step=config.preset == "paper-step")
    )
    cutter = cutter_for(training, geometry, network.retina_size, config)
    rng, done = np.random.default_rng(config.seed), count(1)
    sentry_steps = max(10, round(SENTRY_SHARE * config.steps)) if steers else 0

    def advance() -> None:
        progress(next(done), config.steps + sentry_steps)

    fit(network, cutter, config.steps, rng, advance, "cuda" if torch.cuda.is_available() else "cpu")
    sentry = Sentry(network.retina_size) if steers else None
    if sentry is not None:
        fit_sentry(sentry, cutter, sentry_steps, rng, advance)

    info = ModelInfo(
        retina=cutter.retina,
        kind=first.kind,
        label_limit=cutter.label_limit,
        rate_hz=first.rate_hz,
        camera_size=first.camera_size,
        confidence_threshold=0.0,
        obstruction_threshold=OBSTRUCTION_THRESHOLD,
        gate=config.gate,
        preset=config.preset,
    )
    graph = export.export_graph(network, sentry)
    held_out = trace(Pilot(export.serialise(graph, info)), validation)
    info = replace(
        info, confidence_threshold=THRESHOLD_SHARE * float(np.median(held_out.confidence))
    )
    return Trained(
        export.serialise(graph, info), info, score(held_out.labels, held_out.steering), geometry
    )
