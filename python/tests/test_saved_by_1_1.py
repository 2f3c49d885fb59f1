"""Tests that files from release 1.1.0 still load. Never regenerate those in `saved-by-1.1.0`."""

import pickle
import shutil
from pathlib import Path

import pytest
import reference
from reference import BLOCK, GLIDER, state_picture

import sparselife as sl

SAVED = Path(__file__).with_name("saved-by-1.1.0")
FAR = 10**30


def loaded(name):
    return pickle.loads((SAVED / f"{name}.pickle").read_bytes())


def test_a_pickled_pattern():
    pattern = loaded("pattern")
    assert set(pattern) == reference.moved(GLIDER, FAR, -3)
    assert (pattern.rule, pattern.generation, pattern.name) == ("B36/S23", FAR, None)


def test_a_pickled_universe():
    universe = loaded("universe")
    universe.advance(6)
    assert (universe.generation, set(universe.to_pattern())) == (11, reference.glider_at(11))


def test_pickled_matches():
    assert sorted((match.x, match.y) for match in loaded("matches")) == [(0, 0), (10, 20)]


def test_a_pickled_ash():
    ash = loaded("ash")
    assert (ash.lifespan, set(ash.pattern), ash.counts) == (1, BLOCK, {"xs4_33": 1})
    assert [(sighting.object.apgcode, sighting.bounds) for sighting in ash.objects] == [
        ("xs4_33", (0, 0, 2, 2))
    ]


def test_a_pickled_map():
    assert loaded("map").to_rows() == ["XXXO", "XOXO", "XXXO"]


def test_a_pickled_census(single_run):
    assert loaded("census") + sl.census("k_abc", range(40, 81)) == single_run


def test_a_search_resumes_from_a_checkpoint(tmp_path, single_run):
    file = shutil.copy(SAVED / "checkpoint.json", tmp_path)
    done = []
    assert sl.census("k_abc", 81, file=file, shard_size=40, progress=done.append) == single_run
    assert done == [80, 81]


@pytest.mark.parametrize("name", ["drift.json", "drift.mc"])
def test_a_run_that_the_program_saved_under_a_rule_table(name):
    pattern = sl.Pattern.open(SAVED / name)
    assert (pattern.name, pattern.generation) == ("Pair", 3)
    assert dict(pattern.advanced(1).states()) == state_picture("....12")
