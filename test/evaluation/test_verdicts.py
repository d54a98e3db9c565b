from dataclasses import replace

import numpy as np
import pytest

from benchmarks.redrive import Fault, Faulty, section
from saliency_nav.evaluation.assessment import assess
from saliency_nav.evaluation.label_check import LabelCheck, check_labels
from saliency_nav.evaluation.redrive import autonomy
from saliency_nav.evaluation.verdict import judge
from saliency_nav.recordings import ReadOptions
from saliency_nav.steering import BUNDLED_MODEL


@pytest.fixture(scope="module")
def checks(laps):
    return [check_labels(laps, ReadOptions())]


@pytest.fixture(scope="module")
def sound(laps, checks):
    return assess("sound", Faulty(BUNDLED_MODEL.read_bytes(), Fault()), [laps], checks)


def changed(assessed, **columns):
    return replace(assessed, trace=replace(assessed.trace, **columns))


def test_autonomy_is_pilotnets():
    assert (autonomy(10, 600), autonomy(0, 5), autonomy(99, 5)) == (0.9, 1, 0)


def test_a_sound_model_is_ready(sound):
    assert (judge(sound).grade, sound.autonomy) == ("good", 1)
    assert sum(bend.frames for bend in sound.bends) == sound.score.frames


def test_low_error_does_not_excuse_leaving_the_road(laps, checks):
    pulling = assess("", Faulty(BUNDLED_MODEL.read_bytes(), Fault(bias_1pm=0.8)), [laps], checks)
    assert len(pulling.interventions) > 5
    assert judge(changed(pulling, steering=pulling.trace.labels)).grade == "bad"


def test_a_constant_learnt_from_labels_that_are_mostly_zero(sound):
    labels = sound.trace.labels * (np.arange(sound.score.frames) % 5 == 0)
    verdict = judge(changed(sound, labels=labels, steering=0 * labels))
    assert verdict.headline == "Do not drive with it."
    assert "learnt a constant" in verdict.reasons[0]
    assert "80% of the labels are exactly zero" in verdict.reasons[0]


@pytest.mark.parametrize(
    ("steer", "grade", "reason"),
    [
        (lambda labels: -labels, "bad", "wrong way"),
        (lambda labels: 0.4 * labels, "doubtful", "only 40% as hard"),
        (lambda labels: labels - 0.4 * labels.std(), "doubtful", "pulls to the right"),
    ],
)
def test_faults_of_steering_are_named(sound, steer, grade, reason):
    verdict = judge(changed(sound, steering=steer(sound.trace.labels)))
    assert verdict.grade == grade
    assert reason in " ".join(verdict.reasons)


def test_only_lasting_doubt_counts_as_a_stop(sound):
    confidence = np.ones_like(sound.trace.confidence)
    confidence[::10] = 0
    assert judge(changed(sound, confidence=confidence)).grade == "good"
    confidence[100:140] = confidence[300:310] = 0
    assert "stopped a vehicle 2 times" in judge(changed(sound, confidence=confidence)).reasons[-1]
    assert "obstacle" in judge(changed(sound, obstructed=1 - confidence)).reasons[-1]


@pytest.mark.parametrize(("rate_hz", "enough"), [(8, 3), (15, 5), (20, 6), (30, 9)])
def test_doubt_counts_just_when_the_controller_would_stop(sound, rate_hz, enough):
    filmed = replace(sound, drives=[replace(sound.drives[0], rate_hz=rate_hz)])
    for first in (0, 100):
        for frames in (enough - 1, enough):
            confidence = np.ones_like(sound.trace.confidence)
            confidence[first : first + frames] = 0
            assert changed(filmed, confidence=confidence).unsure_stops == (frames == enough)


def test_nothing_is_ready_untested_or_on_bad_labels(sound):
    assert judge(replace(sound, redriven_s=0)).grade == "unknown"
    glimpse = replace(sound.drives[0], rate_hz=len(sound.drives[0]) / 5)
    assert "5 s is too short" in judge(replace(sound, drives=[glimpse])).headline
    assert "No verdict" in judge(sound, [LabelCheck("reversed", "")]).headline


def test_the_worst_moment_is_where_the_error_lasts(sound):
    steering = sound.trace.labels.copy()
    steering[50] += 1.5
    steering[400:410] += 1
    first, second = changed(sound, steering=steering).worst_moments(2)
    assert (400 <= first < 410, second) == (True, 50)


def test_the_benchmark_ranks_a_biased_model_last():
    assert "**Rank correlation with departures** | | 1.00 |" in section(quick=True)
