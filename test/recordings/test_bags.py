import math
import shutil
import sqlite3
from contextlib import closing
from itertools import product

import numpy as np
import pytest
import zstandard
from bag_making import (
    BENDS,
    EPOCH,
    TYPES,
    WHEELBASE,
    command,
    commands,
    frames,
    header,
    joystick,
    jpegs,
    make_bag,
    make_ros1_bag,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import Reader

from saliency_nav.errors import InputError
from saliency_nav.recordings import BagWriter, ReadOptions, Stretch, read_drive, skim_drive
from saliency_nav.recordings import messages as m

SIZE = (16, 12)
storages = pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])


@storages
@pytest.mark.parametrize("kind", m.COMMAND_KINDS)
def test_every_command_type_gives_the_same_path(tmp_path, storage, kind):
    bag = make_bag(tmp_path, frames(), commands(kind=kind), storage=storage)
    (bag / "metadata.yaml").write_text("")
    before = {file: file.read_bytes() for file in bag.iterdir()}
    drive = read_drive(bag, SIZE)
    path = drive.labels if drive.kind == "curvature" else np.tan(drive.labels) / WHEELBASE
    assert path == pytest.approx(BENDS, abs=1e-5)
    assert drive.frames[:, 0, 0, 0].tolist() == list(range(100))
    assert (drive.rate_hz, drive.camera_size, drive.notes) == (20, (128, 96), ())
    assert {file: file.read_bytes() for file in bag.iterdir()} == before


@storages
def test_a_bag_cut_off_by_a_power_loss(tmp_path, storage):
    bag = make_bag(tmp_path, frames(), commands(), storage=storage)
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    file.write_bytes(file.read_bytes()[:2_700_000])
    drive = read_drive(file, SIZE)
    assert 50 < len(drive) < 75
    assert drive.labels[:-1] == pytest.approx(BENDS[: len(drive) - 1], abs=1e-5)
    assert "bytes were lost" in drive.notes[0]


@pytest.mark.parametrize("clock", [lambda t: 0, lambda t: t + 77, lambda t: EPOCH + t / 2])
def test_labels_align_on_any_camera_clock_with_a_joystick_that_is_held(tmp_path, clock):
    stick = [command(0, 1, 0.5), command(3.01, 1, -0.5)]
    drive = read_drive(make_bag(tmp_path, frames(clock=clock), stick), SIZE)
    assert drive.labels.tolist() == [0.5] * 61 + [-0.5] * 39


def test_frames_after_a_steady_sender_dies_are_left_out(tmp_path):
    bag = make_bag(tmp_path, frames(), [command(n / 20, 1, 0) for n in range(40)])
    assert read_drive(bag, SIZE).left_out == {"without a command": pytest.approx(40, abs=1)}


def test_standing_reversing_and_spinning(tmp_path):
    moves = [(1, 0), (0, 0), (-1, 0), (0, 1), (1, math.nan), (1, 0)]
    bag = make_bag(tmp_path, frames(), [command(n / 2, *move) for n, move in enumerate(moves)])
    drive = read_drive(bag, SIZE)
    reasons = ["standing", "reversing", "spinning", "with an invalid command"]
    assert drive.left_out == dict.fromkeys(reasons, 10)
    assert drive.runs == [range(10), range(10, 60)]
    assert drive.frames[10, 0, 0, 0] == 50


def test_lag(tmp_path):
    bag = make_bag(tmp_path, frames(), commands(delay=0.15))
    assert read_drive(bag, SIZE, ReadOptions(lag_s=0.15)).labels == pytest.approx(BENDS, abs=1e-5)
    with pytest.raises(InputError, match="--lag"):
        ReadOptions(lag_s=150)


def test_several_candidates_are_listed(tmp_path):
    bag = make_bag(tmp_path, frames("/a"), frames("/b"), commands(), commands(topic="/joy_vel"))
    with pytest.raises(InputError, match=r"--camera: /a .*/b "):
        read_drive(bag, SIZE)
    with pytest.raises(InputError, match=r"--commands: /cmd_vel .*/joy_vel "):
        read_drive(bag, SIZE, ReadOptions("a"))
    assert len(read_drive(bag, SIZE, ReadOptions("a", "/joy_vel"))) == 100


def test_twins_depth_and_debug_images_are_no_second_camera(tmp_path):
    twin = TYPES[m.COMPRESSED_IMAGE](header(0), "jpeg", np.zeros(1, np.uint8))
    others = frames("/z", encoding="16UC1"), frames("/saliency/image")
    bag = make_bag(tmp_path, frames(), [(0, "/image/compressed", twin)], *others, commands())
    assert len(read_drive(bag, SIZE)) == 100
    with pytest.raises(InputError, match="/z holds depth"):
        read_drive(bag, SIZE, ReadOptions("/z"))


@pytest.mark.parametrize("name", ["x.mcap", "x.db3", "x.txt"])
@pytest.mark.parametrize("content", [None, b"", b"not a bag" * 99])
def test_missing_and_foreign_files(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_drive(tmp_path / name, SIZE)


def test_a_written_bag_reads_back_and_is_never_replaced(tmp_path):
    with BagWriter(tmp_path / "bag") as bag:
        for n, bend in enumerate(BENDS):
            bag.write_frame(n / 20, np.full((24, 32, 3), (200, 100, 0), np.uint8))
            bag.write_twist(n / 20, 2.0, 2 * bend)
    with pytest.raises(InputError, match="already exists"), BagWriter(tmp_path / "bag"):
        pass
    drive = read_drive(tmp_path / "bag", SIZE)
    assert drive.labels == pytest.approx(BENDS, abs=1e-5)
    assert drive.frames[0, 0, 0].tolist() == pytest.approx([200, 100, 0], abs=3)
    with Reader(tmp_path / "bag") as reader:
        assert len(list(reader.messages())) == 200


def test_an_interrupted_writer_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), BagWriter(tmp_path / "bag") as bag:
        bag.write_twist(0.0, 1.0, 0.0)
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_messages_still_in_sqlites_log_are_read_without_changing_it(tmp_path):
    bag = make_bag(tmp_path, frames(), commands(), storage="SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.executescript(
            "CREATE TABLE later AS SELECT * FROM messages WHERE id > 100;"
            "DELETE FROM messages WHERE id > 100;"
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;"
            "INSERT INTO messages SELECT * FROM later;"
        )
        crashed = shutil.copytree(bag, tmp_path / "crashed")
    before = {file: file.read_bytes() for file in crashed.iterdir()}
    assert len(read_drive(crashed, SIZE)) == 100
    assert {file: file.read_bytes() for file in crashed.iterdir()} == before


@pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])
def test_a_ros_1_bag(tmp_path, compression):
    bag = make_ros1_bag(tmp_path, jpegs(), commands(), compression=compression)
    drive = read_drive(bag, SIZE)
    assert drive.labels == pytest.approx(BENDS, abs=1e-5)
    assert (drive.frames[:, 0, 0, 0].tolist(), drive.notes) == (list(range(100)), ())
    active = bag.with_name("bag.bag.active")
    active.write_bytes(bag.read_bytes()[: bag.stat().st_size // 2])
    salvaged = read_drive(active, SIZE)
    assert 20 < len(salvaged) < 80
    assert "cut off" in salvaged.notes[0]


@pytest.mark.parametrize(
    ("storage", "mode"), [*product(["MCAP", "SQLITE3"], ["FILE", "MESSAGE"]), ("MCAP", "STORAGE")]
)
def test_a_compressed_bag(tmp_path, storage, mode):
    drive = read_drive(make_bag(tmp_path, frames(), commands(), storage=storage, mode=mode), SIZE)
    assert drive.labels == pytest.approx(BENDS, abs=1e-5)
    assert drive.frames[:, 0, 0, 0].tolist() == list(range(100))


def test_a_file_caught_while_being_compressed_is_read_once(tmp_path):
    bag = make_bag(tmp_path, frames(), commands())
    packed = zstandard.compress((bag / "bag.mcap").read_bytes())
    (bag / "bag.mcap.zstd").write_bytes(packed[: len(packed) // 2])
    assert len(read_drive(bag, SIZE)) == 100


@storages
def test_a_split_bag_is_read_in_order_past_an_empty_last_file(tmp_path, storage):
    everything, suffix = [*jpegs(), *commands()], {"MCAP": "mcap", "SQLITE3": "db3"}[storage]
    (split := tmp_path / "split").mkdir()
    for part in range(12):
        piece = [event for event in everything if round(event[0] * 20) // 9 == part]
        bag = make_bag(tmp_path / str(part), piece, storage=storage)
        (bag / f"bag.{suffix}").rename(split / f"laps_{part}.{suffix}")
    (split / f"laps_12.{suffix}").touch()
    drive = read_drive(split, SIZE)
    assert (drive.frames[:, 0, 0, 0].tolist(), drive.runs) == (list(range(100)), [range(100)])
    assert f"laps_12.{suffix}" in drive.notes[0]


def test_a_humble_bag_holds_no_definitions(tmp_path):
    bag = make_bag(tmp_path, jpegs(), commands(kind=m.ACKERMANN_STAMPED), storage="SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3")) as database:
        database.executescript(
            "DROP TABLE message_definitions; ALTER TABLE topics DROP type_description_hash;"
        )
    assert np.tan(read_drive(bag, SIZE).labels) / WHEELBASE == pytest.approx(BENDS, abs=1e-5)


@storages
def test_a_bag_that_is_no_drive_says_what_it_holds(tmp_path, storage):
    with pytest.raises(InputError, match=r"no camera.*It holds: /cmd_vel \(100 Twist\)"):
        read_drive(make_bag(tmp_path / "a", commands(), storage=storage), SIZE)
    with pytest.raises(InputError, match=r"no steering commands.*/image/compressed \(100"):
        read_drive(make_bag(tmp_path / "b", jpegs(), storage=storage), SIZE)
    with pytest.raises(InputError, match="holds no messages"):
        read_drive(make_bag(tmp_path / "c", storage=storage), SIZE)


def test_compressed_depth_is_refused_by_name(tmp_path):
    depth = jpegs("/depth/compressedDepth", "16UC1; compressedDepth png")
    with pytest.raises(InputError, match="compressedDepth holds depth"):
        read_drive(
            make_bag(tmp_path, depth, commands()), SIZE, ReadOptions("/depth/compressedDepth")
        )


def test_a_corrupt_jpeg_is_counted_and_shifts_no_label(tmp_path):
    pictures = list(jpegs())
    pictures[30][2].data = pictures[30][2].data[:-9]
    bag = make_bag(tmp_path, pictures, commands())
    for drive in (read_drive(bag, SIZE), skim_drive(bag, SIZE)[0]):
        assert (drive.left_out, drive.run_starts.tolist()) == ({"unreadable": 1}, [0, 30])
        assert drive.labels == pytest.approx(np.delete(BENDS, 30), abs=1e-5)


def test_a_joysticks_axis_as_the_label(tmp_path):
    bag = make_bag(tmp_path, jpegs(), joystick())
    with pytest.raises(InputError, match=r"--axis.*These move: 1 .*, 2 \(-1.00 to \+1.00\)"):
        read_drive(bag, SIZE)
    drive = read_drive(bag, SIZE, ReadOptions(axis=2, throttle_axis=1, flip=True))
    assert (drive.kind, drive.left_out) == ("normalised", {"standing": 10})
    assert drive.labels == pytest.approx(-BENDS[10:], abs=1e-5)


def test_a_joystick_beside_the_commands_counts_only_when_asked_for(tmp_path):
    bag = make_bag(tmp_path, jpegs(), joystick(), commands())
    assert read_drive(bag, SIZE).kind == "curvature"
    assert read_drive(bag, SIZE, ReadOptions(axis=2)).kind == "normalised"


def test_skipped_stretches(tmp_path):
    bag = make_bag(tmp_path, jpegs(), commands())
    skip = tuple(map(Stretch.parse, ["-0.5", "bag=0:02-0:03", "other=1-2", "4.5-"]))
    drive = read_drive(bag, SIZE, ReadOptions(skip=skip))
    assert drive.frames[:, 0, 0, 0].tolist() == [*range(10, 40), *range(60, 90)]
    assert (drive.left_out, len(drive.runs)) == ({"skipped on request": 40}, 2)
    with pytest.raises(InputError, match=r"ends at 0:0[45]"):
        read_drive(bag, SIZE, ReadOptions(skip=(Stretch.parse("1:00-"),)))
    for text in ("5-2", "-", "crash", "3"):
        with pytest.raises(InputError, match="not a stretch"):
            Stretch.parse(text)


@pytest.fixture(scope="module", params=["MCAP", "SQLITE3", "ROS 1"])
def whole_file(request, tmp_path_factory):
    folder, streams = tmp_path_factory.mktemp("whole"), (jpegs(), commands())
    if request.param == "ROS 1":
        return make_ros1_bag(folder, *streams)
    return next(make_bag(folder, *streams, storage=request.param).glob("bag.*"))


@settings(max_examples=25)
@given(st.floats(0, 1), st.booleans())
def test_any_cut_gives_true_frames_or_a_refusal(whole_file, share, zero_filled):
    data, cut = whole_file.read_bytes(), whole_file.with_stem("cut")
    kept = data[: int(share * len(data))]
    cut.write_bytes(kept.ljust(len(data), b"\0") if zero_filled else kept)
    try:
        drive = read_drive(cut, SIZE)
    except InputError:
        return
    shown = drive.frames[:, 0, 0, 0].tolist()
    assert shown == sorted(set(shown))
    # The cut may fall between a frame and its command, and SQLite fills a page from its end.
    assert drive.labels[:-3] == pytest.approx(BENDS[shown[:-3]], abs=1e-5)
    assert len(drive) == 100 or drive.notes
