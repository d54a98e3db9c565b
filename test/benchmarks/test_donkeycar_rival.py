"""None of these installs or trains DonkeyCar."""

import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from onnx import parser

from benchmarks import donkeycar, donkeycar_worker
from saliency_nav.errors import InputError

RIGHT_BY_TWICE_THE_BRIGHTNESS = """
<ir_version: 8, opset_import: ["": 13]>
pilot (float[N, 120, 160, 3] img_in) => (float[N, 1] n_outputs0) {
    rows = Flatten(img_in)
    mean = ReduceMean<axes = [1]>(rows)
    n_outputs0 = Add(mean, mean)
}
"""


@pytest.fixture
def tub(tmp_path, monkeypatch):
    """A tub whose run is finished."""
    monkeypatch.setattr(donkeycar, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(donkeycar, "_python", lambda: pytest.fail("DonkeyCar was started."))
    tub = tmp_path / "tub"
    tub.mkdir()
    (tub / "manifest.json").write_text("[]")
    (tub / "catalog_0.catalog").write_text('{"user/angle": 0.5}')
    car = donkeycar.car_folder(tub) / "0"
    (car / "models").mkdir(parents=True)
    (car / "run.json").write_text(json.dumps({"cpu_seconds": 600.0, "epochs": 9}))
    model = parser.parse_model(RIGHT_BY_TWICE_THE_BRIGHTNESS)
    (car / "models" / "pilot.onnx").write_bytes(model.SerializeToString())
    return tub


def test_a_run_belongs_to_the_records_wherever_they_are(tub, tmp_path):
    moved = shutil.copytree(tub, tmp_path / "moved")
    donkey = donkeycar.trained(moved)
    assert (donkey.cpu_seconds, donkey.epochs) == (600, 9)
    (moved / "catalog_0.catalog").write_text('{"user/angle": 0.6}')
    assert donkeycar.car_folder(moved) != donkeycar.car_folder(tub)


def test_steering_is_positive_left_and_clamped(tub):
    levels = np.linspace(0, 255, donkeycar.BATCH + 3).astype(np.uint8)
    frames = np.broadcast_to(levels[:, None, None, None], (len(levels), 120, 160, 3))
    steering = donkeycar.trained(tub).steer(frames)
    assert steering == pytest.approx(-np.minimum(levels / 255 * 2, 1), abs=1e-2)


def test_mistakes_are_named(tub, tmp_path):
    with pytest.raises(InputError, match="120 x 160 x 3"):
        donkeycar.trained(tub).steer(np.zeros((120, 160, 3), np.uint8))
    with pytest.raises(InputError, match="not a DonkeyCar tub"):
        donkeycar.trained(tmp_path)


def test_the_worker_stops_a_script_at_a_network_call(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = tmp_path / "train.py"
        script.write_text(f"import socket; socket.socket().connect({server.getsockname()})")
        command = [sys.executable, "-I", donkeycar_worker.__file__, "run", script]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Stopped at a network call" in done.stderr
