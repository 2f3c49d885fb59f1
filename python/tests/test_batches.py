"""Tests `advance_all`, `settle_all` and `Census.of_patterns`."""

from collections import Counter

import pytest
import reference
from reference import BLOCK

import sparselife as sl
from sparselife import _census

ROWS = [{(x, 0) for x in range(length)} for length in range(1, 7)]
# The objects that rows of one to six cells settle into.
ASH = [{}, {}, {"xp2_7": 1}, {"xs6_696": 1}, {"xp2_7": 4}, {}]


@pytest.mark.parametrize("threads", [None, 1, 2])
def test_a_batch_is_advanced_in_order(threads):
    starts = [reference.soup("any", number) for number in range(20)]
    starts[7] |= reference.moved(starts[8], 500, 0)
    patterns = (sl.Pattern(cells).with_name(str(n)) for n, cells in enumerate(starts))
    results = sl.advance_all(patterns, 12, threads=threads)
    assert [(set(result), result.generation, result.name) for result in results] == [
        (reference.advanced(cells, 12), 12, str(n)) for n, cells in enumerate(starts)
    ]


def test_a_long_batch_loses_and_repeats_nothing(glider):
    results = sl.advance_all([glider.moved(n, 0) for n in range(300)], 400)
    assert [result.bounds for result in results] == [(n + 100, 100, 3, 3) for n in range(300)]


def test_a_batch_may_be_empty():
    assert sl.advance_all([], 5) == sl.settle_all(iter([])) == []
    assert sl.Census.of_patterns([]).soups == 0


def test_a_batch_is_settled_in_order_with_none_for_what_is_undecided():
    patterns = [sl.Pattern("r-pentomino"), *map(sl.Pattern, ROWS)]
    undecided, *ashes = sl.settle_all(patterns, max_generations=200)
    assert (undecided, [ash.counts for ash in ashes]) == (None, ASH)
    assert [ash.lifespan for ash in ashes] == [1, 1, 0, 2, 6, 12]


def test_a_failure_says_which_pattern_it_was(glider):
    patterns = [glider, glider, glider.with_rule("BriansBrain")]
    with pytest.raises(sl.Error, match=r"patterns\[2\]: "):
        sl.settle_all(patterns)
    with pytest.raises(sl.Error, match=r"pattern 12: .*cannot be added"):
        sl.Census.of_patterns(patterns, start=10)


def test_a_batch_keeps_to_its_timeout():
    chaos = sl.Pattern(reference.soup("any", 0), rule="B2/S23:T97,89")
    with pytest.raises(TimeoutError):
        sl.advance_all([chaos] * 3, 10**18, timeout=0.05)


def test_a_census_of_patterns(monkeypatch, tmp_path):
    monkeypatch.setattr(_census, "PATTERNS_PER_BATCH", 4)
    census = sl.Census.of_patterns(map(sl.Pattern, ROWS), name="rows")
    assert census.counts == sum(map(Counter, ASH), Counter())
    assert census.samples == {"xp2_7": [2, 4], "xs6_696": [3]}
    assert (census.seed, census.symmetry, census.ranges) == ("rows", "input", [range(6)])

    total = census + sl.Census.of_patterns([sl.Pattern(BLOCK)], name="rows", start=6)
    total.save(tmp_path / "rows.json")
    assert sl.Census.open(tmp_path / "rows.json").samples["xs4_33"] == [6]
