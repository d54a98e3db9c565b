from saliency_nav.debounce import Debounce


def answers(pattern):
    debounce = Debounce()
    return "".join(".#"[debounce.update(frame == "#", 0.05, 0.15)] for frame in pattern)


def test_an_odd_frame_neither_sets_it_nor_starts_it_afresh():
    assert answers("#..##.##") == ".......#"


def test_it_outlasts_the_longest_condition_by_the_time_that_it_needed():
    assert answers("#" * 20 + ".....") == ".." + "#" * 21 + ".."
