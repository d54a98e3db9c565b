"""Time and memory of each verb on long recordings, beside what the disk and the decoder allow."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from saliency_nav.recordings import BagWriter
from saliency_nav.sim.camera import Camera
from saliency_nav.sim.course import Course, Tally, drive
from saliency_nav.sim.simulation import SPEED_MPS

RATE_HZ, SIZE = 30, (640, 480)
JPEG_QUALITY, NOISE = 80, 4
"""With this much sensor noise, a rendered frame is as large a JPEG as a real camera's."""
TRAINING_STEPS = 10
# The peak that wait4 reports is never less than this process's own size, so the verb says its own.
VERB = """
import sys
from saliency_nav.cli.main import main
main(standalone_mode=False)
print(open("/proc/self/status").read(), file=sys.stderr)
"""

Lap = list[tuple[bytes, float]]
"""JPEG frames, each with its curvature."""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float | None = None


def render_lap(frames: int) -> Lap:
    course = Course(rate_hz=RATE_HZ, camera=Camera(size=SIZE))
    noise = np.random.default_rng(0).normal(0, NOISE, (SIZE[1] + 64, SIZE[0], 1)).astype(np.int16)
    lap = []
    for number, tick in enumerate(islice(drive(course, None, Tally()), frames)):
        bgr = (tick.rgb[..., ::-1] + noise[number * 7 % 64 :][: SIZE[1]]).clip(0, 255)
        _, jpeg = cv2.imencode(
            ".jpg", bgr.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
        )
        lap.append((jpeg.tobytes(), tick.curvature))
    return lap


def write_bag(path: Path, lap: Lap, frames: int) -> None:
    """The lap over and over, with a pause before each."""
    with BagWriter(path) as bag:
        for number in range(frames):
            laps, place = divmod(number, len(lap))
            stamp_s, (jpeg, curvature) = 1 + laps + number / RATE_HZ, lap[place]
            bag.write_twist(stamp_s, SPEED_MPS, SPEED_MPS * curvature)
            bag.write_compressed(stamp_s, "rgb8; jpeg compressed bgr8", jpeg)


def verb(*arguments: object) -> Cost:
    """The cost of a whole process."""
    start_s = time.perf_counter()
    command = [sys.executable, "-c", VERB, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        said = process.stderr.read().decode()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(said)
    peak_kb = int(said.partition("VmHWM:")[2].split()[0])
    return Cost(time.perf_counter() - start_s, used.ru_utime + used.ru_stime, peak_kb / 1024)


def floor(work: Callable[[], None], times: float = 1) -> Cost:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    return Cost(times * (time.perf_counter() - wall_s), times * (time.process_time() - cpu_s))


def measure(lap: Lap, minutes: float, folder: Path) -> dict[str, Cost]:
    bag, model, frames = folder / "bag", folder / "model.onnx", round(minutes * 60 * RATE_HZ)
    write_bag(bag, lap, frames)

    def read_bytes() -> None:
        with next(bag.glob("*.mcap")).open("rb") as file:
            while file.read(1 << 20):
                pass

    def decode() -> None:
        for jpeg, _ in lap:
            cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_8)

    return {
        "Floor: read the file": floor(read_bytes),
        "Floor: decode the JPEGs, on one thread": floor(decode, frames / len(lap)),
        "`inspect --topics`": verb("inspect", bag, "--topics"),
        "`inspect`": verb("inspect", bag),
        f"`train --steps {TRAINING_STEPS}`": verb(
            "train", bag, "-o", model, "--steps", TRAINING_STEPS
        ),
        "`evaluate`": verb("evaluate", model, bag),
    }


def section(quick: bool) -> str:
    """This benchmark's part of docs/recordings.md."""
    lap = render_lap(135 if quick else 900)
    lines = [
        "| Minutes | | Seconds | CPU seconds | Times real time | Peak MB |",
        "|--:|---|" + "--:|" * 4,
    ]
    for minutes in (0.3,) if quick else (6, 60):
        with TemporaryDirectory() as folder:
            for name, cost in measure(lap, minutes, Path(folder)).items():
                peak = f"{cost.peak_mb:,.0f}" if cost.peak_mb else ""
                lines.append(
                    f"| {minutes:g} | {name} | {cost.wall_s:.1f} | {cost.cpu_s:.1f} "
                    f"| {60 * minutes / cost.wall_s:,.0f} | {peak} |"
                )
    table, kilobytes = "\n".join(lines), np.mean([len(jpeg) for jpeg, _ in lap]) / 1000
    return f"""\
## Long recordings

`python -m benchmarks.reading` writes MCAP bags of {SIZE[0]}x{SIZE[1]} JPEG at {RATE_HZ} Hz (a
simulated lap with sensor noise, repeated; {kilobytes:.0f} kB a frame), and times each verb as a
whole process, with the bag in the page cache, on {os.cpu_count()} cores. The decoder's floor is
OpenCV at an eighth of the size, timed on one lap and scaled. Training is cut short, since its
steps take the same time for any length of recording.

{table}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one short bag")
    print(section(parser.parse_args().quick))


if __name__ == "__main__":
    main()
