import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("saliency_nav.msg", reason="needs ROS 2 and the built package; see make test")

from rclpy.qos import qos_profile_sensor_data
from saliency_nav.srv import Segment
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float32MultiArray
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from saliency_nav.cli.main import main
from saliency_nav.segmentation import Segmenter
from saliency_nav.segmentation.demo import pictures

MANUAL = Path(__file__).parents[2] / "docs" / "segmentation.md"
ROW, COLUMN = [0, 1, 2, 3, 4], [0, 5, 10, 15, 20]


def segment(probe, active, length=25, **request):
    values = [float(k in active) for k in range(length)]
    return probe.call(Segment, "segment", values=values, **request)


def sets(response):
    return [each.indices.tolist() for each in response.objects]


def trigger(probe, name):
    return probe.call(Trigger, f"segmentation_node/{name}")


def test_the_bundled_model_answers_and_outlives_bad_calls(probe):
    node = probe.start("segmentation_node")
    for values, cause in (
        ([1.0] * 24, "takes 25 values, not 24"),
        ([], "takes 25 values, not 0"),
        ([np.nan] * 25, "NaN"),
        ([-1.0] * 25, "negative"),
    ):
        refused = probe.call(Segment, "segment", values=values)
        assert not refused.success
        assert cause in refused.message
    assert "attention" in segment(probe, ROW, attention=[25]).message
    nothing = segment(probe, [])
    assert nothing.success
    assert not nothing.objects
    found = segment(probe, [*ROW, *COLUMN, 18], attention=[10])
    assert (sets(found), found.unexplained.tolist()) == ([COLUMN, ROW], [18])
    assert found.objects[0].score > 0

    client = next(
        c for c in re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S) if "rclpy" in c
    )
    assert len(list(filter(None, client.splitlines()))) <= 10
    command = [sys.executable, "-c", client, "--ros-args", "-r", f"__ns:={probe.namespace}"]
    printed = subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=True
    ).stdout
    assert str(ROW) in printed
    assert str(COLUMN) in printed

    assert trigger(probe, "reset").success
    assert "no model" in segment(probe, ROW).message
    assert not trigger(probe, "save").success
    node.send_signal(signal.SIGINT)
    assert node.wait(60) == 0


def test_it_learns_saves_resets_and_loads(probe, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    node = probe.start("segmentation_node")
    publisher = probe.node.create_publisher(Float32MultiArray, "samples", 100)
    rng = np.random.default_rng(0)

    def learnt():
        for _ in range(20):
            publisher.publish(Float32MultiArray(data=np.tile(rng.random(10) < 0.2, 4) * 1.0))
        probe.pause(0.1)
        return sorted(sets(segment(probe, [*thing, *other], 40))) == [thing, other]

    thing, other = [1, 11, 21, 31], [4, 14, 24, 34]
    probe.wait(learnt)
    probe.stream(Float32MultiArray(data=[1.0] * 7), "samples", qos_profile_sensor_data)
    probe.wait(lambda: "takes 40 values, not 7" in probe.log("segmentation_node"))
    assert probe.set("segmentation_node", "learn", False).successful

    saved = trigger(probe, "save")
    assert saved.success
    path = Path(saved.message.removeprefix("Saved "))
    assert path.parent == tmp_path
    assert Segmenter.load(path).n_features_in_ == 40
    assert probe.set("segmentation_node", "save_path", str(path / "under a file")).successful
    assert "Could not save" in trigger(probe, "save").message

    assert trigger(probe, "reset").success
    assert not segment(probe, thing, 40).success
    assert "No such file" in probe.set("segmentation_node", "model", str(tmp_path / "no")).reason
    assert "No such file" in probe.set("segmentation_node", "model", "~models/a.npz").reason
    assert probe.set("segmentation_node", "model", str(path)).successful
    assert sets(segment(probe, thing, 40)) == [thing]

    # However the node ends, its learning process goes with it.
    tasks = Path(f"/proc/{node.pid}/task").glob("*/children")
    (learner,) = [int(pid) for task in tasks for pid in task.read_text().split()]
    handle = os.pidfd_open(learner)
    node.kill()
    assert select.select([handle], [], [], 60)[0]
    os.close(handle)


def test_setting_the_model_again_reloads_it_and_saving_keeps_its_columns(probe, tmp_path):
    table, model, saved = (str(tmp_path / name) for name in ("in.csv", "model.npz", "saved.npz"))
    Segmenter().fit(np.eye(7)).save(model)
    probe.start("segmentation_node", model=model)
    assert segment(probe, [], 7).success

    names = [f"pad {k}" for k in range(25)]
    np.savetxt(table, pictures(600), "%d", ",", header=",".join(names), comments="")
    CliRunner().invoke(main, ["segment", "fit", table, "-o", model])
    assert probe.set("segmentation_node", "save_path", saved).successful
    assert segment(probe, [], 7).success
    assert probe.set("segmentation_node", "model", model).successful
    assert sets(segment(probe, ROW)) == [ROW]

    assert trigger(probe, "save").success
    np.savetxt(table, [np.arange(25) >= 20], "%d", ",", header=",".join(names[::-1]), comments="")
    assert "0: [0-4]" in CliRunner().invoke(main, ["segment", "apply", saved, table]).output


def test_scans_become_coloured_markers(probe, tmp_path):
    shown = probe.listen(MarkerArray, "objects")
    probe.start("segmentation_node", save_path=str(tmp_path / "room.npz"))
    ranges = np.full(200, 4.0)
    ranges[80:100], ranges[[10, 150]] = 2.0, (np.nan, np.inf)
    scan = LaserScan(angle_min=-0.9, angle_increment=0.01, range_max=10.0, ranges=ranges.tolist())
    scan.header.frame_id = "laser"
    probe.stream(scan, "scan")
    probe.wait(lambda: len(shown) > 1 and len(shown[-2].markers) == len(shown[-1].markers) == 4)

    clear, *objects = shown[-1].markers
    assert clear.action == Marker.DELETEALL
    assert sorted(len(each.points) for each in objects) == [20, 79, 99]
    assert {each.header.frame_id for each in objects} == {"laser"}
    assert len({str(each.color) for each in objects}) == 3
    assert [each.color for each in shown[-2].markers[1:]] == [each.color for each in objects]
    post = min(objects, key=lambda each: len(each.points)).points[10]
    assert (post.x, post.y) == pytest.approx((2, 0), abs=1e-3)
    assert sets(segment(probe, ROW)) == [ROW]
    assert trigger(probe, "save").message == f"Saved {tmp_path / 'room.scans.npz'}"
