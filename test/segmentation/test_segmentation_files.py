import copy
import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.segmentation.rooms import room_scan
from saliency_nav.errors import InputError
from saliency_nav.segmentation import BUNDLED_MODEL, Segmenter, model_file

MODELS = Path(__file__).parent / "models"


def answers(segmenter, vectors):
    return [
        [(o.indices.tolist(), round(o.score, 6)) for o in segmenter.segment(x)] for x in vectors
    ]


def test_a_loaded_model_answers_and_learns_as_the_saved_one(
    tmp_path, ring_segmenter, ring_training
):
    saved = copy.copy(ring_segmenter).set_params(method="search")
    saved.save(tmp_path / "model")
    loaded, vectors = Segmenter.load(tmp_path / "model"), ring_training[:30]
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert loaded.get_params() == saved.get_params()
    assert answers(loaded, vectors) == answers(saved, vectors)
    for segmenter in (loaded, saved):
        segmenter.partial_fit(vectors)
    assert answers(loaded, vectors) == answers(saved, vectors)


def test_files_of_format_version_1_still_open(cross):
    found = Segmenter.load(MODELS / "bars-v1.npz").segment(cross)
    assert sorted(o.indices.tolist() for o in found) == [[0, 1, 2, 3, 4], [0, 5, 10, 15, 20]]
    model, scan = model_file.load(MODELS / "scans-v1.npz"), room_scan(np.random.default_rng(5))[0]
    assert (model.code.group(model, scan)[0] >= 0).mean() > 0.9


def header(**changes):
    def change(array):
        return np.frombuffer(json.dumps(json.loads(array.tobytes()) | changes).encode(), np.uint8)

    return change


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("header", header(version=2), "Update saliency_nav"),
        ("header", header(format="other"), "not a segmentation model"),
        ("pairs_indices", lambda indices: indices + 100, "damaged"),
        ("singles", lambda singles: singles[1:], "damaged"),
        ("areas", lambda areas: areas.astype(object), "damaged"),
    ],
)
def test_an_altered_file_is_refused(tmp_path, name, change, cause):
    with np.load(BUNDLED_MODEL) as arrays:
        np.savez(tmp_path / "model.npz", **{**arrays, name: change(arrays[name])})
    with pytest.raises(InputError, match=cause):
        Segmenter.load(tmp_path / "model.npz")


def test_a_cut_off_or_missing_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(BUNDLED_MODEL.read_bytes()[:-200])
    for name, cause in (("cut", "damaged"), ("none", "No such file")):
        with pytest.raises(InputError, match=cause):
            Segmenter.load(tmp_path / name)
