"""The real DonkeyCar as a rival, installed from PyPI into an environment of its own under out/.

`python -m benchmarks.donkeycar TUB` trains it on a tub with its own train.py and defaults, once.
"""

import argparse
import fcntl
import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from saliency_nav.arrays import Floats, Picture
from saliency_nav.errors import InputError
from saliency_nav.files import atomic_path

VERSION = "5.3.0"
REQUIREMENTS = (
    f"donkeycar=={VERSION}",
    "tensorflow-cpu==2.15.1",
    "numpy<2",
    # Later releases ask PyPI for updates when imported.
    "albumentations==1.3.1",
    "matplotlib",
    "opencv-python-headless",
    # Later releases need a newer ml-dtypes than this TensorFlow allows.
    "onnx==1.17.0",
    "onnxruntime",
    "tf2onnx==1.17.0",
)
FRAME_SIZE = (160, 120)
OUT = Path(__file__).resolve().parent.parent / "out"
ENVIRONMENT = OUT / "donkeycar-env"
CACHE = OUT / "cache" / f"donkeycar-{VERSION}"
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
}
"""Idle threads spin, and that would count as CPU time."""
RUNS = 2
"""DonkeyCar takes no seed, and its runs differ in length and in error."""
BATCH = 32


@dataclass(frozen=True)
class TrainedDonkey:
    tflite: Path
    onnx: Path
    """The same weights. Takes `img_in`, N x 120 x 160 x 3 in 0..1; the first output steers."""
    cpu_seconds: float
    """Of the whole train.py process."""
    epochs: int

    @cached_property
    def session(self) -> onnxruntime.InferenceSession:
        return one_thread_session(self.onnx.read_bytes())

    def steer(self, frames: Picture) -> Floats:
        """Steering, positive left, for N x 120 x 160 x 3 uint8 RGB frames."""
        if frames.shape[1:] != (*FRAME_SIZE[::-1], 3) or frames.dtype != np.uint8:
            raise InputError(
                f"DonkeyCar takes N x 120 x 160 x 3 uint8, not {frames.shape} {frames.dtype}."
            )
        angles = np.empty(len(frames), np.float32)
        for at in range(0, len(frames), BATCH):
            inputs = {"img_in": frames[at : at + BATCH] / np.float32(255)}
            angles[at : at + BATCH] = self.session.run(None, inputs)[0][:, 0]
        # Its network is unbounded, and its steering servo's driver clamps it.
        return -angles.clip(-1, 1)


def one_thread_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def trained(tub: Path, run: int = 0) -> TrainedDonkey:
    """DonkeyCar trained on `tub`. A finished run is never repeated; one under way is awaited."""
    car = car_folder(tub) / str(run)
    models, record = car / "models", car / "run.json"
    with _locked(car):
        if not record.exists():
            seconds, epochs = train(tub, car)
            with atomic_path(record) as draft:
                draft.write_text(json.dumps({"cpu_seconds": seconds, "epochs": epochs}))
        if not (models / "pilot.onnx").exists():
            _work(car / "export.log", "export", models, tub.resolve())
    return TrainedDonkey(
        models / "pilot.tflite", models / "pilot.onnx", **json.loads(record.read_text())
    )


def untrained() -> TrainedDonkey:
    """DonkeyCar's network before training, which takes as long to run as after it."""
    models = CACHE / "untrained"
    with _locked(models):
        if not (models / "pilot.onnx").exists():
            models.mkdir(exist_ok=True)
            for verb in ("create", "export"):
                _work(models / f"{verb}.log", verb, models)
    return TrainedDonkey(models / "pilot.tflite", models / "pilot.onnx", cpu_seconds=0, epochs=0)


def car_folder(tub: Path) -> Path:
    """Where the runs on `tub` are kept. It is named by the records, so the tub may move."""
    if not (tub / "manifest.json").is_file():
        raise InputError(f"{tub} is not a DonkeyCar tub: it has no manifest.json.")
    digest = hashlib.sha256()
    for file in (tub / "manifest.json", *sorted(tub.glob("*.catalog"))):
        digest.update(file.read_bytes())
    return CACHE / digest.hexdigest()[:16]


def cpu_seconds(command: Sequence[str | Path], **options: Any) -> float:
    """Run a command to its end; return the user and system time of it and its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def train(tub: Path, car: Path) -> tuple[float, int]:
    """Make the folder `car` afresh and train in it; return the CPU seconds and the epochs."""
    shutil.rmtree(car, ignore_errors=True)
    # DonkeyCar opens a tub's files for writing even to read them.
    copy = shutil.copytree(tub, car / "data", copy_function=shutil.copyfile)
    _work(car / "createcar.log", "run", ENVIRONMENT / "bin" / "donkey", "createcar", "--path", car)
    log, model = car / "train.log", car / "models" / "pilot.h5"
    print(f"Training DonkeyCar, which takes ten minutes or more. See {log}.", file=sys.stderr)
    seconds = _work(log, "run", car / "train.py", "--tubs", copy, "--model", model)
    (entry,) = json.loads((model.parent / "database.json").read_text())
    shutil.rmtree(copy)
    return seconds, len(entry["History"]["loss"])


def _work(log: Path, *arguments: str | Path) -> float:
    """Run donkeycar_worker.py, and return its CPU seconds."""
    # -I hides ROS's packages, and this folder, where this file would pass for the real package.
    command = [_python(), "-I", Path(__file__).with_name("donkeycar_worker.py"), *arguments]
    variables = {**os.environ, **ONE_THREAD, "MPLBACKEND": "agg"}
    with log.open("w") as file:
        try:
            return cpu_seconds(command, cwd=log.parent, env=variables, stdout=file, stderr=file)
        except subprocess.CalledProcessError as error:
            raise RuntimeError(f"DonkeyCar failed. See {log}.") from error


def _python() -> Path:
    """The interpreter of DonkeyCar's environment, which is installed if need be."""
    python, stamp = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "requirements.txt"
    wanted = "\n".join(REQUIREMENTS)
    with _locked(ENVIRONMENT):
        if stamp.exists() and stamp.read_text() == wanted:
            return python
        base = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
        if base is None:
            raise InputError(f"DonkeyCar {VERSION} runs only on Python 3.11. Install python3.11.")
        print(f"Installing DonkeyCar into {ENVIRONMENT}.", file=sys.stderr)
        subprocess.run([base, "-m", "venv", ENVIRONMENT], check=True)
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
        subprocess.run([python, "-I", *pip, *REQUIREMENTS], check=True)
        # A first import compiles, and that is no part of the time that training takes.
        imports = "import donkeycar.pipeline.training, matplotlib.pyplot"
        subprocess.run([python, "-I", "-c", imports], check=True, stdout=subprocess.DEVNULL)
        stamp.write_text(wanted)
    return python


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(folder.name + ".lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tub", type=Path)
    try:
        donkey = trained(parser.parse_args().tub)
    except InputError as error:
        parser.error(str(error))
    print(f"{donkey.epochs} epochs in {donkey.cpu_seconds:.0f} CPU seconds: {donkey.onnx}")


if __name__ == "__main__":
    main()
