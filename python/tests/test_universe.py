"""Tests advancing, editing, copying and stopping a `Universe`."""

import copy
import operator
import pickle

import pytest
import reference
from reference import GLIDER

import sparselife as sl


def test_a_gun_runs_for_10_to_the_30_generations(repository):
    universe = sl.Universe(sl.Pattern.open(repository / "patterns/gosper-gun.rle"))
    universe.advance(10**30)
    # A glider of five cells every 30 generations, and 10^30 is 10 past a multiple of 30.
    base = len(reference.advanced(set(sl.Pattern.built_in("gosper-gun")), 100))
    assert universe.population == base + 5 * (10**30 - 100) // 30
    assert (type(universe.population), universe.generation) == (int, 10**30)


@pytest.mark.parametrize("engine", ["auto", "hashlife", "streamlife", "tiles", "sparse", "dense"])
def test_every_engine_matches_the_reference(engine):
    cells = reference.soup("any", 1)
    rule = "B3/S23:P120,120" if engine == "dense" else "B3/S23"
    universe = sl.Universe(sl.Pattern(cells, rule=rule), engine=engine, threads=2)
    universe.advance(7)
    universe.advance_to(30)
    assert set(universe.to_pattern()) == reference.advanced(cells, 30)
    assert (universe.rule, universe.generation) == (rule, 30)


def test_cells_are_set_and_a_snapshot_is_left_alone():
    universe = sl.Universe()
    assert universe.bounds is None
    for cell in [*GLIDER, (9, 9)]:
        universe[cell] = True
    universe[9, 9] = False
    snapshot = universe.to_pattern()
    universe.advance(4)
    assert (set(snapshot), universe.bounds) == (GLIDER, (1, 1, 3, 3))
    assert repr(universe) == "<Universe B3/S23, generation 4, population 5>"


@pytest.mark.parametrize("operation", [operator.ior, operator.iand, operator.isub, operator.ixor])
def test_set_operators_edit_in_place(operation):
    one, other = reference.soup("one", 0), reference.soup("other", 0)
    universe = sl.Universe(sl.Pattern(one))
    assert operation(universe, sl.Pattern(other)) is universe
    assert set(universe.to_pattern()) == operation(one, other)


@pytest.mark.parametrize("duplicate", [copy.copy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_is_independent_and_has_the_same_options(glider, duplicate):
    universe = sl.Universe(glider)
    universe.advance(5)
    other = duplicate(universe)
    other.advance(6)
    assert set(universe.to_pattern()) == reference.glider_at(5)
    assert set(other.to_pattern()) == reference.glider_at(11)
    with pytest.raises(MemoryError):
        duplicate(sl.Universe(glider, memory=0)).advance(100)


@pytest.mark.parametrize("timeout", [0, 0.05])
def test_a_timeout_leaves_a_whole_generation(glider, timeout):
    universe = sl.Universe(glider, engine="sparse")
    with pytest.raises(TimeoutError, match="stopped at generation"):
        universe.advance(10**18, timeout=timeout)
    universe.advance(3, timeout=float("inf"))
    assert set(universe.to_pattern()) == reference.glider_at(universe.generation)


def test_a_long_run_ends_at_just_the_generation_asked_for(glider):
    universe = sl.Universe(glider, engine="sparse")
    universe.advance(20_001)
    assert (universe.generation, set(universe[:, :])) == (20_001, reference.glider_at(20_001))


def test_the_memory_cap_stops_a_run():
    universe = sl.Universe(sl.Pattern.built_in("spacefiller"), engine="sparse", memory=100_000)
    start = set(universe.to_pattern())
    with pytest.raises(MemoryError, match="memory cap"):
        universe.advance(10**6)
    assert set(universe.to_pattern()) == reference.advanced(start, universe.generation)
