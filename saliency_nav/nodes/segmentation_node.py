"""Splits vectors and range scans into objects, and learns the rules for that as it goes."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float32MultiArray
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from saliency_nav.errors import InputError
from saliency_nav.msg import SegmentedObject
from saliency_nav.nodes.diagnostics import Report, publish_diagnostics
from saliency_nav.nodes.messages import NEWEST, SILENCE_S
from saliency_nav.nodes.parameters import as_path, declare
from saliency_nav.nodes.running import ProcessNode, run
from saliency_nav.nodes.segment_markers import ScanMarkers
from saliency_nav.segmentation import BUNDLED_MODEL, model_file
from saliency_nav.segmentation.areas import areas_in_runs, parse_sizes
from saliency_nav.segmentation.demo import warm_up
from saliency_nav.segmentation.model import Model
from saliency_nav.segmentation.online import OnlineModel
from saliency_nav.segmentation.scans import Scan
from saliency_nav.segmentation.vectors import as_vector, message_values
from saliency_nav.settings import Settings, setting
from saliency_nav.srv import Segment

# Samples often come in bursts, from a file.
SAMPLES_DEPTH = 10_000
MATCH_PERIOD_S = 0.5


@dataclass(frozen=True)
class SegmentationSettings(Settings):
    model: str = setting("", "A saved model, of vectors or of scans.", live=True)
    learn: bool = setting(True, "Whether to learn from samples and scan.", live=True)
    areas: str = setting("", "For a new model, its areas' sizes, as in 5x100 or 60,40,80.")
    save_path: str = setting("", "Where ~/save writes; by default a new file.", live=True)


class SegmentationNode(ProcessNode):
    def __init__(self) -> None:
        super().__init__("segmentation_node")
        self._settings = declare(self, SegmentationSettings, self._apply, {"model": self._load})
        self._sizes = parse_sizes(self._settings.areas)
        self._vectors = OnlineModel(self._complain)
        self._scans = OnlineModel(self._complain)
        self._demo: Model | None = None
        self._markers = ScanMarkers()
        self._problem, self._problem_s = "", 0.0
        if self._settings.model:
            self._load(self._settings.model)
        else:
            self._demo = model_file.load(BUNDLED_MODEL)
        warm_up()

        self._publisher = self.create_publisher(MarkerArray, "objects", 1)
        self._listen(ReliabilityPolicy.RELIABLE)
        self.every(MATCH_PERIOD_S, self._match_publishers)
        self.create_subscription(LaserScan, "scan", self._guard(self._scan), NEWEST)
        self.create_service(Segment, "segment", self._segment)
        self.create_service(Trigger, "~/reset", self._reset)
        # In a group of its own, so that calls are answered while it waits for the disk.
        apart = MutuallyExclusiveCallbackGroup()
        self.create_service(Trigger, "~/save", self._save, callback_group=apart)
        publish_diagnostics(self, self._report)
        self.get_logger().info(self._describe())

    def finish(self) -> None:
        self._vectors.close()
        self._scans.close()

    def _listen(self, reliability: ReliabilityPolicy) -> None:
        qos, callback = (
            QoSProfile(depth=SAMPLES_DEPTH, reliability=reliability),
            self._guard(self._sample),
        )
        self._samples = self.create_subscription(Float32MultiArray, "samples", callback, qos)

    def _match_publishers(self) -> None:
        """Best effort loses part of a burst, so it is only for a publisher that offers no more."""
        lossy = ReliabilityPolicy.BEST_EFFORT
        if self._samples.qos_profile.reliability != lossy:
            publishers = self.get_publishers_info_by_topic(self._samples.topic_name)
            if any(each.qos_profile.reliability == lossy for each in publishers):
                self.destroy_subscription(self._samples)
                self._listen(lossy)

    def _apply(self, settings: SegmentationSettings) -> None:
        self._settings = settings

    def _load(self, path: str) -> None:
        if path:
            model = model_file.load(as_path(path))
            (self._scans if model.code else self._vectors).restart(model)
            self._demo = None

    def _segment(self, request: Segment.Request, response: Segment.Response) -> Segment.Response:
        model = self._vectors.model or self._demo
        try:
            if not model or not model.vectors:
                raise InputError(
                    "There is no model of vectors yet. Publish some on samples, or set `model`."
                )
            found = model.segment(request.values, request.attention or None)
        except InputError as error:
            response.message = str(error)
            if self._demo:
                response.message += " This is the bundled model; set `model`, or publish samples."
            return response
        response.success = True
        response.unexplained.fromlist(found.unexplained.tolist())
        for indices, score in found:
            each = SegmentedObject(score=score)
            each.indices.fromlist(indices.tolist())
            response.objects.append(each)
        return response

    def _sample(self, message: Float32MultiArray) -> None:
        if not self._settings.learn:
            return
        values, model = message_values(message), self._vectors.model
        vector = as_vector(values, model.inputs if model else None)
        if not model:
            self._vectors.restart(Model.blank(len(values), areas_in_runs(self._sizes, len(values))))
            self._demo = None
            self.get_logger().info(f"Learning a new model of {len(values):,} inputs.")
        self._vectors.add(vector)

    def _scan(self, message: LaserScan) -> None:
        scan = Scan.of(message)
        if not self._scans.model and self._settings.learn:
            self._scans.restart(Model.for_scans())
        if not (model := self._scans.model) or not model.code:
            raise InputError("There is no model of scans. Set `model` to one, or `learn` to true.")
        if self._settings.learn:
            self._scans.add(as_vector(model.code.encode([scan])))
        if self._publisher.get_subscription_count():
            labels, _ = model.code.group(model, scan)
            self._publisher.publish(self._markers.of(message.header, scan, labels))

    def _guard(self, handle: Callable[[Any], None]) -> Callable[[Any], None]:
        def guarded(message: Any) -> None:
            try:
                handle(message)
            except InputError as error:
                self._complain(f"Skipped a {type(message).__name__}. {error}")

        return guarded

    def _complain(self, problem: str) -> None:
        self._problem, self._problem_s = problem, time.monotonic()
        self.get_logger().error(problem, throttle_duration_sec=5.0)

    def _reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._vectors.restart(None)
        self._scans.restart(None)
        self.set_parameters([Parameter("model", value="")])
        self._demo = None
        return Trigger.Response(success=True, message="Forgot everything. No file was changed.")

    async def _save(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        done = Future(executor=self.executor)
        # A callback on the future is what wakes the executor.
        done.add_done_callback(lambda _: None)
        threading.Thread(target=lambda: done.set_result(self._write())).start()
        return await done

    def _write(self) -> Trigger.Response:
        name = self.get_fully_qualified_name().strip("/").replace("/", "-")
        dated = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.npz"
        default = Path(os.environ.get("ROS_HOME") or "~/.ros", dated)
        written = []
        try:
            path = as_path(self._settings.save_path or default).absolute()
            for online, file in (
                (self._vectors, path),
                (self._scans, path.with_name(f"{path.stem}.scans{path.suffix}")),
            ):
                if (model := online.catch_up()) and model.vectors:
                    model_file.save(model, file)
                    written.append(str(file))
        except (ValueError, OSError) as error:
            return Trigger.Response(success=False, message=f"Could not save. {error}")
        if not written:
            return Trigger.Response(success=False, message="Nothing has been learnt or loaded yet.")
        return Trigger.Response(success=True, message=f"Saved {' and '.join(written)}")

    def _describe(self) -> str:
        if self._demo:
            return "Serving the bundled model, of bars on a 5 x 5 grid, until samples come."
        model = self._vectors.model
        return f"Serving a model of {model.inputs:,} inputs." if model else "No model of vectors."

    def _report(self) -> Report:
        values = {"dropped": float(self._vectors.dropped + self._scans.dropped)}
        for name, online in (("samples", self._vectors), ("scans", self._scans)):
            values[name] = online.model.vectors if online.model else 0
        if self._problem and time.monotonic() - self._problem_s < SILENCE_S:
            return Report(False, self._problem, values)
        return Report(True, self._describe(), values)


def main() -> int:
    return run(SegmentationNode)
