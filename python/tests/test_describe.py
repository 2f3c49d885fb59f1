"""Tests `describe` against the figures that LifeWiki lists."""

import pickle

import pytest
import reference

import sparselife as sl


def test_a_spaceship(glider):
    facts = sl.describe(glider)
    assert (facts.kind, facts.apgcode, facts.name) == ("spaceship", "xq4_153", "glider")
    assert (facts.period, facts.dx, facts.dy, facts.speed) == (4, 1, 1, "c/4 diagonal")
    assert (facts.mod, facts.heat, facts.min_population, facts.max_population) == (2, 4, 5, 5)
    assert (facts.symmetry, facts.volatility, facts.lifespan) == ("C1", None, None)
    assert pickle.loads(pickle.dumps(facts)) == facts
    assert "heat 4.000" in str(facts)
    assert "heat=4.0" in repr(facts)
    assert "None" not in repr(facts)


def test_an_oscillator():
    facts = sl.describe(sl.Pattern("pulsar"))
    assert (facts.kind, facts.period, facts.mod, facts.symmetry) == ("oscillator", 3, 3, "D8_1")
    assert (facts.min_population, facts.max_population) == (48, 72)
    assert facts.heat == pytest.approx(42.7, abs=0.05)
    assert facts.volatility == facts.strict_volatility == pytest.approx(0.73, abs=0.005)


def test_a_still_life_has_a_range_of_rules():
    facts = sl.describe(sl.Pattern(reference.BLOCK))
    assert (facts.kind, facts.heat, facts.min_rule) == ("still life", 0, "B/S3a")
    assert facts.max_rule.endswith("/S012345678")


def test_a_gun():
    facts = sl.describe(sl.Pattern("gosper-gun"))
    assert (facts.kind, facts.period, facts.dx, facts.dy, facts.emits) == (
        "gun",
        30,
        0,
        0,
        {"xq4_153": 1},
    )
    assert [source.period for source in facts.sources] == [30]
    with pytest.raises(sl.UndecidedError, match="`describe` says how"):
        sl.identify(sl.Pattern("gosper-gun"))


def test_what_settles():
    facts = sl.describe(sl.Pattern("diehard"))
    assert (facts.kind, facts.lifespan, facts.census) == ("settles", 130, {})
    facts = sl.describe(sl.Pattern("4o!"))
    assert (facts.kind, facts.lifespan, facts.census, facts.period) == (
        "settles",
        2,
        {"xs6_696": 1},
        None,
    )
    facts = sl.describe(sl.Pattern("2o$o!", rule="B3/S23:T8,8"))
    assert (facts.kind, facts.lifespan, facts.becomes.kind) == ("settles", 1, "still life")


def test_undecided_is_an_answer():
    facts = sl.describe(sl.Pattern("r-pentomino"), max_generations=100)
    assert (facts.kind, facts.generations) == ("undecided", 100)
