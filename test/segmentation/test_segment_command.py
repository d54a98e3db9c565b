import csv
import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from benchmarks.segmentation.rooms import room_scan
from saliency_nav.cli.main import main
from saliency_nav.cli.segment_data import SCAN, VECTOR, read
from saliency_nav.segmentation import BUNDLED_MODEL, Segmenter

TYPES = get_typestore(Stores.ROS2_HUMBLE)
ROWS = [[1, 0, 0.5, 0], [0, 0, 1, 1], [2, 1.25, 0, 0]]
CLEAN = "1,0,0.5,0\n0,0,1,1\n2,1.25,0,0\n"


def run(*arguments):
    return CliRunner().invoke(main, ["segment", *map(str, arguments)], catch_exceptions=False)


def fields(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    # Before 8.2, click's runner puts stderr in with stdout.
    return json.loads(result.stdout.splitlines()[-1])


def colours(picture):
    """How many strong colours fill more than a few pixels."""
    pixels = cv2.imread(str(picture)).reshape(-1, 3)
    strong = pixels[np.ptp(pixels, axis=1) > 80]
    return (np.unique(strong, axis=0, return_counts=True)[1] > 30).sum()


def write_bag(path, vectors):
    make, rng = TYPES.types, np.random.default_rng(0)
    layout = make["std_msgs/msg/MultiArrayLayout"]([], 0)
    header = make["std_msgs/msg/Header"](make["builtin_interfaces/msg/Time"](0, 0), "laser")
    scans = [room_scan(rng)[0] for _ in range(3)]
    topics = {
        ("/skin", VECTOR): [(layout, np.float32(x)) for x in vectors],
        ("/scan", SCAN): [
            (header, first, -first, step, 0, 0, 0.1, 11, np.float32(ranges), np.float32([]))
            for ranges, first, step in scans
        ],
    }
    with Writer(path, version=8) as writer:
        for (topic, kind), messages in topics.items():
            connection = writer.add_connection(topic, kind, typestore=TYPES)
            for stamp, parts in enumerate(messages):
                writer.write(connection, stamp, TYPES.serialize_cdr(make[kind](*parts), kind))


def test_fit_then_apply_with_a_table_and_a_picture(tmp_path, bars, cross):
    pytest.importorskip("matplotlib")
    np.save(tmp_path / "bars.npy", bars.reshape(-1, 5, 5))
    np.save(tmp_path / "cross.npy", cross)
    model, table, picture = (tmp_path / name for name in ("model.npz", "out.csv", "out.png"))
    assert fields("fit", tmp_path / "bars.npy", "-o", model)["vectors"] == len(bars)
    found = fields("apply", model, tmp_path / "cross.npy", "-o", table, "--picture", picture)
    objects = [each["indices"] for each in found["results"][0]["objects"]]
    assert sorted(objects) == [[0, 1, 2, 3, 4], [0, 5, 10, 15, 20]]
    listed = csv.DictReader(table.read_text().splitlines())
    assert [json.loads(row["indices"]) for row in listed] == [*objects, []]
    assert colours(picture) == 2
    assert "[0-4]" in run("apply", model, tmp_path / "cross.npy").output


def test_named_columns_may_change_places_even_after_more_learning(tmp_path, bars):
    names, table, model = [f"pad {k}" for k in range(25)], tmp_path / "in.csv", tmp_path / "m.npz"
    np.savetxt(table, bars, "%d", ",", header=",".join(names), comments="")
    fields("fit", table, "-o", model)
    Segmenter.load(model).partial_fit(bars).save(model)
    np.savetxt(table, [np.arange(25) >= 20], "%d", ",", header=",".join(names[::-1]), comments="")
    assert fields("apply", model, table)["results"][0]["objects"][0]["indices"] == [0, 1, 2, 3, 4]


def test_bag_topics(tmp_path, bars):
    pytest.importorskip("matplotlib")
    write_bag(bag := tmp_path / "bag", bars[:50])
    model, picture = tmp_path / "model.npz", tmp_path / "scans.png"
    assert "--topic: /scan, /skin" in run("fit", bag, "-o", model).output
    assert np.array_equal(read(bag, "skin").toarray(), bars[:50])
    assert fields("fit", bag, "--topic", "skin", "--areas", "5x5", "-o", model)["areas"] == 5
    assert "learnt from vectors" in run("apply", model, bag, "--topic", "/scan").output
    assert fields("fit", bag, "--topic", "/scan", "-o", model, "--picture", picture)["vectors"] == 3
    assert fields("apply", model, bag, "--topic", "/scan")["explained"] > 0.9
    assert colours(picture) > 3


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffa,b,c,d\r\n" + CLEAN.replace("\n", "\r\n") + ",,,\r\n",
        "Skin test\n\na;b;c;d\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "a,b,c,d\n-,kPa,kPa,-\n" + CLEAN,
        ",0,1,2,3\n0,1,0,0.5,0\n1,0,0,1,1\n2,2,1.25,0,0\n",
        "1,1,0,0.5,0\n2,0,0,1,1\n3,2,1.25,0,0\n",
        "Time (s),q,r,s,t\n0.1,1,0,0.5,0\n0.2,0,0,1,1\n0.4,2,1.25,0,0\nTotal,3,1.25,1.5,1\n",
        "when,a,b,c,d,label\n9:00,1,0,0.5,0,3\n9:01,0,0,1,1,7\n9:02,2,1.25,0,0,3\n",
        "day,a,b,c,d\n2024-01-02,1,0,0.5,0\n2024-01-03,0,0,1,1\n2024-01-04,2,1.25,0,0\n",
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    (tmp_path / "in.csv").write_bytes(text.encode())
    assert read(tmp_path / "in.csv", None).toarray().tolist() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "TRUE,FALSE,TRUE\nFALSE,FALSE,TRUE\n",
        "a;b;c\r\nTRUE;FALSE;TRUE\r\nFALSE;FALSE;TRUE\r\n",
        "0,1,2\nTrue,False,True\nFalse,False,True\n",
        ",0,1,2\n0,True,False,True\n1,False,False,True\n",
        "time,a,b,c\n0.1,true,0,true\n0.2,false,0,true\n",
    ],
)
def test_binary_vectors_as_pandas_and_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "in.csv").write_bytes(text.encode())
    assert read(tmp_path / "in.csv", None).toarray().tolist() == [[1, 0, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("1.25", ""), "line 3, column 2"),
        (CLEAN.replace("0.5", "-1"), "line 1, column 3"),
        (CLEAN.replace("1.25", "one"), "'one' is not a number"),
        (CLEAN, "takes 25 values, not 4"),
        ("", "no rows"),
    ],
)
def test_a_bad_csv_names_the_cause_and_writes_nothing(tmp_path, text, cause):
    (tmp_path / "in.csv").write_text(text)
    result = run("apply", BUNDLED_MODEL, tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    assert result.exit_code == 1
    assert cause in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_other_mistakes(tmp_path):
    (data := tmp_path / "in.csv").write_text(CLEAN)
    np.save(tmp_path / "objects.npy", np.array([{}]))
    model = tmp_path / "model.npz"
    assert "already used" in run("fit", data, "-o", data).output
    assert "add up to 6" in run("fit", data, "-o", model, "--areas", "2x3").output
    assert "not an array of numbers" in run("fit", tmp_path / "objects.npy", "-o", model).output
    assert "not a segmentation model" in run("apply", data, data).output
    assert data.read_text() == CLEAN


def test_help_imports_nothing_heavy():
    code = "import sys, saliency_nav.cli.segment; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "scipy", "sklearn", "matplotlib"} & set(modules)
