"""The measures that only the evidence uses."""

import json

import pytest

from benchmarks.comparison import against_scope
from benchmarks.ratings import quality


def test_a_gap_is_taken_on_the_same_articles(tmp_path):
    """Articles differ widely, so separate draws would give equal methods a wide interval."""
    right, wrong = [{"start": 0, "end": 3}], [{"start": 4, "end": 7}]
    test = {"title": list("abcdefghijklmnopqrst"), "spans": [right] * 20}
    mixed = [right, wrong] * 10
    for name, spans in {"scope": mixed, "same": mixed, "better": [right] * 20}.items():
        (folder := tmp_path / "comparison" / name).mkdir(parents=True)
        (folder / "spans.json").write_text(json.dumps({"tuned": spans}))
    assert against_scope(tmp_path, "same", test) == [0, 0]
    low, high = against_scope(tmp_path, "better", test)
    assert 0.2 < low < 0.5 < high < 0.8


def test_overlapping_answers_are_missed_once():
    found = {(0, 0, 5): 3, (0, 20, 25): 2}
    others = {(0, 3, 8): 3, (0, 10, 15): 3, (0, 12, 18): 3, (1, 0, 5): 3, (1, 9, 12): 1}
    assert quality(set(found), found | others) == pytest.approx(
        {"spans": 2, "accuracy": 1 / 2, "missing_rate": 2 / 3}
    )
