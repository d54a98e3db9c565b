"""Plays a recording's frames on simulated time, and scores the steering node's answers."""

import shlex
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from saliency_nav.cli import reading
from saliency_nav.cli.summary import describe
from saliency_nav.errors import InputError
from saliency_nav.evaluation.assessment import assess
from saliency_nav.evaluation.scores import Trace, check_fit
from saliency_nav.msg import SteeringCommand
from saliency_nav.nodes.camera import image_message
from saliency_nav.nodes.parameters import as_path, declare
from saliency_nav.nodes.processes import interruptible
from saliency_nav.nodes.running import ProcessNode, run
from saliency_nav.recordings import Picture, pictures_of
from saliency_nav.recordings.times import clock, nanoseconds
from saliency_nav.settings import Settings, setting
from saliency_nav.steering import Pilot
from saliency_nav.training.config import THUMBNAIL_SIZE

WATCH_PERIOD_S = 0.1
# A subscriber hears of a publisher a little after the publisher hears of it.
SETTLE_S = 0.5
# A frame with no answer after this long was lost, and is sent again.
PATIENCE_S = 5.0
# Starting on a busy machine is the slow part.
GIVE_UP_S = 120.0
PROGRESS_S = 10.0


@dataclass(frozen=True)
class ReplaySettings(Settings):
    bag: str = setting("", "The recording: a bag, or anything else that `evaluate` reads.")
    options: str = setting("", "How to read it, as for `evaluate`: --camera /front --lag 0.15")
    model: str = setting("", "The steering node's model. With it, wait for and score each answer.")
    speedup: float = setting(1.0, "How many times faster than real time.", limits=(0.1, 1000.0))


class ReplayNode(ProcessNode):
    def __init__(self) -> None:
        super().__init__("replay_node")
        self._settings = settings = declare(self, ReplaySettings)
        if not settings.bag:
            raise InputError("No recording was given. Set `bag` to its folder or file.")
        # A node looks at signals only between callbacks, which is too late during long work.
        with interruptible():
            self._pilot = Pilot.load(as_path(settings.model)) if settings.model else None
            self._read()
        self._stamps = self._drive.playing_stamps()
        self._frames = map(_message, pictures_of(self._drive))
        self._frame = next(self._frames)
        self._cameras = {
            Image: self.create_publisher(Image, "image", 1),
            CompressedImage: self.create_publisher(CompressedImage, "image/compressed", 1),
        }
        self._sim_clock = self.create_publisher(Clock, "/clock", 1)
        if self._pilot:
            self.create_subscription(SteeringCommand, "steering", self._on_answer, 10)
        self._answers: list[tuple[float, float, bool]] = []
        self._sent = self._greetings = 0
        self._connected = False
        self._sent_s = self._due_s = self._heard_s = self._told_s = time.monotonic()
        self._step_s = 1 / self._drive.rate_hz / settings.speedup
        self.every(WATCH_PERIOD_S, self._watch)
        if not self._pilot:
            self.every(self._step_s, self._play)

    def _read(self) -> None:
        try:
            options = reading.parse_read_options(shlex.split(self._settings.options))
        except ValueError as error:
            raise InputError(f"The reading options cannot be used. {error}") from error
        size = self._pilot.info.thumbnail_size if self._pilot else THUMBNAIL_SIZE
        path, options = as_path(self._settings.bag), replace(options, labels_optional=True)
        self._drive, self._check = next(reading.read_checked([path], size, options))
        if self._pilot:
            check_fit(self._pilot, self._drive)

    def _watch(self) -> None:
        now_s = time.monotonic()
        if sum(self.count_publishers(each.topic_name) for each in self._cameras.values()) > 2:
            raise InputError(
                "A camera is publishing here, so a vehicle may be listening. "
                "Use replay.launch.py, which keeps to a ROS domain of its own."
            )
        if self._pilot and now_s - self._heard_s > GIVE_UP_S:
            raise InputError("steering_node does not answer. Check that it runs in this namespace.")
        if not self._connected:
            self._connect(now_s)
        elif self._pilot and now_s - self._sent_s > PATIENCE_S:
            self._publish()

    def _connect(self, now_s: float) -> None:
        if not self._cameras[type(self._frame)].get_subscription_count():
            self._sent_s = now_s
        elif now_s - self._sent_s > SETTLE_S and self._pilot:
            # Stamped long before the first frame, so that the pilot then starts afresh.
            self._greetings += 1
            self._frame.header.stamp = Time(nanosec=self._greetings)
            self._publish()
        elif now_s - self._sent_s > SETTLE_S:
            self._connected = True

    def _on_answer(self, answer: SteeringCommand) -> None:
        if answer.header.stamp != self._frame.header.stamp:
            return
        if self._connected:
            self._answers.append((answer.value, answer.confidence, answer.obstructed))
        self._connected = True
        time.sleep(max(self._due_s - time.monotonic(), 0))
        self._play()

    def _play(self) -> None:
        """Send the next frame. Gaps in the recording are passed over."""
        drive, number, now_s = self._drive, self._sent, time.monotonic()
        if not self._connected or self.exit_status is not None:
            return
        if number == len(drive):
            with interruptible():
                print(self._conclusion(), flush=True)
            self.exit_status = 0
            return
        if number:
            self._frame = next(self._frames)
        stamp = Time()
        stamp.sec, stamp.nanosec = divmod(nanoseconds(self._stamps.item(number)), 10**9)
        self._frame.header.stamp = stamp
        self._sim_clock.publish(Clock(clock=stamp))
        self._publish()
        self._sent, self._heard_s = number + 1, now_s
        self._due_s = max(self._due_s + self._step_s, now_s)
        if now_s - self._told_s > PROGRESS_S:
            self._told_s, at = now_s, clock(drive.stamps.item(number) - drive.start_s)
            self.get_logger().info(f"At {at}: frame {self._sent:,} of {len(drive):,}.")

    def _publish(self) -> None:
        self._cameras[type(self._frame)].publish(self._frame)
        self._sent_s = time.monotonic()

    def _conclusion(self) -> str:
        played = f"Played {len(self._drive):,} frames."
        if self._pilot is None:
            return played
        offline = assess(Path(self._settings.model).name, self._pilot, [self._drive], [self._check])
        answered = Trace(self._drive.labels, *np.array(self._answers, np.float32).T)
        difference = np.abs(answered.steering - offline.trace.steering).max()
        return (
            f"{describe([replace(offline, trace=answered)], [self._check])}\n\n"
            f"{played} The node and `evaluate` steered at most {difference:.4f} apart."
        )


def _message(picture: Picture) -> Image | CompressedImage:
    """As it was recorded, so that the steering node decodes what it would on the vehicle."""
    header = Header(frame_id="camera")
    if picture.stored:
        image_format, data = picture.stored()
        message = CompressedImage(header=header, format=image_format)
    elif raw := picture.raw:
        layout = ("height", "width", "encoding", "is_bigendian", "step")
        message, data = Image(header=header, **{n: getattr(raw, n) for n in layout}), raw.data
    else:
        return image_message(picture.decode(None), header)
    message.data.frombytes(data)
    return message


def main() -> int:
    return run(ReplayNode)
