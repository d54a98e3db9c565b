"""The steering node's latency against a bare rclpy node's, and its memory and start-up time.

python -m benchmarks.node_speed [--quick]
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
from ament_index_python import get_package_share_directory
from saliency_nav.msg import SteeringCommand
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from benchmarks.markdown import table
from benchmarks.probe import Probe, open_probe
from benchmarks.safety_rig import footage, memory_mb
from saliency_nav.nodes.camera import Frame, image_message, jpeg_message
from saliency_nav.nodes.isolation import isolate
from saliency_nav.nodes.processes import node_process
from saliency_nav.steering import BUNDLED_MODEL, Pilot

PROFILE = Path(get_package_share_directory("saliency_nav"), "config", "fastdds_large_images.xml")
PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
# JPEG goes first, since a steering node that has had raw frames stops listening for it.
CASES = [(kind, size) for kind in ("JPEG", "raw") for size in ((160, 120), (640, 480))]
# compressed_image_transport's default.
JPEG_QUALITY = 95
CONTENDERS = ("bare", "ours", "watched")
RATE_HZ = 30
ROUNDS = 500
WARM_UP_ROUNDS = 10
PICTURES = 30
STARTS = 9
LOST_S = 0.5


class Line:
    """A camera's topics in one namespace, and the answers to its frames."""

    def __init__(self, probe: Probe, name: str) -> None:
        self._probe, node = probe, probe.node
        self.namespace = f"{probe.namespace}/{name}"
        self._publishers = {
            Image: node.create_publisher(Image, f"{name}/image", 1),
            CompressedImage: node.create_publisher(CompressedImage, f"{name}/image/compressed", 1),
        }
        self._answer: tuple[Any, float] = None, 0.0
        node.create_subscription(SteeringCommand, f"{name}/steering", self._on_answer, 1)

    def ask(self, frame: Any, patience_s: float = LOST_S) -> float | None:
        """The seconds until the frame's answer, or None if none came."""
        stamp = frame.header.stamp = self._probe.node.get_clock().now().to_msg()
        sent_s = time.perf_counter()
        self._publishers[type(frame)].publish(frame)
        self._probe.wait(
            lambda: self._answer[1] > sent_s or time.perf_counter() > sent_s + patience_s
        )
        return self._answer[1] - sent_s if self._answer[0] == stamp else None

    def connect(self, frame: Any) -> None:
        """Send frames at the camera's rate until any is answered."""
        self._answer = None, 0.0
        self._probe.wait(lambda: self.ask(frame, 1 / RATE_HZ) or self._answer[1])

    def _on_answer(self, command: SteeringCommand) -> None:
        arrival_s = time.perf_counter()
        self._answer = command.header.stamp, arrival_s


@contextmanager
def peer(role: str, namespace: str) -> Iterator[subprocess.Popen[Any]]:
    command = [sys.executable, "-m", "benchmarks.node_speed_peers", role, namespace]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1]) as process:
        try:
            yield process
        finally:
            process.terminate()


def steering_node(namespace: str) -> Any:
    parameters = {"model": str(BUNDLED_MODEL)}
    return node_process("steering_node", namespace, parameters, ["--log-level", "error"])


def frames_of(kind: str, size: tuple[int, int], count: int) -> list[Any]:
    pictures = footage(RATE_HZ, count, size)
    if kind == "raw":
        return [image_message(picture, Header()) for picture in pictures]
    return [jpeg_message(picture, Header(), JPEG_QUALITY) for picture in pictures]


def work_ms(frames: list[Any]) -> tuple[float, float]:
    """What decoding and the network take with no ROS, in a tight loop."""
    pilot, times_s = Pilot.load(BUNDLED_MODEL), []
    for number, frame in enumerate(frames):
        began_s = time.perf_counter()
        thumbnail = Frame(frame).thumbnail(pilot.info.retina)
        decoded_s = time.perf_counter()
        pilot.step(thumbnail, number / RATE_HZ)
        times_s.append((decoded_s - began_s, time.perf_counter() - decoded_s))
    decode_ms, network_ms = 1e3 * np.median(times_s, axis=0)
    return decode_ms, network_ms


def race(lines: dict[str, Line], frames: list[Any], rounds: int) -> list[object]:
    """Each contender's p50 and p99, and the frames lost by all."""
    rng, latencies_s = random.Random(0), {name: list[float]() for name in lines}
    for line in lines.values():
        line.connect(frames[0])
    for number in range(-WARM_UP_ROUNDS, rounds):
        for name in rng.sample(CONTENDERS, len(CONTENDERS)):
            due_s = time.perf_counter() + 1 / RATE_HZ / len(lines)
            latency_s = lines[name].ask(frames[number % len(frames)])
            if latency_s and number >= 0:
                latencies_s[name].append(latency_s)
            time.sleep(max(due_s - time.perf_counter(), 0))
    bare, *ours = (1e3 * np.percentile(latencies_s[name], [50, 99]) for name in CONTENDERS)
    return [
        "{:.2f}, {:.2f}".format(*bare),
        *("{:.2f}, {:.2f} ({:.2f}x, {:.2f}x)".format(*each, *each / bare) for each in ours),
        len(lines) * rounds - sum(map(len, latencies_s.values())),
    ]


def start_s(line: Line, frame: Any, process: Any) -> float:
    began_s = time.perf_counter()
    with process:
        line.connect(frame)
        return time.perf_counter() - began_s


def section(quick: bool) -> str:
    """This benchmark's part of docs/benchmarks.md."""
    isolate()
    cv2.setNumThreads(1)
    rounds = 20 if quick else ROUNDS
    os.environ[PROFILE_VARIABLE] = str(PROFILE)
    with open_probe() as probe, ExitStack() as stack:
        del os.environ[PROFILE_VARIABLE]
        lines = {name: Line(probe, name) for name in CONTENDERS}
        first = frames_of("JPEG", (160, 120), 1)[0]
        starts_s: dict[str, list[float]] = {"bare": [], "ours": []}
        for _ in range(1 if quick else STARTS):
            bare, ours = lines["bare"], lines["ours"]
            starts_s["bare"].append(start_s(bare, first, peer("bare", bare.namespace)))
            starts_s["ours"].append(start_s(ours, first, steering_node(ours.namespace)))

        pids = [
            stack.enter_context(process).pid
            for process in (
                peer("bare", lines["bare"].namespace),
                steering_node(lines["ours"].namespace),
                steering_node(lines["watched"].namespace),
                peer("viewer", lines["watched"].namespace),
            )
        ]
        probe.wait(lambda: probe.node.count_subscribers("watched/unexpected/image/compressed"))
        rows: list[list[object]] = []
        for kind, size in CASES[-1:] if quick else CASES:
            frames = frames_of(kind, size, 3 if quick else PICTURES)
            work = "{:.2f}, {:.2f}".format(*work_ms(frames))
            cells = race(lines, frames, rounds)
            rows.append([f"{size[0]}x{size[1]} {kind}", *cells, work])
        peaks = [f"{memory_mb(pid, 'VmHWM'):.0f}" for pid in pids[:3]]
        torch = ["libtorch" in Path(f"/proc/{pid}/maps").read_text() for pid in pids[:3]]

    names = ["Bare node", "Steering node", "With every debug image"]
    latency = table(["Frames", *names, "Lost", "Decoding, network alone"], rows)
    starts = [
        "{:.2f} ({:.2f}-{:.2f})".format(*np.percentile(each, [50, 0, 100]))
        for each in starts_s.values()
    ]
    rows = [
        ["Peak resident memory, MB", *peaks],
        ["Start to first command, s", *starts, ""],
        ["torch loaded", *("yes" if loaded else "no" for loaded in torch)],
    ]
    return f"""\
## The steering node against a bare node

`python -m benchmarks.node_speed`. The floor is a bare rclpy node that answers each frame without
looking at it. It takes turns, in shuffled order, with the steering node and with a second one whose
eight debug topics all have a reliable subscriber. Each gets {rounds} frames of each kind at up to
{RATE_HZ} Hz, through the shipped Fast DDS profile.

Latency runs from the camera's call of `publish` to the command's arrival in the same process: p50
and p99 in ms, and their ratios to the bare node's. The last column is the median time of the work
itself, with no ROS, in a tight loop.

{latency}

Memory includes the pages that a node has touched of the camera's 32 MB of shared memory. The start
is the median and range of {STARTS}. When DDS misses a node's first announcement, it waits seconds
for the next.

{table(["", *names], rows)}"""


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="A few frames, to see that it runs.")
def main(quick: bool) -> None:
    click.echo(section(quick))


if __name__ == "__main__":
    main()
