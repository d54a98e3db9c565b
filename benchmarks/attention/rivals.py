"""Trains the rivals, and drives them through the interface of `Pilot`."""

import copy
import io
import json
import warnings
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.attention.rival_networks import Cnn, DonkeyCnn, Gru
from saliency_nav.arrays import Picture, Size
from saliency_nav.evaluation.calibration import calibrate
from saliency_nav.labels import LabelKind
from saliency_nav.recordings import Drive
from saliency_nav.steering import gaussian_code
from saliency_nav.steering.retina import Retina
from saliency_nav.training import blocks, fit
from saliency_nav.training.clips import CLIP_FRAMES, ClipCutter
from saliency_nav.training.config import TrainConfig
from saliency_nav.training.descent import LEARNING_RATE, Descent
from saliency_nav.training.distractions import Distractions
from saliency_nav.training.layers import half_precision
from saliency_nav.training.network import HIDDEN
from saliency_nav.training.trainer import cutter_for

PATIENCE, LEAST_GAIN = 5, 5e-4
"""DonkeyCar's early stopping."""
GRU_CLIPS = 8


def _see(rgb: Picture, crop: float, size: Size) -> Picture:
    return np.asarray(cv2.resize(rgb[round(crop * len(rgb)) :], size))


def _cutter(drive: Drive, size: Size) -> ClipCutter:
    return cutter_for(blocks.split([drive])[0], calibrate([drive]), size, TrainConfig())


class _Frame(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(rgb.permute(2, 0, 1)[None].float(), memory)


def _export(network: Cnn | Gru, drive: Drive, **facts: object) -> bytes:
    example = torch.zeros(*network.size[::-1], 3, dtype=torch.uint8), torch.zeros(1, HIDDEN)
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Frame(network).eval(),
            example,
            buffer,  # type: ignore[arg-type]
            input_names=["rgb", "memory"],
            dynamo=False,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    facts |= {"size": network.size, "kind": drive.kind, "thumbnail": drive.frames.shape[2:0:-1]}
    onnx.helper.set_model_props(graph, {"facts": json.dumps(facts)})
    return graph.SerializeToString()


def own_recipe(kind: type[Cnn], drive: Drive, seed: int, epochs: int) -> bytes:
    """Squared error on shuffled frames, keeping the best epoch. Only PilotNet crops the sky."""
    torch.manual_seed(seed)
    network, crop = kind(), 0.0 if kind is DonkeyCnn else _cutter(drive, kind.size).retina.crop
    pictures = torch.from_numpy(np.array([_see(rgb, crop, kind.size) for rgb in drive.frames]))
    labels, nothing = torch.from_numpy(drive.labels), torch.zeros(1)
    optimiser = torch.optim.Adam(network.parameters(), kind.learning_rate, eps=1e-7, fused=True)

    def error(chosen: Tensor) -> Tensor:
        steering, _ = network(pictures[chosen].permute(0, 3, 1, 2).float(), nothing)
        return functional.mse_loss(steering, labels[chosen])

    held_out, training = torch.randperm(len(drive)).tensor_split([len(drive) // 5])
    best, least, mark, waited, epoch = network, np.inf, np.inf, 0, 0
    while epoch < epochs and waited < PATIENCE:
        network.train()
        for chosen in training[torch.randperm(len(training))].split(kind.batch):
            optimiser.zero_grad()
            # In parts that fit the processor's cache; the gradient is that of the whole batch.
            for part in chosen.split(16):
                (error(part) * len(part) / len(chosen)).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            loss = sum(error(part).item() * len(part) for part in held_out.split(16))
        loss, epoch, waited = loss / len(held_out), epoch + 1, waited + 1
        if loss < least:
            best, least = copy.deepcopy(network), loss
        if loss < mark - LEAST_GAIN:
            mark, waited = loss, 0
    return _export(best, drive, crop=crop, scale=1.0, epochs=epoch, held_out_mse=least)


def our_recipe(kind: type[Cnn], drive: Drive, seed: int, steps: int) -> bytes:
    """The very batches that our network gets, at the rival's own resolution."""
    torch.manual_seed(seed)
    network, cutter = kind(), _cutter(drive, kind.size)
    # Smaller steps, and so more of them, make better use of the time.
    parts = 4
    descent = Descent(network, steps * parts, 1e-3)
    batches = fit.batches(cutter, np.random.default_rng(seed))
    for _, batch in zip(range(steps), batches, strict=False):
        for part in torch.randperm(len(batch.labels)).chunk(parts):
            pictures = batch.cluttered[part].contiguous(memory_format=torch.channels_last)
            with half_precision():
                steering, _ = network(pictures, torch.zeros(1))
            labels = batch.labels[part] / cutter.label_limit
            descent.step(functional.mse_loss(steering.float(), labels))
    return _export(network, drive, crop=cutter.retina.crop, scale=cutter.label_limit)


def gru(drive: Drive, seed: int, our_steps: int) -> bytes:
    """Through time over whole clips, on as many frames as our network sees."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Gru()
    cutter, distractions = _cutter(drive, Gru.size), Distractions(Gru.size, rng)
    steps = our_steps * fit.BATCH // (GRU_CLIPS * CLIP_FRAMES)
    descent = Descent(network, steps + 1, LEARNING_RATE / 2)
    for pictures, labels, later in islice(fit.both_ways(cutter, rng, GRU_CLIPS), steps):
        pictures = distractions.distract(distractions.relight(pictures))
        features = network.features(pictures.flatten(0, 1)).view(CLIP_FRAMES, GRU_CLIPS, HIDDEN)
        memories = [torch.zeros(GRU_CLIPS, HIDDEN)]
        for frame in features:
            memories.append(network.cell(frame, memories[-1]))
        targets = torch.from_numpy(gaussian_code.encode(labels.ravel(), cutter.label_limit))
        later = later.flatten(0, 1) / cutter.label_limit
        descent.step(network.ours.task_loss(torch.cat(memories[1:]), targets, later))
    return _export(network, drive, crop=cutter.retina.crop, scale=cutter.label_limit)


class RivalPilot:
    """Never unsure, so never stopped."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.facts = json.loads(self._session.get_modelmeta().custom_metadata_map["facts"])
        self._size: Size = tuple(self.facts["size"])
        thumbnail = tuple(self.facts["thumbnail"])
        self._retina = Retina(thumbnail, round(self.facts["crop"] * thumbnail[1]), self._size)
        self.info = SimpleNamespace(kind=LabelKind(self.facts["kind"]), confidence_threshold=0.0)
        self.reset()

    def reset(self) -> None:
        self._memory = np.zeros((1, HIDDEN), np.float32)

    def step(self, rgb: Picture, stamp: float, hint: None = None) -> SimpleNamespace:
        inputs = {"rgb": self._retina.see(rgb), "memory": self._memory}
        outputs, self._memory = self._session.run(None, inputs)
        scale = self.facts["scale"]
        steering = (
            scale * outputs.item() if outputs.size == 1 else gaussian_code.decode(outputs, scale)
        )
        return SimpleNamespace(steering=steering, confidence=1.0, obstructed=False)
