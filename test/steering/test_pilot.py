import copy
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saliency_nav.errors import InputError
from saliency_nav.images import shrink
from saliency_nav.sim import Simulation
from saliency_nav.steering import BUNDLED_MODEL, Pilot, model_file, views


@pytest.fixture(scope="module")
def frames():
    simulation, frames = Simulation(seed=3), []
    for _ in range(12):
        frames.append(simulation.render())
        simulation.advance(simulation.scripted_steering(0.05), 2.0, 0.05)
    return frames


@pytest.fixture
def pilot(frames):
    """The bundled model, ten frames into a drive; the next is due at 0.5 s."""
    pilot = Pilot.load(BUNDLED_MODEL)
    for index, frame in enumerate(frames[:10]):
        pilot.step(frame, index / 20)
    return pilot


def with_false_line(frame):
    return cv2.line(frame.copy(), (70, 119), (88, 62), (225, 225, 220), 7)


def test_a_false_line_is_ignored_and_changes_no_steering(pilot, frames):
    twin = Pilot.load(BUNDLED_MODEL)
    clean = [twin.step(frame, index / 20) for index, frame in enumerate(frames[:11])][-1]
    seen = pilot.step(with_false_line(frames[10]), 0.5)
    assert seen.steering == pytest.approx(clean.steering, abs=0.08)
    assert seen.saliency.mean() < clean.saliency.mean() - 0.03
    for view in (views.masked_view, views.expectation_view):
        assert view(with_false_line(frames[10]), seen)[180, 158].max() < 170


def test_the_gate_fades_what_it_did_not_expect_but_never_hides_it(pilot, frames):
    seen = pilot.step(with_false_line(frames[10]), 0.5)
    assert 0.1 < seen.saliency.min() < 0.25


def test_the_overlay_leaves_a_clean_road_nearly_untinted(pilot, frames):
    overlay = views.saliency_view(frames[10], pilot.step(frames[10], 0.5))[120:].astype(int)
    assert (overlay[..., 0] - overlay[..., 1] > 50).mean() < 0.03


def test_the_overlay_lines_up_with_the_picture_despite_the_crop(pilot, frames):
    frame = cv2.circle(frames[10].copy(), (80, 90), 6, (255, 255, 255), -1)
    overlay = views.saliency_view(frame, pilot.step(frame, 0.5)).astype(int)
    assert pilot.info.retina.crop > 0.1
    red = overlay[..., 0] - overlay[..., 1] > 100
    rows, columns = np.nonzero(red[140:, 120:200])
    assert (rows.mean() + 140, columns.mean() + 120) == pytest.approx((180, 160), abs=8)


@pytest.mark.parametrize("stamp", [0.45, 0.1, 3.0, float("nan")])
def test_a_repeated_stamp_a_rewind_or_a_gap_is_like_a_reset(pilot, frames, stamp):
    frame = with_false_line(frames[10])
    seen = pilot.step(frame, stamp)
    pilot.reset()
    assert seen.saliency.min() > 0.99
    assert seen.steering == pytest.approx(pilot.step(frame, 0.5).steering, abs=1e-3)


@pytest.mark.parametrize("level", [0, 14, 255])
def test_a_covered_or_blinded_lens_gives_no_confidence(pilot, level):
    seen = pilot.step(np.full((120, 160, 3), level, np.uint8), 0.5)
    assert seen.confidence < pilot.info.confidence_threshold


def test_a_thumbnail_steers_exactly_as_its_frame_does(frames):
    large = cv2.resize(frames[0], (640, 480))
    pilot, twin = Pilot.load(BUNDLED_MODEL), Pilot.load(BUNDLED_MODEL)
    thumbnail = shrink(large, pilot.info.thumbnail_size)
    assert pilot.step(large, 0.0).steering == twin.step(thumbnail, 0.0).steering


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.integers(1, 300), st.integers(2, 300))
def test_any_picture_gives_finite_outputs_in_range(seed, height, width):
    pilot, rng = Pilot.load(BUNDLED_MODEL), np.random.default_rng(seed)
    for stamp in (0, 0.05, 0.06, 0.2):
        seen = pilot.step(rng.integers(0, 256, (height, width, 3), np.uint8), stamp)
        assert abs(seen.steering) <= pilot.info.label_limit
        assert 0 <= seen.confidence <= 1
        assert seen.activations.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("frame", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))])
def test_a_frame_of_the_wrong_kind_is_named(pilot, frame):
    with pytest.raises(InputError, match="x 3 uint8"):
        pilot.step(frame, 1.0)


def test_an_unfit_camera_is_named(pilot):
    assert pilot.info.camera_problem((640, 480), 10) is None
    assert "aspect ratio" in pilot.info.camera_problem((1280, 720), 20)
    assert "5.0 Hz" in pilot.info.camera_problem((160, 120), 5)


def edited(change):
    onnx = pytest.importorskip("onnx")
    model = onnx.load(BUNDLED_MODEL)
    properties = {entry.key: entry.value for entry in model.metadata_props}
    properties[model_file.CHECKSUM_KEY] = model_file.BLANK_CHECKSUM
    onnx.helper.set_model_props(model, change(properties))
    return model_file.seal(model.SerializeToString())


def from_the_future(properties):
    version = f'"format": {model_file.FORMAT_VERSION}'
    return {key: text.replace(version, '"format": 99') for key, text in properties.items()}


def with_a_flipped_bit(model):
    return model[:200_000] + bytes([model[200_000] ^ 1]) + model[200_001:]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda model: b"", "not an ONNX model"),
        (lambda model: b"\x89HDF\r\n\x1a\n" * 99, "not an ONNX model"),
        (lambda model: model[: len(model) // 2], "damaged"),
        (with_a_flipped_bit, "checksum"),
        (lambda model: edited(lambda properties: {}), "not one of saliency_nav's"),
        (lambda model: edited(from_the_future), "Upgrade"),
    ],
)
def test_a_bad_model_is_named(tmp_path, make, cause):
    path = tmp_path / "model.onnx"
    path.write_bytes(make(BUNDLED_MODEL.read_bytes()))
    with pytest.raises(InputError, match=cause):
        Pilot.load(path)


def test_steering_needs_no_torch():
    code = (
        "import sys, numpy; from saliency_nav.steering import *\n"
        "Pilot.load(BUNDLED_MODEL).step(numpy.zeros((48, 64, 3), 'u1'), 0)\n"
        "assert not {'torch', 'onnx', 'rclpy', 'rosbags'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_hint_opens_or_shuts_the_gate_only_where_it_says(pilot, frames):
    hint = np.full((12, 16), 128, np.uint8)
    hint[:, :2], hint[:, 5:11] = 0, 255
    unhinted = copy.copy(pilot).step(with_false_line(frames[10]), 0.5).saliency
    saliency = pilot.step(with_false_line(frames[10]), 0.5, hint).saliency
    assert saliency[:, :3].max() < 0.01
    assert saliency[:, 12:20].min() > 0.99
    assert saliency[:, 24:] == pytest.approx(unhinted[:, 24:])


def test_surprise_rises_with_what_was_not_expected(pilot, frames):
    usual = pilot.step(frames[10], 0.5)
    odd = pilot.step(cv2.circle(frames[11].copy(), (80, 90), 14, (255, 0, 0), -1), 0.55)
    assert odd.surprise > usual.surprise + 0.04
    assert odd.unexpected[16, 16] > 0.9


def test_one_odd_frame_is_no_obstacle_but_a_lasting_one_is(pilot, frames):
    blocked = cv2.rectangle(frames[10].copy(), (45, 10), (115, 85), (170, 120, 70), -1)
    answers = [pilot.step(blocked, 0.5 + number / 20).obstructed for number in range(4)]
    assert answers == [False, False, True, True]
