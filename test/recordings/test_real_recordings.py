"""Other people's recordings, as their own tools wrote them."""

import json
import shutil

import pytest
from click.testing import CliRunner

from saliency_nav.cli.main import main
from saliency_nav.errors import InputError
from saliency_nav.recordings import ReadOptions, open_source, read_drive
from saliency_nav.recordings.bag import BagFiles

SIZE = (16, 12)
# Each bag's messages, and why it is no drive.
BAGS = {
    "bags/neato_teleop": (1032, "no camera"),
    "bags/cmd_vel_only.mcap": (51, "no camera"),
    "bags/many_types_mcap": (188, "2 cameras"),
    "bags/many_types_sqlite3": (188, "2 cameras"),
    "bags/ros1_compressed_image.bag": (16, "only one moment"),
    "bags/talker_mcap": (20, "no camera"),
    "bags/talker_sqlite3": (20, "no camera"),
    "bags/split_mcap": (6074, "no camera"),
    "bags/no_metadata_sqlite3": (3177, "no camera"),
    "bags/service_events_mcap": (10, "no camera"),
    "bags/empty": (0, "no messages"),
}


def inspect(path):
    done = CliRunner().invoke(main, ["inspect", str(path), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def state(path):
    return {file: file.stat().st_mtime_ns for file in [path, *path.rglob("*")]}


@pytest.mark.parametrize("name", BAGS)
def test_a_bag_gives_every_message_and_is_not_touched(real_data, name):
    (count, cause), before = BAGS[name], state(real_data / name)
    files, found = BagFiles(real_data / name), inspect(real_data / name)
    assert found["messages"] == len(list(files.messages(*files.counts))) == count
    assert (files.damage, found["frames"], found["trainable"]) == ([], 0, False)
    assert cause in found["concerns"][0]
    assert state(real_data / name) == before


def test_a_ros_1_picture_decodes(real_data):
    path = real_data / "bags/ros1_compressed_image.bag"
    (picture,) = open_source(path, ReadOptions(labels_optional=True)).stream()
    rgb = picture.decode(None)
    assert rgb.shape[1::-1] == picture.measure()
    assert rgb.std() > 10


@pytest.mark.parametrize(("names", "scans"), [("legs_*.bag", 455), ("no_people.bag", 1304)])
def test_lidar_bags(real_data, names, scans):
    decoded = 0
    for files in map(BagFiles, (real_data / "lidar").glob(names)):
        topics = [topic for topic in files.counts if topic.type.endswith("LaserScan")]
        decoded += sum(len(message.decode().ranges) > 0 for message in files.messages(*topics))
    assert decoded == scans


@pytest.mark.parametrize(
    ("name", "recorded", "left_out", "note"),
    [
        ("usi_train", 9587, {"standing": 1}, "skipped: 6,065"),
        ("usi_test", 9815, {}, "deleted"),
        ("warehouse", 1000, {}, "3 ms apart"),
        ("v1_sample", 300, {}, "stamps are missing"),
    ],
)
def test_tubs(real_data, tmp_path, name, recorded, left_out, note):
    shutil.unpack_archive(real_data / f"tubs/{name}.tar.gz", tmp_path)
    found = inspect(tmp_path)
    assert (found["recorded_frames"], found["left_out"]) == (recorded, left_out)
    assert (found["rate_hz"], found["trainable"]) == (20, True)
    assert note in " ".join(found["notes"])


def test_a_tub_with_every_record_deleted(real_data, tmp_path):
    shutil.unpack_archive(real_data / "tubs/usi_all_deleted.tar.gz", tmp_path)
    with pytest.raises(InputError, match="marked as deleted"):
        read_drive(tmp_path, SIZE)


def test_a_video(real_data):
    pytest.importorskip("av")
    found = inspect(real_data / "video/highway.mp4")
    assert (found["frames"], found["rate_hz"], found["camera_size"]) == (221, 25, [960, 540])
