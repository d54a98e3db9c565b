"""Runs the network on each camera frame."""

import time
import zlib
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from rclpy.executors import Executor
from std_msgs.msg import Float32

from saliency_nav.arrays import Size
from saliency_nav.errors import InputError
from saliency_nav.msg import SteeringCommand
from saliency_nav.nodes.camera import Camera, Frame
from saliency_nav.nodes.debug_images import DebugImages
from saliency_nav.nodes.diagnostics import Report, publish_diagnostics
from saliency_nav.nodes.express import deliver_messages
from saliency_nav.nodes.flow import Flow
from saliency_nav.nodes.hints import Hints
from saliency_nav.nodes.messages import FrameClock
from saliency_nav.nodes.parameters import as_path, declare
from saliency_nav.nodes.running import ProcessNode, run
from saliency_nav.settings import Settings, setting
from saliency_nav.steering import Pilot

# A driver that has lost its camera may go round its ring of buffers, which has up to this many.
REMEMBERED_FRAMES = 8
# Timers and services get their turn after each frame, or after this long without one.
TURN_S = 0.05


@dataclass(frozen=True)
class SteeringSettings(Settings):
    model: str = setting("", "The .onnx file that `saliency-nav train` wrote.", live=True)
    hint_timeout_s: float = setting(0.5, "A hint lapses at this age.", limits=(0.01, 3600.0))


class SteeringNode(ProcessNode):
    def __init__(self) -> None:
        super().__init__("steering_node")
        self._frame_clock, self._flow = FrameClock(), Flow()
        self._size: Size | None = None
        self._settings = declare(self, SteeringSettings, actions={"model": self._load})
        self._load(self._settings.model)
        self._publisher = self.create_publisher(SteeringCommand, "steering", 1)
        # Filling in one message again takes half the time of making another.
        self._command = SteeringCommand()
        self._surprise = self.create_publisher(Float32, "surprise", 10)
        self._debug_images = DebugImages(self)
        self._hints = Hints(self)
        self._camera = Camera(self, self._on_frame)

        self._checksums: deque[int] = deque(maxlen=REMEMBERED_FRAMES)
        self._bad_frames = 0
        self._latest: dict[str, float] = {}
        self._frame_problem = self._logged_problem = ""
        publish_diagnostics(self, self._report)

    def work(self, executor: Executor) -> None:
        deliver_messages(self, TURN_S)
        executor.spin_once(timeout_sec=0)

    def finish(self) -> None:
        self._debug_images.close()

    def _load(self, model: str) -> None:
        if not model:
            raise InputError(
                "No model was given. Set `model` to a file that `saliency-nav train` wrote."
            )
        pilot = Pilot.load(as_path(model))
        # A model that cannot use the camera must not replace one that does.
        in_use = self._size and not self._frame_problem and not self._frame_clock.silent
        if in_use and (problem := self._camera_problem(pilot)):
            raise InputError(problem)
        self._pilot = pilot
        self.get_logger().info(f"Steering with {model}.")

    def _camera_problem(self, pilot: Pilot) -> str | None:
        return pilot.info.camera_problem(self._size or pilot.info.camera_size, self._flow.rate_hz)

    def _on_frame(self, frame: Frame) -> None:
        # One more command would put the controller's stop off by a frame.
        if self.signalled:
            return
        header, info = frame.message.header, self._pilot.info
        frame_s = self._frame_clock.time_s(header)
        hint = self._hints.current(frame.stamp_s, self._settings.hint_timeout_s)
        try:
            thumbnail = frame.thumbnail(info.retina)
            size = frame.size()
            if problem := info.camera_problem(size, None):
                raise InputError(problem)
            perception = self._pilot.step(thumbnail, frame_s, hint)
        except InputError as error:
            # Silence is the safe answer: the controller stops the vehicle if it lasts.
            self._bad_frames += 1
            self._frame_problem = f"Skipped a frame. {error}"
            self.get_logger().warning(self._frame_problem, throttle_duration_sec=5.0)
            return
        checksum = zlib.crc32(np.ascontiguousarray(thumbnail).data)
        command = self._command
        command.header = header
        command.activations = perception.activations
        command.value = float(perception.steering)
        command.label_kind = info.kind.value
        command.confidence = float(perception.confidence)
        command.confidence_threshold = float(info.confidence_threshold)
        command.obstructed = bool(perception.obstructed)
        command.repeated = checksum in self._checksums
        self._publisher.publish(command)
        self._flow.note(frame_s, time.monotonic() - self._frame_clock.arrival_s)
        self._checksums.append(checksum)
        self._size, self._frame_problem = size, ""
        self._latest = {"confidence": perception.confidence, "hinted": float(hint is not None)}
        if self._surprise.get_subscription_count():
            self._surprise.publish(Float32(data=float(perception.surprise)))
        self._debug_images.offer(frame, perception)

    def _report(self) -> Report:
        values = {**self._flow.values(), "bad_frames": self._bad_frames, **self._latest}
        problem = self._camera_problem(self._pilot)
        if self._frame_clock.silent:
            self._camera.listen_to_both()
            problem = f"No frames on {self._camera.topic}. Check the camera, and that topic's name."
        if problem and not self._logged_problem:
            self.get_logger().warning(problem)
        self._logged_problem = problem or ""
        problem = problem or self._frame_problem
        state = "Steering." if self._flow.count else "Waiting for the camera."
        return Report(not problem, problem or state, values)


def main() -> int:
    # On pictures this small, waking a pool of threads costs more than it saves.
    cv2.setNumThreads(1)
    return run(SteeringNode)
