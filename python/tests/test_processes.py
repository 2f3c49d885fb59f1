"""Tests that the package works in forked and spawned child processes."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
import reference

import sparselife as sl

METHODS = [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]


def work(pattern):
    return pattern.advanced(30), sl.census("k_abc", 81)


@pytest.mark.parametrize("method", METHODS)
def test_a_child_works_after_its_parent_has_started_threads(single_run, method):
    cells = reference.soup("any", 2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        later, census = pool.apply(work, [sl.Pattern(cells)])
    assert set(later) == reference.advanced(cells, 30)
    assert census == single_run


@pytest.mark.skipif("fork" not in METHODS, reason="this platform cannot fork")
def test_a_universe_a_loop_and_a_batch_continue_in_a_forked_child(glider):
    context = multiprocessing.get_context("fork")
    universe = sl.Universe(glider, threads=2)
    results = context.SimpleQueue()
    universe.advance(10**6)
    # A pattern on a bounded grid is advanced in a universe, which is then cached for the result.
    [result] = sl.advance_all([glider.with_rule("B3/S23:P900,900")], 8)
    result = result.advanced(8)

    def continue_in_child():
        assert set(result.advanced(5)) == reference.glider_at(21)
        assert sl.advance_all([glider] * 9, 4) == [glider.moved(1, 1)] * 9
        universe.advance(10**6 + 1)
        results.put(universe.to_pattern())

    child = context.Process(target=continue_in_child)
    child.start()
    child.join()
    assert child.exitcode == 0
    assert set(results.get()) == reference.glider_at(2 * 10**6 + 1)


def test_a_process_pool_does_shards(single_run):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert sl.census("k_abc", 81, executor=pool, shard_size=24) == single_run
