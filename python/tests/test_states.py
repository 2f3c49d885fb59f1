"""Tests patterns and universes under rules with more than two states."""

import copy
import pickle
import random
from collections import Counter

import numpy as np
import pytest
import reference
from reference import BLOCK, GLIDER, moved_states, state_picture

import sparselife as sl

FAR = 10**30

# For each rule: the number of states in a random start, the reference rule, and its range.
FAMILIES = {
    "WireWorld": (4, reference.wireworld, 1),
    "345/2/4": (4, reference.generations_rule((3, 4, 5), (2,), 4), 1),
    "LifeHistory": (6, reference.life_history, 1),
    "R2,C3,M0,S4..9,B5..7,NM": (3, reference.generations_rule(range(4, 10), range(5, 8), 3), 2),
    reference.DRIFT_TABLE: (3, reference.drift, 1),
}
each_family = pytest.mark.parametrize("rule", FAMILIES, ids=lambda rule: rule[:11])

# A block with one marked cell, and markings that reach beyond it.
MARKED = state_picture("2....", ".13..", ".11..", "....4")


def noise(rule):
    rng = random.Random(1)
    cells = [(x, y) for x in range(-5, 7) for y in range(-4, 5)]
    states = {cell: rng.randrange(FAMILIES[rule][0]) for cell in cells}
    return {cell: state for cell, state in states.items() if state}


def states_of(pattern):
    listed = list(pattern.states())
    assert len(listed) == len(dict(listed))
    return dict(listed)


@pytest.fixture
def marked():
    return sl.Pattern.from_states(MARKED, rule="LifeHistory")


def wire(*rows):
    return sl.Pattern.from_states(state_picture(*rows), rule="WireWorld")


@each_family
def test_every_family_advances_as_the_reference_does(rule):
    expected = reference.advanced_states(noise(rule), 5, *FAMILIES[rule][1:])
    assert len(set(expected.values())) > 1
    start = sl.Pattern.from_states(noise(rule), rule=rule)
    universe = sl.Universe(start)
    universe.advance(5)
    assert states_of(start.advanced(5)) == states_of(universe.to_pattern()) == expected
    for board in start.advanced(5), universe:
        assert list(board.populations.items()) == sorted(Counter(expected.values()).items())
        square = [(x, y) for x in range(-12, 12) for y in range(-12, 12)]
        assert [board.state(*cell) for cell in square] == [expected.get(cell, 0) for cell in square]


@each_family
def test_moves_and_slices_keep_states(rule):
    states = noise(rule)
    pattern = sl.Pattern.from_states(states, rule=rule)
    assert states_of(pattern.moved(-70, 3)) == moved_states(states, -70, 3)
    assert states_of(pattern.oriented("rotate-90")) == {(-y, x): s for (x, y), s in states.items()}
    inside = {(x, y): state for (x, y), state in states.items() if -2 <= x < 3 and -1 <= y < 4}
    for board in pattern, sl.Universe(pattern):
        assert states_of(board[-2:3, -1:4]) == inside
        assert board[50:, :] == sl.Pattern(rule=rule)


@each_family
@pytest.mark.parametrize("duplicate", [copy.copy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copies_and_pickles_keep_states(rule, duplicate):
    pattern = sl.Pattern.from_states(noise(rule), rule=rule)
    assert duplicate(pattern) == pattern
    assert hash(duplicate(pattern)) == hash(pattern)
    universe = duplicate(sl.Universe(pattern))
    universe.advance(2)
    expected = reference.advanced_states(noise(rule), 2, *FAMILIES[rule][1:])
    assert states_of(universe.to_pattern()) == expected


@each_family
@pytest.mark.filterwarnings("ignore:Golly:sparselife.FileWarning")
@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.json"])
def test_files_keep_states(tmp_path, rule, name):
    pattern = sl.Pattern.from_states(noise(rule), rule=rule).with_generation(9)
    pattern.save(tmp_path / name)
    for opened in sl.Pattern.open(tmp_path / name), sl.Pattern(pattern.to_rle()):
        assert (opened, opened.generation) == (pattern, 9)


@each_family
def test_arrays_hold_states_both_ways(rule):
    states = noise(rule)
    rows = [[states.get((x, y), 0) for x in range(-5, 7)] for y in range(-4, 5)]
    pattern = sl.Pattern.from_numpy(rows, rule=rule, origin=(-5, -4))
    assert states_of(pattern) == states
    assert (pattern.to_numpy().tolist(), pattern.to_numpy().dtype) == (rows, np.uint8)


def test_an_array_covers_the_markings_and_the_whole_grid(marked):
    rows = [[2, 0, 0, 0, 0], [0, 1, 3, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 0, 4]]
    assert marked.to_numpy().tolist() == rows
    assert marked.to_numpy((3, 3, 3, 1)).tolist() == [[0, 4, 0]]
    rows = [[0, 0, 0], [0, 255, 7]]
    assert sl.Pattern.from_numpy(rows, rule="/2/256:T3,2").to_numpy().tolist() == rows


@pytest.mark.parametrize("value", [4, -1, 257, 1.5, np.inf])
def test_an_array_with_an_invalid_state_is_rejected(value):
    with pytest.raises(sl.Error, match=rf"array\[0, 1\] is {value}, .* 0 to 3 .* WireWorld"):
        sl.Pattern.from_numpy([[3, value]], rule="WireWorld")


def test_history_counts_live_cells_and_keeps_markings(marked):
    live = reference.moved(BLOCK, 1, 1)
    for board in marked, sl.Universe(marked):
        assert (board.population, board.populations) == (4, {1: 3, 2: 1, 3: 1, 4: 1})
        assert (board.bounds, board.occupied_bounds) == ((1, 1, 2, 2), (0, 0, 5, 4))
        assert (board[4, 3], board.state(4, 3)) == (False, 4)
        assert states_of(board[3:, :]) == {(4, 3): 4}
    assert set(marked) == live
    assert marked.without_markings() == marked.with_rule("Life") == sl.Pattern(live)
    assert marked.selected(2, 4) == sl.Pattern([(0, 0), (4, 3)])


def test_states_beyond_64_bits_are_exact(marked):
    far = marked.moved(FAR, -FAR)
    assert states_of(far) == moved_states(MARKED, FAR, -FAR)
    for board in far, sl.Universe(far):
        assert (board.state(FAR + 4, 3 - FAR), board.state(FAR + 3, 3 - FAR)) == (4, 0)


def test_states_count_in_equality():
    assert wire("123") != wire("321")
    assert not wire("123").has_same_cells(wire("321"))
    assert sl.Pattern([(0, 0)], rule="WireWorld") == wire("1")


def test_the_right_state_wins_a_union_and_the_left_the_other_operators():
    left, right = wire("11."), wire(".23")
    assert states_of(left | right) == state_picture("123")
    assert states_of(left & right) == state_picture(".1.")
    assert states_of(left - right) == state_picture("1..")
    assert states_of(left ^ right) == state_picture("1.3")


def test_a_two_state_pattern_joins_a_marked_one(marked):
    cells = sl.Pattern([(4, 3), (9, 9)])
    universe = sl.Universe(marked)
    universe |= cells
    for joined in marked | cells, universe.to_pattern():
        assert states_of(joined) == MARKED | {(4, 3): 3, (9, 9): 1}


def test_cells_are_given_states():
    edits = [((0, 0), 2), ((1, 0), 0), ((0, 0), 3), ((4, 0), 1)]
    universe = sl.Universe(wire("123"))
    universe.set_states(edits)
    assert wire("123").with_states(edits) == universe.to_pattern() == wire("3.3.1")
    with pytest.raises(sl.Error, match="state 4"):
        universe.set_states({(1, 0): 1, (3, 0): 4})
    assert universe.to_pattern() == wire("3.3.1")


def test_a_number_sets_a_state_and_a_bool_sets_life():
    universe = sl.Universe(wire("33333"))
    for x, value in enumerate([1, np.uint8(2), True, np.True_, False, True]):
        universe[x, 0] = value
    assert states_of(universe.to_pattern()) == state_picture("1233.1")


def test_a_needle_matches_by_its_states():
    matches = sl.find(wire("213..123..213"), wire("213"))
    assert sorted(match.x for match in matches) == [0, 10]
    assert states_of(matches.replaced(wire("33"))) == state_picture("33...123..33")


def test_a_plain_needle_finds_live_cells_among_markings(marked):
    matches = sl.find(marked, sl.Pattern(BLOCK))
    assert [(match.x, match.y) for match in matches] == [(1, 1)]
    assert states_of(matches.replaced(sl.Pattern())) == {(0, 0): 2, (2, 1): 4, (4, 3): 4}


def test_a_ship_of_brians_brain_is_identified_without_an_apgcode():
    found = sl.identify(sl.Pattern.from_states(state_picture("11", "22"), rule="/2/3")).object
    assert (found.apgcode, found.kind) == (None, "spaceship")
    assert (found.period, found.displacement) == (1, (0, -1))


def test_history_is_analysed_by_its_live_cells(marked):
    assert sl.identify(sl.Pattern(GLIDER, rule="LifeHistory")).object.apgcode == "xq4_153"
    ash = sl.settle(marked)
    assert (ash.counts, states_of(ash.pattern)) == ({"xs4_33": 1}, MARKED)


def test_components_keep_states():
    parts = sl.components(wire("12..3"))
    assert list(map(states_of, parts)) == [state_picture("12"), state_picture("....3")]


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4"])
def test_a_soup_is_the_documented_noise_in_state_1(rule):
    soup = sl.Pattern.soup((-3, 2, 20, 9), seed=7, rule=rule)
    expected = dict.fromkeys(reference.moved(reference.half_density_soup(20, 9, 7), -3, 2), 1)
    assert (states_of(soup), soup.rule) == (expected, rule)
    assert sl.Pattern.soup((0, 0, 5, 4), seed=7, density=1, rule=rule).population == 20


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sl.census("s", 1, rule="/2/3"), "census needs a two-state .* Generations"),
        (lambda: sl.Census("s", rule="LifeHistory"), "census needs a two-state .* History"),
        (lambda: sl.settle(wire("123")), "WireWorld is a rule table"),
        (lambda: sl.growth(wire("123")), "WireWorld is a rule table"),
        (lambda: sl.objects(wire("123")), "WireWorld is a rule table"),
        (lambda: sl.identify(sl.Pattern("x = 3, y = 1, rule = LifeHistory\nA.F!")), "boundary"),
        (lambda: wire("123").with_rule("Life"), "state 3"),
        (lambda: wire("4"), "state 4, .* 0 to 3"),
        (lambda: sl.Pattern({(0, 0): 2}, rule="WireWorld"), "from_states"),
    ],
)
def test_a_call_that_would_lose_states_is_rejected_with_the_reason(call, message):
    with pytest.raises(sl.Error, match=message):
        call()


def test_a_format_of_two_states_rejects_more(tmp_path, marked):
    with pytest.raises(sl.Error, match="cannot hold the rule LifeHistory"):
        marked.save(tmp_path / "a.cells")
    assert not list(tmp_path.iterdir())


def test_a_picture_shows_states():
    assert wire("123")._repr_png_() != wire("321")._repr_png_()
