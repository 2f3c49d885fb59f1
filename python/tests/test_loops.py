"""Tests that the universes which `advanced` caches between calls never affect a result."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import reference

import sparselife as sl


def fleet(generation):
    """Returns 60 gliders, which is too many cells for the fast path that needs no universe."""
    glider = reference.glider_at(generation)
    return {cell for n in range(60) for cell in reference.moved(glider, 10 * n, 0)}


def test_every_result_of_a_loop_stays_as_it_was_and_can_be_advanced_again():
    results = [sl.Pattern(fleet(0))]
    for _ in range(8):
        results.append(results[-1].advanced(101))
    for n, result in reversed(list(enumerate(results))):
        assert set(result.advanced(3)) == set(result.advanced(3)) == fleet(101 * n + 3)
        assert (set(result), result.generation) == (fleet(101 * n), 101 * n)


def test_more_interleaved_loops_than_cached_universes():
    patterns = [sl.Pattern(fleet(n)) for n in range(6)]
    for _ in range(3):
        patterns = [pattern.advanced(50) for pattern in patterns]
    assert [set(pattern) for pattern in patterns] == [fleet(150 + n) for n in range(6)]


def test_a_changed_result_does_not_reuse_the_cached_universe():
    result = sl.Pattern(fleet(0)).advanced(4)
    assert set(result.moved(1, 1).advanced(4)) == fleet(12)
    assert result.with_generation(0).advanced(4).generation == 4


def test_a_result_is_advanced_exactly_after_a_stop():
    start = sl.Pattern(reference.soup("any", 0), rule="B2/S23:T97,89")
    result = start.advanced(5)
    with pytest.raises(TimeoutError):
        result.advanced(10**18, timeout=0.05)
    board = sl.Universe(start, engine="sparse")
    board.advance(7)
    assert (result.advanced(2), result.generation) == (board.to_pattern(), 5)


def test_threads_advance_one_result():
    result = sl.Pattern(fleet(0)).advanced(100)
    with ThreadPoolExecutor(4) as pool:
        later = list(pool.map(result.advanced, range(16)))
    assert [set(pattern) for pattern in later] == [fleet(100 + n) for n in range(16)]


def test_a_small_pattern_that_explodes_keeps_to_its_timeout():
    with pytest.raises(TimeoutError):
        sl.Pattern("b2o$2o$bo!", rule="B2/S23").advanced(10**18, timeout=0.05)
