"""The time that whole commands take: `--help`, `simulate` and `train`."""

import hashlib
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks import donkeycar
from benchmarks.donkeycar import ONE_THREAD, OUT, cpu_seconds
from saliency_nav.files import atomic_path
from saliency_nav.sim import RATE_HZ

CACHE = OUT / "cache" / "frame-speed"
COMMAND = (sys.executable, "-m", "saliency_nav.cli")
TRAINING_SOURCES = "cli", "evaluation", "images", "recordings", "steering", "training"


def table(quick: bool, tub: Path | None) -> str:
    rows = [_help_row(1 if quick else 9), _simulate_row(10 if quick else 1000)]
    if tub:
        rows.append(_train_row(tub))
    return "\n".join(["| Command, whole process | Ours | Against |", "|---|---|---|", *rows])


def _help_row(rounds: int) -> str:
    commands = (*COMMAND, "--help"), (sys.executable, "-c", "")
    times_s = [[_wall_seconds(command) for command in commands] for _ in range(rounds)]
    ours, bare = map(statistics.median, zip(*times_s, strict=True))
    return f"| `saliency-nav --help` | {ours:.2f} s | {bare:.2f} s to start Python |"


def _simulate_row(distance_m: int) -> str:
    seconds, result = _timed("simulate", "--model", "demo", "--distance", str(distance_m))
    driven_s = json.loads(result)["frames"] / RATE_HZ
    return (
        f"| `saliency-nav simulate --model demo`, {distance_m:,} m | {seconds:.1f} CPU s "
        f"| {driven_s:.0f} s driven: **{driven_s / seconds:.0f} times** real time |"
    )


def _train_row(tub: Path) -> str:
    """The race is cached until the code that our training goes through changes."""
    package = OUT.parent / "saliency_nav"
    files = sorted(file for name in TRAINING_SOURCES for file in (package / name).glob("*.py"))
    code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    record = CACHE / f"race-{donkeycar.car_folder(tub).name}-{code}.json"
    if not record.exists():
        with atomic_path(record) as draft:
            draft.write_text(json.dumps(_race(tub)))
    before, theirs, epochs, after, floor = json.loads(record.read_text())
    return (
        f"| `saliency-nav train` on `{tub.name}` | {before:.1f} CPU s before DonkeyCar's run, and "
        f"{after:.1f} after; its floor, with 10 steps, is {floor:.1f} | DonkeyCar's `train.py`, on "
        f"its defaults and one thread: {theirs:,.0f} CPU s in {epochs} epochs, "
        f"**{2 * theirs / (before + after):.1f} times** ours |"
    )


def _race(tub: Path) -> tuple[float, float, int, float, float]:
    with TemporaryDirectory() as folder:
        train = "train", tub, "--output", Path(folder, "ours.onnx")
        return (
            _timed(*train)[0],
            *donkeycar.train(tub, CACHE / "car"),
            _timed(*train)[0],
            _timed(*train, "--steps", "10")[0],
        )


def _wall_seconds(command: tuple[str, ...]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _timed(*arguments: str | Path) -> tuple[float, str]:
    """A verb's CPU seconds, with the threads that DonkeyCar gets, and its JSON."""
    with TemporaryFile("w+") as output:
        command = [*COMMAND, *arguments, "--json"]
        seconds = cpu_seconds(command, env={**os.environ, **ONE_THREAD}, stdout=output)
        output.seek(0)
        return seconds, output.read()
