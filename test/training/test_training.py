import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from saliency_nav.errors import InputError
from saliency_nav.evaluation.calibration import calibrate
from saliency_nav.evaluation.scores import score, trace
from saliency_nav.labels import LabelKind
from saliency_nav.recordings import Drive, read_drive
from saliency_nav.sim import Camera
from saliency_nav.sim.capture import as_drive, recorded
from saliency_nav.sim.course import Course, Tally, drive
from saliency_nav.sim.side_camera import SIDE_CAMERA, WEAVE_M
from saliency_nav.steering import Pilot
from saliency_nav.steering.retina import Retina
from saliency_nav.training import blocks, layers, trainer
from saliency_nav.training.clips import ClipCutter
from saliency_nav.training.config import THUMBNAIL_SIZE, TrainConfig
from saliency_nav.training.descent import LEARNING_RATE, RISING_SHARE, WEIGHT_DECAY, Descent
from saliency_nav.training.distractions import Distractions
from saliency_nav.training.moves import Bends
from saliency_nav.training.network import Network
from saliency_nav.training.paper import PaperNetwork
from saliency_nav.training.viewpoints import Viewpoints


@pytest.fixture(scope="module")
def laps():
    return as_drive(Course(distance_m=125), THUMBNAIL_SIZE)


@pytest.mark.parametrize(
    ("camera", "speed_mps"),
    [(Camera(), 2), (Camera(0.18, 10, 110), 2), (Camera(0.5, 35, 70), 2), (Camera(), 0.4)],
)
def test_the_recording_calibrates_the_camera(camera, speed_mps):
    course = Course(distance_m=60 * speed_mps, speed_mps=speed_mps, camera=camera)
    geometry = calibrate([as_drive(course, THUMBNAIL_SIZE)])
    assert geometry.correlation > 0.85
    assert geometry.horizon == pytest.approx(camera.horizon_row / 120, abs=0.05)
    assert geometry.turn_flow == pytest.approx(speed_mps * camera.focal_px / 160, rel=0.3)


def test_labels_unrelated_to_the_pictures_calibrate_nothing(laps):
    shuffled = np.random.default_rng(0).permutation(laps.labels)
    assert not calibrate([replace(laps, labels=shuffled)]).usable
    assert calibrate([replace(laps, labels=-laps.labels)]).correlation < -0.9


def test_a_line_moved_to_the_right_is_labelled_to_the_right(laps):
    frames = np.zeros_like(laps.frames)
    frames[:, :, 31:33] = 255
    straight = replace(laps, frames=frames, labels=laps.labels * 0.05)
    retina = Retina(THUMBNAIL_SIZE, 12, (32, 24))
    viewpoints = Viewpoints.ahead(calibrate([laps]), straight.labels)
    cutter = ClipCutter(blocks.split([straight])[0], retina, viewpoints)
    clips = cutter.cut(np.random.default_rng(0), 64)
    aim = clips.retinas[:, :, 6, :, 0].astype(float)
    columns = (aim * np.arange(32)).sum(axis=-1) / aim.sum(axis=-1)
    assert np.corrcoef(columns.ravel(), clips.labels.ravel())[0, 1] < -0.6
    assert clips.labels.std() < 3 * straight.labels.std(), "gentle labels were swamped"


@given(st.floats(0.4, 2), st.floats(0, 6), st.floats(0.3, 5))
def test_an_added_bend_is_the_double_integral_of_its_curvature(wavenumber, phase, distance):
    along = np.linspace(0, distance, 2001)
    offset = np.mean((distance - along) * np.sin(phase + wavenumber * along)) * distance
    bends = Bends(np.ones((1, 1)), np.full((1, 1), wavenumber), np.full((1, 1, 1), phase))
    assert bends.slides(distance).item() == pytest.approx(2 * offset / distance, abs=0.01)


def test_a_ghost_lane_comes_down_from_the_horizon_and_leaves_the_originals_alone(monkeypatch):
    monkeypatch.setattr(Distractions, "clutter", lambda self, pictures: pictures)
    clips = torch.full((12, 20, 3, 24, 32), 60.0)
    for number in range(20):
        clips[:, number, ..., number] = 220
    before = clips.clone()
    haunted = Distractions((32, 24), np.random.default_rng(0)).distract(clips)
    assert torch.equal(clips, before)
    ghost = (haunted - clips)[:, :, 0].amax(dim=3) > 80
    assert ghost[-1, :, 0].sum() == 12
    assert ghost[0].sum() < ghost[-1].sum()
    assert (ghost[1:] >= ghost[:-1]).all()
    assert (ghost[..., :-1] >= ghost[..., 1:]).all()


@settings(max_examples=40)
@given(st.lists(st.integers(1, 900), min_size=1, max_size=12).filter(lambda runs: sum(runs) >= 100))
def test_every_frame_is_in_one_block_and_no_block_spans_a_gap(lengths):
    total, starts = sum(lengths), np.cumsum([0, *lengths[:-1]])
    empty = np.zeros(total)
    recording = Drive("", empty, empty, empty, LabelKind.CURVATURE, starts, 20.0, (4, 3))
    training, validation = blocks.split([recording])
    assert sorted(i for block in training + validation for i in block.frames) == list(range(total))
    assert not any(start in block.frames[1:] for block in training + validation for start in starts)
    assert 0.06 < sum(len(block.frames) for block in validation) / total < 0.14


def test_the_papers_decoder_error_never_reaches_the_task():
    network = PaperNetwork("expectation", step=False)
    contrast, _ = network.adapt(torch.rand(2, 3, *network.usual.shape[2:]) * 255)
    hidden = network.encoder(contrast)
    network.expectation_loss(network.expect(hidden), contrast).backward()
    assert all(weights.grad is None for weights in network.encoder.parameters())
    assert all(weights.grad.abs().sum() > 0 for weights in network.decoder.parameters())


def test_the_seed_fixes_the_model(laps):
    first, again, other = (
        trainer.train([laps], TrainConfig(seed=seed, steps=12)).model for seed in (4, 4, 5)
    )
    assert first == again
    assert first != other


@pytest.mark.parametrize("half", [False, layers.HAS_BFLOAT16])
def test_the_vehicle_computes_in_full_what_trained_in_either_precision(monkeypatch, half):
    monkeypatch.setattr(layers, "HAS_BFLOAT16", half)
    network, contrast = Network("expectation"), torch.randn(4, 3, 24, 32)
    training, driving = network.hidden(contrast), network.eval().hidden(contrast)
    assert training.dtype == driving.dtype == torch.float32
    assert torch.allclose(training, driving, atol=0.01)
    assert torch.equal(training, driving) != half


@pytest.mark.parametrize("gate", ["static", "none"])
def test_the_other_gates_train_and_run(laps, gate):
    trained = trainer.train([laps], TrainConfig(gate=gate, steps=300, crop=0.25))
    assert trained.validation.rmse < trained.validation.mean_rmse
    pilot = Pilot(trained.model)
    driven = trace(pilot, [(laps, laps.runs[0])])
    assert score(driven.labels, driven.steering).beats_the_mean
    pilot.reset()
    assert (pilot.info.gate, pilot.info.retina.crop) == (gate, 0.25)
    pilot.step(laps.frames[0], 0)
    blotted = laps.frames[1].copy()
    blotted[36:42, 28:36] = (255, 0, 0)
    assert (pilot.step(blotted, 0.05).saliency.min() < 0.5) == (gate == "static")


def test_drives_that_cannot_teach_are_refused(laps):
    with pytest.raises(InputError, match="never changes"):
        trainer.train([replace(laps, labels=laps.labels * 0)])
    with pytest.raises(InputError, match="one kind"):
        trainer.train([laps, replace(laps, kind=LabelKind.NORMALISED)])
    with pytest.raises(InputError, match="160x120 and 1280x720"):
        trainer.train([laps, replace(laps, camera_size=(1280, 720))])
    with pytest.raises(InputError, match="20 Hz and clean at 60 Hz"):
        trainer.train([laps, replace(laps, rate_hz=60)])
    with pytest.raises(InputError, match="Record a few laps"):
        trainer.train([as_drive(Course(distance_m=3), THUMBNAIL_SIZE)])


@pytest.mark.parametrize("preset", ["paper", "paper-step"])
def test_the_papers_preset_trains_and_runs_in_the_same_pilot(laps, preset):
    trained = trainer.train([laps], TrainConfig(preset=preset, steps=300))
    pilot = Pilot(trained.model)
    driven = trace(pilot, [(laps, laps.runs[0])])
    assert score(driven.labels, driven.steering).beats_the_mean
    pilot.reset()
    assert pilot.step(laps.frames[0], 0).saliency.min() > 0.99
    seen = pilot.step(laps.frames[1], 0.05)
    assert seen.saliency.shape == (30, 32)
    assert seen.masked.shape == seen.expectation.shape == (30, 32, 3)
    assert seen.saliency.min() < 0.1
    assert (set(seen.saliency.ravel()) == {0, 1}) == (preset == "paper-step")


@given(st.integers(0, 2**32 - 1))
def test_the_papers_shifts_stay_within_five_columns_and_change_by_one(seed):
    moves = Viewpoints.downward().as_published().moves(np.random.default_rng(seed), (12, 8), 20)
    columns = 32 * moves.shifts
    assert np.array_equal(columns, columns.round())
    assert np.abs(columns).max() <= 5
    assert np.abs(np.diff(columns, axis=0)).max() == 1
    assert not moves.shears.any()


def test_the_papers_target_is_the_mean_of_its_25():
    network, clips = PaperNetwork("expectation", step=False), torch.rand(7, 2, 3, 30, 32) * 255
    targets = [
        network.adapt(clips[time])[0][..., (torch.arange(32) + shift).clamp(0, 31)]
        for time in range(1, 6)
        for shift in range(-2, 3)
    ]
    assert torch.allclose(network.target(clips, 3), torch.stack(targets).mean(0), atol=1e-5)


def test_a_lane_marker_is_learnt_from_the_side_camera(tmp_path):
    course = Course(distance_m=125, camera=SIDE_CAMERA, drift_m=WEAVE_M)
    with recorded(drive(course, None, Tally()), tmp_path / "side") as ticks:
        assert sum(1 for _ in ticks) > 1000
    trained = trainer.train([read_drive(tmp_path / "side", THUMBNAIL_SIZE)], TrainConfig(steps=200))
    assert (trained.info.kind, trained.info.retina.crop) == (LabelKind.LANE_MARKER, 0)
    assert trained.validation.mae < 0.3 * trained.validation.mean_mae


def test_descent_takes_the_steps_of_torchs_own_optimiser():
    torch.manual_seed(0)
    ours, inputs = torch.nn.Linear(3, 2), torch.rand(5, 3)
    theirs = copy.deepcopy(ours)
    Descent(ours, steps=1 / RISING_SHARE).step(ours(inputs).square().sum())
    theirs(inputs).square().sum().backward()
    torch.optim.AdamW(theirs.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY).step()
    assert torch.allclose(ours.weight, theirs.weight)
