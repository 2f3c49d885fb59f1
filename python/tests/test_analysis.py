"""Tests the analysis functions against well-known lifespans, censuses and periods."""

import pickle

import pytest
import reference
from reference import BLOCK, GLIDER

import sparselife as sl

R_PENTOMINO = sl.Pattern.built_in("r-pentomino")


def test_a_glider_is_identified_with_its_heading(glider):
    identity = sl.identify(glider.oriented("flip-x"))
    assert (identity.outcome, identity.generations) == ("periodic", 0)
    assert identity.object == sl.Object(
        apgcode="xq4_153",
        name="glider",
        kind="spaceship",
        period=4,
        displacement=(-1, 1),
        speed="c/4 diagonal",
    )


def test_a_pattern_may_become_an_object_or_die():
    corner = sl.identify(sl.Pattern("2o$o!"))
    assert (corner.outcome, corner.generations, corner.object.kind) == ("becomes", 1, "still life")
    diehard = sl.identify(sl.Pattern.built_in("diehard"))
    assert diehard == sl.Identity(outcome="dies", generations=130, object=None)


def test_a_period_is_confirmed_or_undecided():
    pentadecathlon = sl.Pattern.built_in("pentadecathlon")
    found = sl.identify(pentadecathlon, period=60).object
    assert (found.kind, found.period, found.speed) == ("oscillator", 15, None)
    with pytest.raises(sl.UndecidedError):
        sl.identify(pentadecathlon, period=14)


def test_the_r_pentomino_settles():
    ash = sl.settle(R_PENTOMINO)
    assert (ash.lifespan, ash.pattern.population, ash.cycle) == (1103, 116, None)
    assert ash.counts == {
        "xs4_33": 8,
        "xq4_153": 6,
        "xp2_7": 4,
        "xs6_696": 4,
        "xs5_253": 1,
        "xs6_356": 1,
        "xs7_2596": 1,
    }
    assert len(ash.objects) == 25
    assert pickle.loads(pickle.dumps(ash)) == ash


def test_a_glider_goes_round_a_torus(glider):
    assert sl.settle(glider.with_rule("B3/S23:T8,8")).cycle == 4 * 8


def test_giving_up_says_where_and_why():
    with pytest.raises(sl.UndecidedError, match="max_generations") as caught:
        sl.settle(R_PENTOMINO, max_generations=100)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.population == len(reference.advanced(set(R_PENTOMINO), error.generations))
    with pytest.raises(sl.UndecidedError, match="max_growth"):
        sl.growth(sl.Pattern.built_in("spacefiller"), max_growth=100)
    with pytest.raises(TimeoutError):
        sl.settle(R_PENTOMINO, timeout=0)


def test_a_gun_grows_and_a_glider_does_not(glider):
    growth = sl.growth(sl.Pattern.built_in("gosper-gun"))
    gun = sl.GrowthSource(period=30, displacement=(0, 0), speed=None, emits={"xq4_153": 1})
    assert (growth.outcome, growth.sources) == ("linear", (gun,))
    assert sl.growth(glider) == sl.Growth(outcome="bounded", since=None, sources=())


def test_objects_are_placed_and_the_rest_is_left_over():
    spark = {(100, 100)}
    inventory = sl.objects(sl.Pattern(GLIDER | reference.moved(BLOCK, -20, 9) | spark))
    placed = [(sighting.object.name, sighting.bounds) for sighting in inventory.objects]
    assert placed == [("glider", (0, 0, 3, 3)), ("block", (-20, 9, 2, 2))]
    assert set(inventory.rest) == spark


def test_components_join_by_reach():
    other = reference.moved(BLOCK, 3, 0)
    pattern = sl.Pattern(BLOCK | other)
    assert [set(part) for part in sl.components(pattern)] == [BLOCK, other]
    assert sl.components(pattern, reach=2) == [pattern]
