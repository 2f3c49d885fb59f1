"""The figures are those that LifeWiki lists."""

import pickle

import pytest
import reference

import sparselife as sl


def test_a_spaceship(glider):
    it = sl.describe(glider)
    assert (it.kind, it.apgcode, it.name) == ("spaceship", "xq4_153", "glider")
    assert (it.period, it.dx, it.dy, it.speed) == (4, 1, 1, "c/4 diagonal")
    assert (it.mod, it.heat, it.min_population, it.max_population) == (2, 4, 5, 5)
    assert (it.symmetry, it.volatility, it.lifespan) == ("C1", None, None)
    assert pickle.loads(pickle.dumps(it)) == it
    assert "heat 4.000" in str(it)
    assert "heat=4.0" in repr(it)
    assert "None" not in repr(it)


def test_an_oscillator():
    it = sl.describe(sl.Pattern("pulsar"))
    assert (it.kind, it.period, it.mod, it.symmetry) == ("oscillator", 3, 3, "D8_1")
    assert (it.min_population, it.max_population) == (48, 72)
    assert it.heat == pytest.approx(42.7, abs=0.05)
    assert it.volatility == it.strict_volatility == pytest.approx(0.73, abs=0.005)


def test_a_still_life_has_a_range_of_rules():
    it = sl.describe(sl.Pattern(reference.BLOCK))
    assert (it.kind, it.heat, it.min_rule) == ("still life", 0, "B/S3a")
    assert it.max_rule.endswith("/S012345678")


def test_a_gun():
    it = sl.describe(sl.Pattern("gosper-gun"))
    assert (it.kind, it.period, it.dx, it.dy, it.emits) == ("gun", 30, 0, 0, {"xq4_153": 1})
    assert [source.period for source in it.sources] == [30]
    with pytest.raises(sl.UndecidedError, match="`describe` says how"):
        sl.identify(sl.Pattern("gosper-gun"))


def test_what_settles():
    it = sl.describe(sl.Pattern("diehard"))
    assert (it.kind, it.lifespan, it.census) == ("settles", 130, {})
    it = sl.describe(sl.Pattern("4o!"))
    assert (it.kind, it.lifespan, it.census, it.period) == ("settles", 2, {"xs6_696": 1}, None)
    it = sl.describe(sl.Pattern("2o$o!", rule="B3/S23:T8,8"))
    assert (it.kind, it.lifespan, it.becomes.kind) == ("settles", 1, "still life")


def test_undecided_is_an_answer():
    it = sl.describe(sl.Pattern("r-pentomino"), max_generations=100)
    assert (it.kind, it.generations) == ("undecided", 100)
